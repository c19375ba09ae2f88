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
from arena.hosting.starting.packages import Lock, lock_file, own_version, read_lock, write_lock
from arena.submissions.requirements import read_requirements


def lock_packages(
    entries: Iterable[Entry], copies: Path, allowed: Collection[str] | None, seconds: float
) -> None:
    """Write a lock beside the copy of each bot that asks for any. `allowed` None allows all."""
    resolver = _Resolver(copies, seconds)
    for entry in entries:
        requirements, problems = read_requirements(copies / entry.digest, entry)
        versions, met, unmet = dict[str, str](), list[str](), list[str]()
        for requirement in requirements:
            if (own := _own_versions(requirement)) is not None:
                versions |= own
                met.append(str(requirement))
            elif allowed is None or requirement.name in allowed:
                unmet.append(str(requirement))
            else:
                problems.append(f"the config's `packages` does not allow {requirement.name}")
        chosen = resolver.resolve(sorted(set(unmet)), sorted(set(met))) if unmet else Lock()
        versions |= dict(pin.split("==", 1) for pin in chosen.pins)
        pins = tuple(f"{name}=={version}" for name, version in sorted(versions.items()))
        write_lock(lock_file(copies, entry), Lock(pins, (*problems, *chosen.problems)))


def _own_versions(wanted: Requirement) -> dict[str, str] | None:
    """Of a package and all that it needs, if the arena's own environment has them."""
    versions: dict[str, str] = {}
    waiting, seen = [wanted], set[str]()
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
    """What it has chosen for a set stays chosen, so a bot plays all its games with the same."""

    def __init__(self, copies: Path, seconds: float) -> None:
        self._copies, self._seconds = copies, seconds
        self._outage: Lock | None = None  # once is enough to wait for an index that is down

    def resolve(self, requirements: list[str], constraints: list[str]) -> Lock:
        key = sha256(repr((requirements, constraints)).encode()).hexdigest()[:20]
        file = self._copies / f"resolved-{key}.json"
        if (lock := read_lock(file)).pins:
            return lock
        if self._outage:
            return self._outage
        try:
            lock = self._as_many_as_can_be(requirements, constraints)
        except index.Unreachable as error:
            self._outage = Lock(problems=(f"its packages were not installed: {error}",))
            return self._outage
        write_lock(file, lock)
        return lock

    def _as_many_as_can_be(self, requirements: list[str], constraints: list[str]) -> Lock:
        """A `pip freeze` often lists some that exist only for its author's system."""
        deadline = monotonic() + self._seconds

        def attempt(some: list[str]) -> Lock:
            try:
                return Lock(tuple(index.resolve(some, constraints, deadline - monotonic())))
            except index.Unreachable:
                raise
            except index.Unavailable as error:
                what = some[0] if len(some) == 1 else "its packages"
                return Lock(problems=(f"{what} could not be installed: {error}",))

        whole = attempt(requirements)
        if whole.pins or len(requirements) == 1:
            return whole
        each = {one: attempt([one]) for one in requirements if monotonic() < deadline}
        problems = [problem for lock in each.values() for problem in lock.problems]
        usable = [one for one, lock in each.items() if lock.pins]
        rest = attempt(usable) if usable else Lock()
        return Lock(rest.pins, (*rest.problems, *problems[:10]) or whole.problems)
