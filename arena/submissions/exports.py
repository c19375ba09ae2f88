"""A class's work: the things in its archive, and each entrant's files taken together."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from arena.submissions import archives, platforms
from arena.submissions.archives import Member
from arena.submissions.candidates import FIXED_NAMES
from arena.submissions.files import File, Files, Unfit, check_name, is_document
from arena.submissions.intake import HandedIn, stem
from arena.submissions.platforms import Exported
from arena.submissions.spool import Spool

MAX_BYTES = 16 << 30


def in_archive(archive: Path, pattern: Sequence[str], spool: Spool) -> list[HandedIn]:
    """The files and folders that a pattern matches. A refused member counts against its owner."""
    members = archives.members(File.at(archive.resolve()), archive.name, spool, MAX_BYTES)
    if len(pattern) == 1:
        pattern = [*_wrapping_folders(members, pattern[0]), *pattern]
    things: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        parts = member.name.split("/")
        if member.problem and parts[0] in ("", ".."):  # it is nobody's
            things[member.name.strip("./").replace("/", "_") or "_"].append(member)
        elif len(parts) >= len(pattern) and all(map(matches, parts, pattern)):
            things["/".join(parts[: len(pattern)])].append(member)
    return [_thing(archive, path, found) for path, found in sorted(things.items())]


def matches(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern. As in a shell, a hidden name needs the dot spelled out."""
    hidden = name.startswith(".") and not pattern.startswith(".")
    return name == pattern or (fnmatchcase(name, pattern) and not hidden)


def _wrapping_folders(members: list[Member], pattern: str) -> list[str]:
    """The folders around the whole class, as when a teacher zips the folder that holds it."""
    paths = [m.name.split("/") for m in members if not (m.problem or is_document(m.name))]
    folders: list[str] = []
    while paths and all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        folder = paths[0][0]
        paths = [path[1:] for path in paths]
        is_a_bot = any(path[0] in FIXED_NAMES for path in paths)
        if is_a_bot or folder == pattern or platforms.read_name(folder):
            break
        folders.append(folder)
    return folders


def _thing(archive: Path, path: str, members: list[Member]) -> HandedIn:
    name = path.rpartition("/")[2]
    is_folder = any(member.name.startswith(f"{path}/") for member in members)

    def files(label: str) -> Files:
        check_name(path, label)
        above = f"{path}/" if is_folder else path.removesuffix(name)
        own = [member._replace(name=member.name.removeprefix(above)) for member in members]
        return archives.accepted(own, label)

    return HandedIn(
        name if is_folder else stem(name), archive / path, archive, name, files, is_folder
    )


def by_entrant(things: Sequence[HandedIn], apart: Callable[[], Collection[str]]) -> list[HandedIn]:
    """Join the files that a platform has named into one bot for each entrant.

    Other things stay as they are, and so do those whose names `apart` gives.
    """
    names = platforms.read_names(thing.source.name for thing in things)
    groups: dict[Path, list[tuple[HandedIn, Exported]]] = defaultdict(list)
    kept_apart = apart() if names else ()
    found = []
    for thing in things:
        exported = names.get(thing.source.name)
        if exported and thing.source.name not in kept_apart:
            groups[thing.source.with_name(exported.prefix)].append((thing, exported))
        else:
            found.append(thing)
    for group in groups.values():
        group = [(thing, exported) for thing, exported in group if exported.is_upload] or group
        first, exported = group[0]
        found.append(
            replace(
                first,
                name=exported.entrant,
                label=exported.entrant,
                home=first.home.parent if first.home == first.source else first.home,
                files=partial(_together, group),
                is_folder=True,
                through_link=any(thing.through_link for thing, _ in group),
                entrant=exported.prefix,
                people=(platforms.Person(exported.entrant, exported.id, id_is_from_folder=True),),
                late=any(exported.late for _, exported in group),
            )
        )
    return sorted(found, key=lambda thing: thing.source)


def _together(group: list[tuple[HandedIn, Exported]], label: str) -> Files:
    """All of an entrant's files, under the names that the entrant gave them."""
    files: Files = {}
    for thing, exported in group:
        try:
            own = thing.files(label)
        except Unfit as error:
            original = exported.names[0] if exported.names else label
            raise Unfit(str(error).replace(thing.source.name[:100], original)) from None
        if thing.is_folder:
            files |= own
            continue
        (file,) = own.values()
        for name in exported.names or [label]:
            if name in (".", ".."):
                raise Unfit(f'{label} has a file that is called "{name}".')
            while name in files:  # as bot.py and bot-1.py, from Canvas
                name = f"other-{name}"
            files[name] = file
    return files
