"""The names under which Moodle and Canvas export a class's files."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from arena.submissions.files import MAX_PART

# Ada Lovelace_123456_assignsubmission_file, as a folder or before the name of a file.
_MOODLE = re.compile(r"(?s)(.+?)_(?:(\d+)_)?assignsubmission_([a-z]+)(?:_(.*))?")
# lovelaceada_LATE_1234_567890_bot.py: the ids are the user's and the file's.
_CANVAS = re.compile(
    r"(?s)(?:(?:LATE_)?(?P<alias>anon_[^\W_]{5})"
    r"|(?P<name>[\w' ,\x80-\U0010ffff-]+?)(?:_LATE|_late)?_(?P<user>\d+))"  # \w lacks accents
    r"(?:_(?P<file>\d+)_(?P<rest>.+)|_(?P<note>text|link)\.html)"
)
_TIMESTAMP = re.compile(r"_20\d\d[01]\d[0-3]\d_\d{4,6}_")
_UPLOADED_AGAIN = re.compile(r"(?s)(.+?)(?:-\d{1,2})+(\.\w+)")  # bot.py becomes bot-1.py
_UPLOADED_OFTEN = re.compile(r"-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # and later bot-UUID.py
_KNOWN_BY_NAME = ".py", ".js", ".java", ".h", ".hpp", ".cpp", ".rs", ".yaml", ".yml", ".toml"


class Person(NamedTuple):
    """Someone who handed in, or a group that the export does not tell from a person."""

    name: str
    id: str | None = None  # never published, and nor is the address
    address: str | None = None
    # The id is the platform's own number in a file's name, and may as well be a group's.
    id_is_from_folder: bool = False


class Exported(NamedTuple):
    entrant: str
    prefix: str  # tells entrants of one name apart. It holds an id, and is never published
    names: tuple[str, ...]  # what the entrant called the file; none for a folder of files
    is_upload: bool  # and not a text that was typed into the platform
    id: str | None  # what the platform's gradebook knows the entrant by
    late: bool = False


def read_names(names: Iterable[str]) -> dict[str, Exported]:
    """Those of a folder's names that a platform gave."""
    names = list(names)
    readings = zip(names, map(read_name, names), strict=True)
    found = {name: exported for name, exported in readings if exported}
    # Short numbers are as likely a researcher's parameters, unless they make up a whole class.
    doubtful = {name: found[name] for name in found if not _is_unmistakable(name)}
    prefixes = {exported.prefix for exported in doubtful.values()}
    entrants = {exported.entrant for exported in doubtful.values()}
    users = {prefix.split("_")[-2] for prefix in prefixes}
    is_class = 2 * len(found) > len(names) and len(users) == len(prefixes) < 2 * len(entrants)
    return {name: found[name] for name in found if is_class or name not in doubtful}


def read_name(name: str) -> Exported | None:
    if len(name) > MAX_PART:
        return None
    moodle = _MOODLE.fullmatch(name)
    if moodle:
        person, number, plugin, rest = moodle.groups()
        prefix = "_".join(filter(None, [person, number, "assignsubmission"]))
        # In anonymous marking, the number is all the name that there is.
        entrant = f"{person} {number}" if person == "Participant" and number else person
        return Exported(
            entrant.strip(" _") or person, prefix, (rest,) if rest else (), plugin == "file", number
        )
    canvas = _CANVAS.fullmatch(name)
    if not canvas or _TIMESTAMP.search(name[: canvas.end("file") + 1]):
        return None
    entrant = canvas["alias"] or canvas["name"]
    prefix = "_".join(filter(None, [entrant, canvas["user"], ""]))
    names = _original_names(canvas["rest"] or f"{canvas['note']}.html")
    late = bool(
        re.search("(?i)(^|_)late_", name[: canvas.start("user" if canvas["user"] else "alias")])
    )
    return Exported(entrant, prefix, names, bool(canvas["file"]), canvas["user"], late)


def _is_unmistakable(name: str) -> bool:
    canvas = None if _MOODLE.fullmatch(name) else _CANVAS.fullmatch(name)
    return not canvas or bool(canvas["note"] or canvas["alias"]) or len(canvas["file"] or "") >= 5


def _original_names(name: str) -> tuple[str, ...]:
    """What the entrant called a file. Data keeps both names: weights-2.npy may be its own."""
    name = _UPLOADED_OFTEN.sub("", name) or name
    again = _UPLOADED_AGAIN.fullmatch(name)
    if not again:
        return (name,)
    first = again[1] + again[2]
    return (first,) if first.endswith(_KNOWN_BY_NAME) or not _is_data(first) else (first, name)


def _is_data(name: str) -> bool:
    return not name.lower().endswith((".zip", ".gz", ".tgz", ".tar", ".jar", ".ipynb"))
