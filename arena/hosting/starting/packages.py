"""A bot's Python packages on this machine: the versions chosen for it, and a folder of them."""

import sysconfig
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arena.hosting.entry import Entry
from arena.hosting.starting import index
from arena.hosting.starting.building import make_once


class Lock(msgspec.Struct, frozen=True):
    """A bot's packages. It is kept with the results, and every machine installs these versions."""

    pins: tuple[str, ...] = ()  # NAME==VERSION
    problems: tuple[str, ...] = ()  # why it does not get all that it asked for
    allowed: tuple[str, ...] | None = None  # the config's `packages`, unless it allows all
    outage: str = ""  # what is wrong with the index, if packages are missing because of that

    def outage_warning(self) -> str:
        return f"it lacks packages, since {self.outage}"

    def notes(self) -> list[str]:
        pins = [f"Packages: {', '.join(self.pins)}"] if self.pins else []
        return [*pins, *self.problems]


class Provided(NamedTuple):
    """The packages that a bot really gets on this machine."""

    folder: Path | None  # None if nothing was installed for it
    lock: Lock  # without the pins that could not be installed, and with the reason


def not_allowed(name: str, allowed: tuple[str, ...]) -> str:
    others = ", ".join(dict.fromkeys([*allowed, "numpy"]))
    return f"the config's `packages` does not allow {name}, only {others} and the standard library"


def outage_error(bot: str, lock: Lock) -> index.PackageIndexError:
    return index.PackageIndexError(
        f"{bot} needs packages that cannot be installed, because {lock.outage}. "
        "No bot is at fault. Mend the settings of pip or uv, or wait, and try again. "
        'With "packages: none" in a config, bots play without their packages.'
    )


def lock_file(copies: Path, entry: Entry) -> Path:
    return copies / f"packages-{entry.program}.json"


def read_lock(file: Path) -> Lock:
    return msgspec.json.decode(file.read_bytes(), type=Lock) if file.exists() else Lock()


def write_lock(file: Path, lock: Lock) -> None:
    if lock != read_lock(file):
        draft = file.with_suffix(".new")
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(lock)))
        draft.replace(file)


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
    """Install a bot's packages, unless that has been done."""
    lock = read_lock(lock_file(copies, entry))
    folder = install_folder(copies, lock)
    if folder is None:
        return Provided(None, lock)
    lacking = _lacking(lock)
    reduced = replace(lock, pins=tuple(pin for pin in lock.pins if pin not in lacking))
    try:
        make_once(folder, lambda: index.install(lacking, folder, seconds))
    except index.Unavailable as error:
        problem = f"its packages were not installed: {error}"
        return Provided(None, replace(reduced, problems=(problem,)))
    except index.PackageIndexError as error:
        return Provided(None, replace(reduced, outage=str(error)))
    return Provided(folder, lock)


def _lacking(lock: Lock) -> list[str]:
    """The pins that the arena's own environment does not meet."""
    return [pin for pin in lock.pins if pin != f"{_name(pin)}=={own_version(_name(pin))}"]


def _name(pin: str) -> str:
    return pin.partition("==")[0]
