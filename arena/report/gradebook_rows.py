"""Which rows of a gradebook are whose. docs/course.md gives the rules.

Headings differ by platform and language, so columns are told by what they hold. Numbers of
different platforms collide, so a number never counts by itself.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from arena.spreadsheets import Row
from arena.text import fold
from arena.tournament.results.settings import MarkedPerson

_MAX_NAME = 100  # characters. A longer cell is a comment
_GROUP_HEADINGS = "group", "team", "gruppe", "groupe", "grupo"
_Index = dict[str, set[int]]  # the numbers of the rows that hold each text


class Match(NamedTuple):
    rows: set[int]  # by their numbers
    by: str  # "id", which may be an address, "group" or "name"


def is_worksheet(rows: Sequence[Row]) -> bool:
    """Whether these are a Moodle worksheet's, which start with "Participant 7" in some language."""
    return all(re.fullmatch(r"[^\W\da-z]\D{2,}\d+", row.cell(0)) for row in rows)


class RowFinder:
    """Finds the rows of each of `people` among a gradebook's."""

    def __init__(self, header: Row, rows: Sequence[Row], people: Sequence[MarkedPerson]) -> None:
        self._header = header
        self._rows = {row.number: row for row in rows}
        self._people = people
        columns = range(len(header.cells))
        self._addresses = _index(
            (_plain(cell), row) for row in rows for cell in row.cells if "@" in cell
        )
        self._ids = [_index((_number(row.cell(n)), row) for row in rows) for n in columns]
        # A name is in one column, or in two beside each other.
        spans: list[tuple[int, ...]] = [(n,) for n in columns]
        spans += [(n, n + 1) for n in columns[:-1]]
        self._names = {span: self._index_of_names(span) for span in spans}
        self._named = {person: self._rows_naming(person) for person in people}
        self._has_names = any(_may_be_name(cell) for row in rows for cell in row.cells)
        self._id_column = self._find_id_column(_all_ids)
        self._main_id_column = self._find_id_column(_main_id)
        self._name_columns = self._find_name_columns()
        self._has_groups = self._are_groups(self._name_columns)

    def find(self, person: MarkedPerson) -> Match:
        if person.ids or person.addresses:
            return Match(self._by_address(person) | self._by_id(person), "id")
        named = self._by_name(person, self._name_columns)
        if self._has_groups:
            spellings = {self._rows[number].cell(self._name_columns[0]) for number in named}
            return Match(named, "group" if len(spellings) == 1 else "name")
        if person.id and self._id_column is not None:
            return Match(self._by_id(person), "id")
        if person.id:  # a platform gives full names, so a single word is a group's: Green or Brown
            named = {n for n in named if len(_name_in(self._rows[n], self._name_columns)) > 1}
        return Match(named, "name")

    def identifies(self, column: int) -> bool:
        """Whether people are known by this column, so that it must not be written over."""
        has_addresses = any(_plain(r.cell(column)) in self._addresses for r in self._rows.values())
        return has_addresses or column in (
            self._id_column,
            self._main_id_column,
            *self._name_columns,
        )

    def _index_of_names(self, columns: tuple[int, ...]) -> _Index:
        """Each name is there from each of its words on, so that the surname may come first."""
        found = []
        for row in self._rows.values():
            is_name = all(_may_be_name(row.cell(column)) for column in columns)
            if is_name or self._is_headed_group(columns):
                words = _name_in(row, columns)
                found += [("".join(words[n:] + words[:n]), row) for n in range(len(words))]
        return _index(found)

    def _by_name(self, person: MarkedPerson, columns: tuple[int, ...]) -> set[int]:
        return _look_up(self._names.get(columns, {}), ["".join(_words(person.name))])

    def _by_address(self, person: MarkedPerson) -> set[int]:
        return _look_up(self._addresses, map(_plain, person.addresses))

    def _rows_naming(self, person: MarkedPerson) -> set[int]:
        """The rows with their name or address. In anonymous marking, the number ends the name."""
        names = ["".join(_words(name)) for name in (person.name, f"{person.name}{person.id}")]
        found = (_look_up(index, names) for index in self._names.values())
        return self._by_address(person).union(*found)

    def _with_id(self, ids: Sequence[str], column: int | None) -> set[int]:
        return set() if column is None else _look_up(self._ids[column], map(_number, ids))

    def _with_exact_id(self, person: MarkedPerson, column: int | None) -> set[int]:
        exact = [_plain(text) for text in _main_id(person)]
        found = self._with_id(exact, column)
        return {number for number in found if _plain(self._rows[number].cell(column)) in exact}

    def _find_id_column(self, ids_of: Callable[[MarkedPerson], Sequence[str]]) -> int | None:
        """The column in which most of these ids stand beside the right name, if there is one."""

        def agrees(person: MarkedPerson, column: int) -> bool:
            if not self._has_names:
                return bool(self._with_exact_id(person, column))
            return bool(self._with_id(ids_of(person), column) & self._named[person])

        columns = range(len(self._ids))
        counts = [sum(agrees(person, column) for person in self._people) for column in columns]
        best = max(columns, key=counts.__getitem__)
        found = sum(bool(self._with_id(ids_of(person), best)) for person in self._people)
        return best if counts[best] and 2 * counts[best] >= found else None

    def _by_id(self, person: MarkedPerson) -> set[int]:
        """The main id also counts beside another spelling of the name, if that is nobody else's."""
        if self._named[person]:
            return self._with_id(_all_ids(person), self._id_column) & self._named[person]
        return self._with_exact_id(person, self._main_id_column).difference(*self._named.values())

    def _find_name_columns(self) -> tuple[int, ...]:
        """The column or two in which at least half of the people are named, or none."""
        counts = {
            columns: sum(bool(self._by_name(person, columns)) for person in self._people)
            for columns in self._names
        }
        best = max(counts, key=counts.__getitem__)
        return best if 2 * counts[best] >= len(self._people) else ()

    def _is_headed_group(self, columns: tuple[int, ...]) -> bool:
        return len(columns) == 1 and _plain(self._header.cell(columns[0])) in _GROUP_HEADINGS

    def _are_groups(self, columns: tuple[int, ...]) -> bool:
        """A worksheet has people's names in its second column, so later ones are groups'."""
        rows = list(self._rows.values())
        has_own_names = 2 * len({row.cell(1) for row in rows}) > len(rows)
        is_later = len(columns) == 1 and columns[0] > 1
        return self._is_headed_group(columns) or (is_later and has_own_names and is_worksheet(rows))


