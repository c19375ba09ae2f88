"""The names under which learning platforms export a class's files, and what those names say."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import msgspec
import yaml

from arena.players.submissions.files import MAX_PART, File

Beside = Callable[[str], File | None]  # gives another file of the export's folder, by its name

_GRADESCOPE_INDEX = "submission_metadata.yml"
_TIMESTAMP = re.compile(r"_20\d\d[01]\d[0-3]\d_\d{4,6}_")
_NAMELESS = re.compile(r"_?\d{3,}_\d{4,}_")
_UPLOADED_AGAIN = re.compile(r"(?s)(.+?)(?:-\d{1,2})+((?:\.\w+)+)")  # bot.py becomes bot-1.py
_UPLOADED_OFTEN = re.compile(r"-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # and later bot-UUID.py
_NOT_DATA = re.compile(
    r"(?i).*\.(py|js|java|h|hpp|cpp|rs|zip|gz|tgz|tar|jar|ipynb|toml)|bot\.ya?ml"
)
# How their names start in English, French, Spanish, Portuguese, Dutch and German.
_MONTHS = (
    *("jan|ene", "f[eé][bv]", "m[aä]r|mrt|maa", "a[pbv]r", "ma[yi]|mei", "jui?n"),
    *("jui?l", "a[uog]", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)


class Person(NamedTuple):
    """Someone who handed in, or a group that the export does not tell from a person."""

    name: str
    id: str | None = None  # never published, and nor is the address
    address: str | None = None
    # The id is the platform's own number in a file's name, and may as well be a group's.
    id_is_from_folder: bool = False


class Exported(NamedTuple):
    """What an export says of one of its files or folders."""

    people: tuple[Person, ...]
    prefix: str  # tells entrants of one name apart. It holds an id, and is never published
    names: tuple[str, ...]  # what the entrant may have called the file; none for a folder
    is_upload: bool  # and not a receipt, or a text that was typed into the platform
    attempt: str  # its date and time, if the export holds every attempt
    late: bool
    is_doubtful: bool = False  # a file that is from no platform could have such a name

    @property
    def entrant(self) -> str:
        return " & ".join(person.name for person in self.people)


def _moodle(exported: Exported, match: re.Match[str], _: Beside) -> Exported:
    (person,) = exported.people
    # In anonymous marking, the number is all the name that there is.
    is_anonymous = person.name == "Participant" and person.id
    name = f"{person.name} {person.id}" if is_anonymous else person.name.strip(" _")
    return exported._replace(people=(person._replace(name=name or match["name"]),))


def _canvas(exported: Exported, match: re.Match[str], _: Beside) -> Exported | None:
    if _TIMESTAMP.search(match.string[: match.end("upload") + 1]):
        return None
    name = _UPLOADED_OFTEN.sub("", match["file"] or f"{match['note']}.html") or match["file"]
    again = _UPLOADED_AGAIN.fullmatch(name)
    first = again[1] + again[2] if again else name
    # Data keeps both names, since weights-2.npy may be its own.
    names = (first,) if first == name or _NOT_DATA.fullmatch(first) else (first, name)
    is_doubtful = bool(match["number"] and match["upload"]) and len(match["upload"]) < 5
    late = exported.late or match.string.startswith("LATE_anon_")
    return exported._replace(names=names, late=late, is_doubtful=is_doubtful)


def _blackboard(exported: Exported, match: re.Match[str], beside: Beside) -> Exported:
    """The reading with the person's name and the file's own, from the attempt's receipt."""
    receipt = beside(f"{match.string[: match.end('attempt')]}.txt")
    text = receipt.text().replace("\r", "") if receipt else ""
    said = re.match(r"[^:\n]+: *(\S.*?)(?: \(([^()\n]*)\))? *\n", text)
    person = Person(said[1], said[2] or match["id"]) if said else Person("Unnamed", match["id"])
    own = re.search(rf"(?m)^\t[^:\n]+: ([^/\n]+)\n\t[^:\n]+: {re.escape(match.string)}$", text)
    return exported._replace(people=(person,), names=(own[1],) if own else exported.names)


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter]


def _gradescope(exported: Exported, match: re.Match[str], beside: Beside) -> Exported | None:
    """The reading with the people from the export's index, since a folder's name has none."""
    index = beside(_GRADESCOPE_INDEX)
    submission = _read_index(index).get(match.string) if index else None
    if not (submission and submission.submitters):
        return None
    people = (Person(one.name, one.sid or None, one.email or None) for one in submission.submitters)
    return exported._replace(people=tuple(people))


@lru_cache(maxsize=1)
def _read_index(index: File) -> dict[str, _Submission]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # which keeps an id such as 007 as text
    try:
        return msgspec.convert(yaml.load(b"".join(index.chunks()), loader), dict[str, _Submission])
    except (yaml.YAMLError, msgspec.ValidationError):  # their words may quote an id
        raise ValueError(f"{_GRADESCOPE_INDEX} is damaged. Download the export again.") from None


