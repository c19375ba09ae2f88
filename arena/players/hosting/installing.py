"""A bot's Python packages on this machine: the versions chosen for it, and a folder of them."""

import sysconfig
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.files import write_whole
from arena.game.match.played import FaultKind
from arena.players.entry import Entry
from arena.players.hosting import index
from arena.players.hosting.process import Fault
from arena.players.hosting.workspace import make_once


class Lock(msgspec.Struct, frozen=True):
    """A bot's packages. It is kept with the results, and every machine installs these versions."""

    pins: tuple[str, ...] = ()  # NAME==VERSION
    problems: tuple[str, ...] = ()  # why it does not get some that it can do without
    allowed: tuple[str, ...] | None = None  # the config's `packages`, unless it allows all
    failure: str = ""  # why it cannot play, if it does not get a package that it needs

    def notes(self) -> list[str]:
        pins = [f"Packages: {', '.join(self.pins)}"] if self.pins else []
        return [*pins, *self.problems]


class Provided(NamedTuple):
    """The packages that a bot has on this machine."""

    folder: Path | None  # None if nothing was installed for it
    lock: Lock


class PackageFault(Fault):
    """The bot is not started, since it would lack a package that it needs."""

    def __init__(self, detail: str) -> None:
        super().__init__(FaultKind.CRASH, detail)


def not_allowed(name: str, allowed: tuple[str, ...]) -> str:
    others = ", ".join(dict.fromkeys([*allowed, "numpy"]))
    return f"the config's `packages` does not allow {name}, only {others} and the standard library"


def lock_file(copies: Path, entry: Entry) -> Path:
    return copies / f"packages-{entry.program}.json"


def read_lock(file: Path) -> Lock:
    return msgspec.json.decode(file.read_bytes(), type=Lock) if file.exists() else Lock()


def write_lock(file: Path, lock: Lock) -> None:
    if lock != read_lock(file):
        write_whole(file, msgspec.json.format(msgspec.json.encode(lock)).decode())


def own_version(name: str) -> str | None:
    """A package's version in the arena's own environment, which every Python bot can import."""
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def install_folder(copies: Path, lock: Lock) -> Path | None:
    """The folder for the packages that the arena lacks. Bots that lack the same share it."""
    lacking = _lacking(lock)
    wanted = " ".join([str(sysconfig.get_config_var("SOABI")), *lacking])
    return copies / f"installed-{sha256(wanted.encode()).hexdigest()[:20]}" if lacking else None


def provide(copies: Path, entry: Entry, seconds: float) -> Provided:
    """Install a bot's packages, unless that has been done.

    Raises `PackageFault` if the bot cannot have them, and `PackageIndexError` if no bot could.
    """
    lock = read_lock(lock_file(copies, entry))
    if lock.failure:
        raise PackageFault(lock.failure)
    folder = install_folder(copies, lock)
    if folder:
        try:
            make_once(folder, lambda: index.install(_lacking(lock), folder, seconds))
        except index.Unavailable as error:
            raise PackageFault(f"its packages could not be installed: {error}") from None
    return Provided(folder, lock)


def _lacking(lock: Lock) -> list[str]:
    """The pins that the arena's own environment does not meet."""
    return [pin for pin in lock.pins if pin != f"{_name(pin)}=={own_version(_name(pin))}"]


def _name(pin: str) -> str:
    return pin.partition("==")[0]