def _all_ids(person: MarkedPerson) -> Sequence[str]:
    return person.ids or [person.id or ""]


def _main_id(person: MarkedPerson) -> Sequence[str]:
    """The id that is of one kind for everyone, unless it is only a number from a file's name."""
    return [text for text in person.ids if text == person.id]


def _index(texts: Iterable[tuple[str, Row]]) -> _Index:
    index: _Index = defaultdict(set)
    for text, row in texts:
        if text:
            index[text].add(row.number)
    return dict(index)


def _look_up(index: _Index, texts: Iterable[str]) -> set[int]:
    return {number for text in texts for number in index.get(text, ())}


def _plain(text: str) -> str:
    """An id or an address, without its case or the # that Brightspace puts before it."""
    return text.strip().removeprefix("#").casefold()


def _number(text: str) -> str:
    """An id without a word or zeros before its number: "Participant 7" and 007 are both 7."""
    numbered = re.fullmatch(r"\D*(\d+)", _plain(text))
    return (numbered[1].lstrip("0") or "0") if numbered else _plain(text)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))


def _may_be_name(cell: str) -> bool:
    return len(cell) <= _MAX_NAME and "@" not in cell and any(map(str.isalpha, cell))


def _name_in(row: Row, columns: tuple[int, ...]) -> list[str]:
    return _words(" ".join(map(row.cell, columns)))