# Each platform's pattern, and what completes its reading. Of a pattern's groups, these count:
#   name, or alias    the entrant            file      the file's name; none for a folder
#   id                as in a gradebook      note      there if it is no upload
#   number            the platform's own id  attempt   its date and time
#   key               tells entrants apart   late      there if it is late
_PLATFORMS: dict[str, Callable[[Exported, re.Match[str], Beside], Exported | None] | None] = {
    # Moodle: Ada Lovelace_123456_assignsubmission_file, as a folder or before a file's name
    r"(?P<name>.+?)_(?:(?P<number>\d+)_)?assignsubmission_(?:file|(?P<note>[a-z]+))"
    r"(?:_(?P<file>.*))?": _moodle,
    # Blackboard: Bot_alovelace_attempt_2027-03-01-17-55-02_bot.py
    r"(?P<key>.+?_(?P<id>[^_]+))_(?:attempt|poging|Versuch|tentative|intento|tentativa)"
    r"_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<note>\.txt))?": _blackboard,
    # Brightspace: 12345-67890 - Ada Lovelace - Mar 1, 2027 955 AM, as a folder or before " - ".
    # A login may stand before the name, and a member's name after a group's.
    r"(?P<key>(?P<number>\d{3,})-\d{3,}) - (?:(?P<id>[a-z]+\d\w*|[A-Z]?\d{5,})(?: -)? )?"
    r"(?P<name>.+?)(?: - [^-]+)?? - (?P<attempt>[\w.,\s]*?\b20\d\d\b[\w.,:\s-]*?\d[\w.\s]*?)"
    r"(?: - (?P<file>.+))?": None,
    # Gradescope: submission_123456789
    r"(?P<key>submission_\d+)": _gradescope,
    # Canvas: lovelaceada_LATE_1234_567890_bot.py. \w lacks accents that stand by themselves.
    r"(?:(?:LATE_)?(?P<alias>anon_[^\W_]{5})"
    r"|(?P<name>[\w' ,\x80-\U0010ffff-]+?)(?P<late>_LATE|_late)?_(?P<number>\d+))"
    r"(?:_(?P<upload>\d+)_(?P<file>.+)|_(?P<note>text|link)\.html)": _canvas,
}


def read_name(name: str, beside: Beside = lambda _: None) -> Exported | None:
    """What a file's or a folder's name says, if a platform gave it."""
    for pattern, complete in _PLATFORMS.items():
        match = re.fullmatch(pattern, name, re.DOTALL) if len(name) <= MAX_PART else None
        if match:
            exported = _read_groups(match.groupdict())
            return complete(exported, match, beside) if complete else exported
    return None


def _read_groups(groups: dict[str, str]) -> Exported:
    name = groups.get("name") or groups.get("alias") or ""
    number = groups.get("number")
    id = groups.get("id")
    return Exported(
        people=(Person(name, id or number, id_is_from_folder=bool(number and not id)),),
        prefix=groups.get("key") or f"{name}_{number or ''}_",
        names=(groups["file"],) if groups.get("file") else (),
        is_upload=not groups.get("note"),
        attempt=groups.get("attempt") or "",
        late=bool(groups.get("late")),
    )


def read_names(names: Iterable[str], beside: Beside = lambda _: None) -> dict[str, Exported]:
    """Those of a folder's names that a platform gave."""
    readings = {name: read_name(name, beside) for name in names}
    found = {name: exported for name, exported in readings.items() if exported}
    # Short numbers are as likely a researcher's parameters, unless they make up a whole class.
    people = {exported.people[0] for exported in found.values() if exported.is_doubtful}
    ids = {person.id for person in people}
    entrants = {person.name for person in people}
    is_class = 2 * len(found) > len(readings) and len(ids) == len(people) < 2 * len(entrants)
    found = {name: found[name] for name in found if is_class or not found[name].is_doubtful}
    if any(exported.people[0].id_is_from_folder for exported in found.values()):
        # Canvas leaves out a name that it cannot spell. The ids must not stand for it.
        for name in filter(_NAMELESS.match, readings.keys() - found.keys()):
            if exported := read_name(f"Unnamed_{name.lstrip('_')}"):
                found[name] = exported
    return found


def moment(attempt: str) -> tuple[int, ...] | None:
    """An attempt's year, month, day and time of day. None if its form is unknown."""
    numbers = re.findall(r"\d+", attempt)
    months = [n for n, start in enumerate(_MONTHS, 1) if re.search(rf"(?i)\b({start})", attempt)]
    if len(months) == 1 and len(numbers) > 2:
        day, year, *clock = numbers
        month = months[0]
    elif len(numbers) > 3 and len(numbers[0]) == 4:
        year, day, clock = numbers[0], numbers[2], numbers[3:]
        month = int(numbers[1])
    else:
        return None
    time = int("".join(clock))
    half = re.search(r"(?i)([ap])\.?\s?m\.?$", attempt)
    if half:
        time = time % 1200 + (1200 if half[1] in "pP" else 0)
    return int(year), month, int(day), time
