"""Chooses the versions of each bot's packages, once, for all the machines that will run it."""

from collections.abc import Collection, Iterable
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from time import monotonic

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.hosting.entry import Entry
from arena.hosting.starting import index
from arena.hosting.starting.packages import (
    Lock,
    lock_file,
    not_allowed,
    own_version,
    read_lock,
    write_lock,
)
from arena.submissions.requirements import Package, read_requirements


def lock_packages(
    entries: Iterable[Entry], copies: Path, allowed: Collection[str] | None, seconds: float
) -> None:
    """Write a lock beside the copy of each bot that needs one. `allowed` None allows all."""
    resolver = _Resolver(copies, seconds)
    only = None if allowed is None else tuple(sorted(allowed))
    for entry in entries:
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
        chosen = resolver.resolve(unmet, sorted(met)) if unmet else Lock()
        versions |= dict(pin.split("==", 1) for pin in chosen.pins)
        pins = tuple(f"{name}=={version}" for name, version in sorted(versions.items()))
        lock = Lock(pins, (*chosen.problems, *problems), only, chosen.outage)
        write_lock(lock_file(copies, entry), lock)


def _own_versions(wanted: Requirement) -> dict[str, str] | None:
    """The versions of a package and of all that it needs, if the arena's environment has them."""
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
            return None
        versions[canonicalize_name(requirement.name)] = version
        extras = [{"extra": extra} for extra in ("", *requirement.extras)]
        for need in map(Requirement, metadata.requires(requirement.name) or []):
            if not need.marker or any(map(need.marker.evaluate, extras)):
                waiting.append(need)
    return versions


class _Resolver:
    """Chooses versions for sets of packages, and keeps each choice in a file.

    So a bot plays all its games with the same. A choice that an outage has spoilt is made again.
    """

    def __init__(self, copies: Path, seconds: float) -> None:
        self._copies = copies
        self._seconds = seconds
        self._outage = ""  # once is enough to wait for an index that is down

    def resolve(self, packages: list[Package], constraints: list[str]) -> Lock:
        wanted = sorted(set(map(str, packages)))
        key = sha256(repr((wanted, constraints)).encode()).hexdigest()[:20]
        file = self._copies / f"resolved-{key}.json"
        lock = read_lock(file)
        if lock.pins and not lock.outage:
            return lock
        if not self._outage:
            try:
                lock = _as_many_as_possible(packages, constraints, self._seconds)
            except index.PackageIndexError as error:
                self._outage = str(error)
            else:
                write_lock(file, lock)
                return lock
        return lock if lock.pins else Lock(outage=self._outage)


def _as_many_as_possible(packages: list[Package], constraints: list[str], seconds: float) -> Lock:
    """Resolve all, or else those that can be. A `pip freeze` often has some for one system only."""
    deadline = monotonic() + seconds

    def attempt(lines: list[str]) -> Lock:
        try:
            return Lock(tuple(index.resolve(lines, constraints, deadline - monotonic())))
        except index.NotOnWorkingIndexes as error:
            return Lock(outage=str(error))
        except index.Unavailable as error:
            what = lines[0] if len(lines) == 1 else "its packages"
            return Lock(problems=(f"{what} could not be installed: {error}",))

    whole = attempt([str(package.choices[0]) for package in packages])
    if whole.pins or sum(len(package.choices) for package in packages) == 1:
        return whole
    usable = []
    problems: list[str] = []
    outage = ""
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
            outage = outage or single.outage
    rest = attempt(usable) if usable else Lock()
    return Lock(rest.pins, (*rest.problems, *problems[:10]), outage=outage or rest.outage)
