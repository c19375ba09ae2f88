"""A class's work: the files and folders in its archive, and each entrant's files taken together."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from arena.players.submissions import archives, platforms
from arena.players.submissions.archives import Member
from arena.players.submissions.candidates import FIXED_NAMES
from arena.players.submissions.files import File, Files, Spool, Unfit, check_name, is_document
from arena.players.submissions.intake import HandedIn, stem
from arena.players.submissions.platforms import Exported

MAX_BYTES = 16 << 30

Group = list[tuple[HandedIn, Exported]]  # one entrant's files and folders


def in_archive(archive: Path, pattern: Sequence[str], spool: Spool) -> list[HandedIn]:
    """The files and folders that a pattern matches. A refused member counts against its owner."""
    members = archives.members(File.at(archive.resolve()), archive.name, spool, MAX_BYTES)
    if len(pattern) == 1:
        pattern = [*_wrapping_folders(members, pattern[0]), *pattern]
    by_path: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        parts = member.name.split("/")
        if member.problem and parts[0] in ("", ".."):  # it is nobody's
            by_path[member.name.strip("./").replace("/", "_") or "_"].append(member)
        elif len(parts) >= len(pattern) and all(map(matches, parts, pattern)):
            by_path["/".join(parts[: len(pattern)])].append(member)
    readable = {member.name: member.file for member in members if not member.problem}
    return [_handed_in(archive, path, own, readable) for path, own in sorted(by_path.items())]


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


def _handed_in(archive: Path, path: str, members: list[Member], everything: Files) -> HandedIn:
    folder, slash, name = path.rpartition("/")
    is_folder = any(member.name.startswith(f"{path}/") for member in members)

    def files(label: str) -> Files:
        check_name(path, label)
        above = f"{path}/" if is_folder else folder + slash
        own = [member._replace(name=member.name.removeprefix(above)) for member in members]
        return archives.accepted(own, label)

    def beside(other: str) -> File | None:
        return everything.get(folder + slash + other)

    bot = name if is_folder else stem(name)
    return HandedIn(bot, archive / path, archive, name, files, is_folder, beside=beside)


def by_entrant(
    hand_ins: Sequence[HandedIn], apart: Callable[[], Collection[str]]
) -> list[HandedIn]:
    """Join the files that a platform has named into one bot for each entrant.

    The others stay as they are, and so do those whose names `apart` gives.
    """
    apart = cache(apart)
    groups: dict[Path, Group] = defaultdict(list)
    found = []
    for handed, exported in _readings(hand_ins):
        if exported and handed.source.name not in apart():
            groups[handed.source.with_name(exported.prefix)].append((handed, exported))
        else:
            found.append(handed)
    found += map(_joined, groups.values())
    return sorted(found, key=lambda handed: handed.source)


def _readings(hand_ins: Sequence[HandedIn]) -> Iterator[tuple[HandedIn, Exported | None]]:
    """Each with what its name says, if a platform gave that."""
    folders: dict[Path, list[HandedIn]] = defaultdict(list)
    for handed in hand_ins:
        folders[handed.source.parent].append(handed)
    for folder in folders.values():
        names = platforms.read_names([one.source.name for one in folder], cache(folder[0].beside))
        yield from ((handed, names.get(handed.source.name)) for handed in folder)


def _joined(group: Group) -> HandedIn:
    """One entrant's bot: the uploads of their latest attempt that is more than a report."""
    group = [(handed, exported) for handed, exported in group if exported.is_upload] or group
    attempts = all_attempts = {exported.attempt for _, exported in group}
    if len(all_attempts) > 1:
        with_work = {exported.attempt for handed, exported in group if _holds_work(handed)}
        attempts = with_work or all_attempts
    is_ordered = len(attempts) == 1 or all(map(platforms.moment, attempts))
    latest = _latest(attempts)
    group = [(handed, exported) for handed, exported in group if exported.attempt == latest]
    first, exported = group[0]
    return replace(
        first,
        name=exported.entrant,
        label=exported.entrant,
        home=first.home.parent if first.home == first.source else first.home,
        files=partial(_together, group) if is_ordered else _refuse_attempts,
        is_folder=True,
        through_link=any(handed.through_link for handed, _ in group),
        entrant=exported.prefix,
        people=exported.people,
        late=any(exported.late for _, exported in group),
        earlier_attempt="" if latest == _latest(all_attempts) else latest,
    )


def _latest(attempts: set[str]) -> str:
    return max(sorted(attempts), key=lambda attempt: platforms.moment(attempt) or ())


def _holds_work(handed: HandedIn) -> bool:
    try:
        return not all(map(is_document, handed.files(handed.label)))
    except (Unfit, OSError):  # it is left out, with the reason
        return True


def _refuse_attempts(label: str) -> Files:
    raise Unfit(
        f"{label} has several attempts, whose dates cannot be read. "
        "Take all but the latest out of the export."
    )


def _together(group: Group, label: str) -> Files:
    """All of an entrant's files, under the names that the entrant gave them."""
    files: Files = {}
    also: Files = {}  # under names that may only seem to be theirs
    for handed, exported in group:
        *guesses, name = exported.names or [label]
        try:
            own = handed.files(label)
        except Unfit as error:
            raise Unfit(str(error).replace(handed.source.name[:100], name)) from None
        if handed.is_folder:
            files |= own
            continue
        if {name, *guesses} & {".", ".."}:
            raise Unfit(f'{label} has a file that is called "{name}".')
        while name in files:  # as bot.py and bot-1.py, from Canvas
            name = f"other-{name}"
        (files[name],) = own.values()
        also = dict.fromkeys(guesses, files[name]) | also
    return also | files
