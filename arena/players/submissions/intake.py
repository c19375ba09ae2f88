"""From one thing that was handed in to an `Entry` and its files, or to the reason why not."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from arena.players.entry import Entry
from arena.players.hosting.commands import SCRIPT_SUFFIXES
from arena.players.submissions import archives, built_in, entry_point, notebooks, platforms, recipes
from arena.players.submissions.candidates import FIXED_NAMES, MANIFESTS, may_hold_bot
from arena.players.submissions.files import (
    File,
    Files,
    Spool,
    Unfit,
    check_name,
    check_size,
    digest,
    inside,
    is_document,
    listing,
)
from arena.players.submissions.recipes import Recipe
from arena.sdk.missing_files import CODE_SUFFIXES

MAX_COMMAND = 100_000  # bytes. Linux takes no argument over 128 KB
_NOT_DATA = *CODE_SUFFIXES, *MANIFESTS, "requirements.txt", ".md", ".pdf", ".docx"
_DISK_IGNORES_CASE = Path(__file__).with_name(Path(__file__).name.upper()).exists()


class LinkPolicy(Enum):
    """What to do with a link that would decide whose code plays."""

    FOLLOW = auto()
    REFUSE = auto()


@dataclass(frozen=True)
class HandedIn:
    """A file or a folder that was entered as one bot, before anyone has looked inside."""

    name: str  # for the bot
    source: Path  # it may lead into an archive
    home: Path  # the file or folder on a disk that holds it, which no bot may read
    label: str  # what messages call it
    files: Callable[[str], Files]  # given the label
    is_folder: bool
    through_link: bool = False
    entrant: str | None = None  # a learning platform's prefix for its files
    people: tuple[platforms.Person, ...] = ()  # whose it is, if an export says so
    late: bool = False  # as the export says
    earlier_attempt: str = ""  # the attempt that plays, if a later one holds no work
    beside: platforms.Beside = field(default=lambda _: None, repr=False)

    @classmethod
    def at(cls, path: Path, label: str = "", without: Collection[Path] = ()) -> "HandedIn":
        """The file or the folder at this path."""
        label = label or path.name
        is_folder = os.path.isdir(path)  # noqa: PTH112 (never raises)
        # The path is not resolved, so that a link keeps its own name.
        name = Path(os.path.abspath(path)).name if is_folder else stem(path.name)  # noqa: PTH100
        files = partial(listing, path, without=without)
        is_link = os.path.islink(path)  # noqa: PTH114
        return cls(
            name, path, path, label, files, is_folder, is_link, beside=partial(_beside, path)
        )


def _beside(path: Path, name: str) -> File | None:
    other = path.parent / name
    return File.at(other) if os.path.isfile(other) and not other.is_symlink() else None  # noqa: PTH113


@dataclass(frozen=True)
class Submission:
    """A bot that can be run, with its files."""

    entry: Entry
    files: Files = field(repr=False)
    home: Path
    notes: tuple[str, ...] = ()  # warnings for whoever entered it


def stem(name: str) -> str:
    return archives.stem(name) if archives.is_archive(name) else Path(name).stem


def take(
    handed: HandedIn,
    command: Sequence[str] = (),
    build: str | None = None,
    links: LinkPolicy = LinkPolicy.REFUSE,
    spool: Spool | None = None,
) -> Submission:
    """Find the bot in what was handed in, or raise `Unfit`.

    A given command or build wins over the bot's own. Many calls may share a spool.
    """
    label = handed.label
    try:
        if handed.through_link and links is LinkPolicy.REFUSE:
            raise _is_a_link(label)
        files = handed.files(label)
        deciding = _deciding_links(files)
        if deciding and links is LinkPolicy.REFUSE:
            raise _is_a_link(f"{label}/{deciding[0]}")
        recipe = _recipe(handed, files, tuple(command), build, spool or Spool())
        _check(recipe, label)
        content = digest(recipe.files)
    except OSError as error:
        name = Path(error.filename or label).name
        is_itself = name in (label, handed.source.name) or platforms.read_name(name)
        what = label if is_itself else f"{name} in {label}"
        raise Unfit(f"{what} cannot be read: {error.strerror}.") from None
    chosen_file = recipe.chosen_file
    if handed.earlier_attempt:
        chosen_file = f"{chosen_file or 'the one'} from the attempt of {handed.earlier_attempt}"
    ours = built_in.name_of(handed.home)
    entry = Entry(
        handed.name,
        str(handed.source),
        content,
        recipe.command,
        recipe.build,
        identity=built_in.identity(ours, content) if ours else None,
        built_in=ours,
        chosen_file=chosen_file,
        workdir=recipe.workdir,
        has_data=not all(name.endswith(_NOT_DATA) for name in recipe.files),
    )
    return Submission(entry, recipe.files, handed.home, recipe.notes)


def _is_a_link(what: str) -> Unfit:
    return Unfit(f"{what} is a link, which could lead to someone else's files.")


def _deciding_links(files: Files) -> list[str]:
    """The links that decide what plays: a bot.yaml, and a main file that leads out of the bot."""
    found = []
    top_decides = not files.keys().isdisjoint([*MANIFESTS, "bot.py"])
    for name, file in files.items():
        folder, base = posixpath.split(name)
        if file.link and base in FIXED_NAMES and not (folder and top_decides):
            target = files.get(posixpath.normpath(posixpath.join(folder, file.link)))
            if base in MANIFESTS or not target or target.link:
                found.append(name)
    return sorted(found)


def _recipe(
    handed: HandedIn, files: Files, command: tuple[str, ...], build: str | None, spool: Spool
) -> Recipe:
    """The recipe for the given command, or else for the bot that a search finds."""
    label = handed.label
    if not handed.is_folder:
        ((name, file),) = files.items()
        if archives.is_archive(name) and command and not _mentions(command, build, name):
            files = _unwrapped(archives.unpacked(file, name, spool), command, build)
        elif command or _runs_as_it_is(name, file):
            return Recipe(files, command or (name,), build)
        elif not may_hold_bot(name, file):
            raise Unfit(f'{label} is no script, notebook, archive or program. Add "command:".')
    if not command:
        return entry_point.find(files, label, spool, build)
    manifest = recipes.from_manifests(files, [name for name in MANIFESTS if name in files], label)
    return Recipe(files, command, build or manifest.build)


def _runs_as_it_is(name: str, file: File) -> bool:
    is_runnable = name.endswith(SCRIPT_SUFFIXES) or file.is_program
    return is_runnable and not notebooks.is_exported(name, file)


def _mentions(command: tuple[str, ...], build: str | None, name: str) -> bool:
    text = " ".join([*command, build or ""])
    return name in text or any(fnmatchcase(name, word) for word in re.findall(r"\*[\w.]*", text))


def _unwrapped(files: Files, command: tuple[str, ...], build: str | None) -> Files:
    """The files without the folders around them all, unless the command names those."""
    text = " ".join([*command, build or ""])
    while True:
        tops = {"".join(name.partition("/")[:2]) for name in files if not is_document(name)}
        top = tops.pop() if len(tops) == 1 else ""
        if not top.endswith("/") or top in text:
            return files
        files = inside(files, top.removesuffix("/"))


def _check(recipe: Recipe, label: str) -> None:
    """Refuse now what the system would refuse later, when it could not be put down to one bot."""
    check_size(recipe.files, label)
    first_of: dict[str, str] = {}
    for name, file in sorted(recipe.files.items()):
        first = first_of.setdefault(name.casefold(), name)
        if first != name and _DISK_IGNORES_CASE:
            raise Unfit(f"{label} has both {first} and {name}, which are one name on this disk.")
        check_name(name, label)
        check_name(file.link or "", label)
    for key, words in ("command", recipe.command), ("build", [recipe.build or ""]):
        text = " ".join(words)
        if re.search("[\0\ud800-\udc7f\udd00-\udfff]", text):
            raise Unfit(f"the {key} of {label} holds a character that no command can.")
        if len(os.fsencode(text)) > MAX_COMMAND:
            raise Unfit(f"the {key} of {label} is over the limit of {MAX_COMMAND:,} bytes.")
    if not recipe.command[0]:
        raise Unfit(f"the command of {label} starts with an empty word.")
    scripts = [word for word in recipe.command[1:2] if word.endswith(SCRIPT_SUFFIXES)]
    for path in recipe.command[0], *scripts:
        check_name(path, f"the command of {label}")
