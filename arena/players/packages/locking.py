"""Chooses the versions of each bot's packages, once, for all the machines that will run it."""

from collections.abc import Collection, Iterable
from hashlib import sha256
from importlib import metadata
from itertools import chain
from pathlib import Path
from time import monotonic

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.players.entry import Entry
from arena.players.hosting import index
from arena.players.hosting.installing import (
    Lock,
    lock_file,
    not_allowed,
    own_version,
    read_lock,
    write_lock,
)
from arena.players.packages.requirements import Package, read_requirements


def lock_packages(
    entries: Iterable[Entry], copies: Path, allowed: Collection[str] | None, seconds: float
) -> None:
    """Write a lock beside the copy of each bot that needs one. `allowed` None allows all.

    Raises `PackageIndexError` if the index is needed and does not work.
    """
    only = None if allowed is None else tuple(sorted(allowed))
    for entry in entries:
        lock = _lock_for(entry, copies, only, seconds)
        file = lock_file(copies, entry)
        if not (lock.failure and _has_played_without(read_lock(file), lock)):
            write_lock(file, lock)


def _lock_for(entry: Entry, copies: Path, only: tuple[str, ...] | None, seconds: float) -> Lock:
    """One bot's versions: the arena's own where they will do, and otherwise the index's."""
    packages, problems = read_requirements(copies / entry.digest / entry.workdir, entry)
    versions: dict[str, str] = {}
    met = set()  # by the arena's own environment
    unmet = []
    for package in packages:
        for choice in package.choices:
            own = _own_versions(choice)
            if own:
                versions |= own
                met.add(str(choice))
                break
        else:
            if only is None or package.name in only:
                unmet.append(package)
            else:
                problems.append(not_allowed(package.name, only))
    chosen = _choose(copies, unmet, sorted(met), seconds) if unmet else Lock()
    versions |= dict(pin.split("==", 1) for pin in chosen.pins)
    pins = tuple(f"{name}=={version}" for name, version in sorted(versions.items()))
    return Lock(pins, (*chosen.problems, *problems), only, chosen.failure)


def _has_played_without(earlier: Lock, lock: Lock) -> bool:
    """Whether this version was admitted with just these packages. It then plays on as it did."""
    is_same = (earlier.pins, earlier.allowed) == (lock.pins, lock.allowed)
    return is_same and bool(earlier.problems) and not earlier.failure


def _own_versions(wanted: Requirement) -> dict[str, str]:
    """The versions of a package and of all that it needs, if the arena's environment has all."""
    versions: dict[str, str] = {}
    waiting = [wanted]
    seen: set[str] = set()
    while waiting:
        requirement = waiting.pop()
        if str(requirement) in seen:
            continue
        seen.add(str(requirement))
        version = own_version(requirement.name)
        if version is None or not requirement.specifier.contains(version, prereleases=True):
            return {}
        versions[canonicalize_name(requirement.name)] = version
        extras = [{"extra": extra} for extra in ("", *requirement.extras)]
        for need in map(Requirement, metadata.requires(requirement.name) or []):
            if not need.marker or any(map(need.marker.evaluate, extras)):
                waiting.append(need)
    return versions


def _choose(copies: Path, packages: list[Package], constraints: list[str], seconds: float) -> Lock:
    """Versions for these packages. A choice that a bot can play with is kept for all its games."""
    wanted = sorted(set(map(str, packages)))
    key = sha256(repr((wanted, constraints)).encode()).hexdigest()[:20]
    file = copies / f"resolved-{key}.json"
    lock = read_lock(file)
    if lock.pins and not _missing(packages, lock):
        return lock
    try:
        lock = _as_many_as_possible(packages, constraints, seconds)
    except index.Withheld as error:
        return Lock(failure=str(error))
    missing = _missing(packages, lock)
    if missing:  # it might catch the ImportError, and play on as another bot
        return replace(lock, failure=_why_missing(missing[0], lock))
    write_lock(file, lock)
    return lock


def _missing(packages: list[Package], lock: Lock) -> list[Package]:
    """The packages that the bot imports, and of which it would find no version."""
    pinned = {pin.partition("==")[0] for pin in lock.pins}
    return [
        package
        for package in packages
        if package.is_imported and package.name not in pinned and not own_version(package.name)
    ]


def _why_missing(package: Package, lock: Lock) -> str:
    own = (why for why in lock.problems if why.startswith(f"{package.choices[-1]} "))
    return next(chain(own, lock.problems), f"{package} could not be installed")


def _as_many_as_possible(packages: list[Package], constraints: list[str], seconds: float) -> Lock:
    """Resolve all, or else those that can be. A `pip freeze` often has some for one system only."""
    deadline = monotonic() + seconds

    def attempt(lines: list[str]) -> Lock:
        what = lines[0] if len(lines) == 1 else "its packages"
        try:
            return Lock(tuple(index.resolve(lines, constraints, deadline - monotonic())))
        except index.Unavailable as error:
            problem = f"{what} could not be installed: {error}"
            if isinstance(error, index.Withheld) and len(lines) == 1:
                raise index.Withheld(problem) from None
            return Lock(problems=(problem,))

    whole = attempt([str(package.choices[0]) for package in packages])
    if whole.pins or sum(len(package.choices) for package in packages) == 1:
        return whole
    usable = []
    problems: list[str] = []
    for package in packages:
        if monotonic() > deadline - seconds / 4:  # leave time for the last attempt
            untried = f"{package.name} and those after it were not tried: {index.TOO_SLOW}"
            problems.insert(0, untried)
            break
        for choice in map(str, package.choices):
            single = attempt([choice])
            if single.pins:
                usable.append(choice)
                break
        else:
            problems += single.problems
    rest = attempt(usable) if usable else Lock()
    return Lock(rest.pins, (*rest.problems, *problems[:10]))
