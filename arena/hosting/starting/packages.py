"""A bot's Python packages on this machine: the versions chosen for it, and a folder of them."""

import sysconfig
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib import metadata
from pathlib import Path

import msgspec

from arena.hosting.entry import Entry
from arena.hosting.starting import index
from arena.hosting.starting.building import make_once


@dataclass(frozen=True)
class Lock:
    """It is kept with the results, and every machine installs just these versions."""

    pins: tuple[str, ...] = ()  # NAME==VERSION
    problems: tuple[str, ...] = ()  # why it does not get all that it asked for

    def notes(self) -> list[str]:
        return [f"Packages: {', '.join(self.pins)}"] * bool(self.pins) + list(self.problems)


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
    """Of a package in the arena's own environment, which every Python bot can import."""
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def provide(copies: Path, entry: Entry, seconds: float) -> tuple[Path | None, Lock]:
    """A folder with what the arena's own environment lacks, made once for all who lack the same."""
    lock = read_lock(lock_file(copies, entry))
    lacking = [pin for pin in lock.pins if own_version(pin.split("==")[0]) != pin.split("==")[1]]
    if not lacking:
        return None, lock
    wanted = " ".join([str(sysconfig.get_config_var("SOABI")), *lacking])
    folder = copies / f"installed-{sha256(wanted.encode()).hexdigest()[:20]}"
    try:
        make_once(folder, lambda: index.install(lacking, folder, seconds))
    except index.Unavailable as error:
        return None, replace(lock, problems=(f"its packages were not installed: {error}",))
    return folder, lock
