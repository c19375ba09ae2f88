"""Which rows of a gradebook are whose. docs/course.md gives the rules.

Headings differ by platform and language, so the columns of names, ids and addresses are found by
what they hold. Only the first of each kind counts, since a later one may hold a partner's.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from arena.spreadsheets import Row, words
from arena.tournament.results.settings import MarkedPerson

_MAX_NAME = 100  # characters. A longer cell is a comment
_GROUP_HEADINGS = "group", "team", "gruppe", "groupe", "grupo"
_Span = tuple[int, ...]  # the columns of a name: one, or two beside each other


class Match(NamedTuple):
    rows: set[Row]
    is_group: bool = False  # so all of the rows get the mark
    is_sure: bool = True  # or else the organiser is asked to check it


def is_worksheet(rows: Sequence[Row]) -> bool:
    """Whether these are a Moodle worksheet's, which start with "Participant 7" in some language."""
    return all(re.fullmatch(r"[^\W\da-z]\D{2,}\d+", row.cell(0)) for row in rows)


class RowFinder:
    """Finds the rows of each of `people` among a gradebook's. One of them may be a whole group."""

    def __init__(self, header: Row, rows: Sequence[Row], people: Sequence[MarkedPerson]) -> None:
        self._people = people
        columns = range(len(header.cells))
        self._by_text = [_index((_key(row.cell(n)), row) for row in rows) for n in columns]
        spans: list[_Span] = [s for n in columns for s in ((n,), (n - 1, n)) if -1 not in s]
        self._named_in = {span: self._rows_by_person(rows, span) for span in spans}
        self._group_column = self._find_group_column(header, rows)
        # The names are in the first span that has at least half as many as any other.
        hits = {span: self._names_found(*span) for span in spans if self._group_column not in span}
        self._name_columns = next(span for span in hits if 2 * hits[span] >= max(hits.values()))
        self._named = self._named_in[self._name_columns]
        self._all_named = set[Row]().union(*self._named.values())
        self._id_column = self._find_column(lambda person: (*person.ids, person.id or ""))
        self._address_column = self._find_column(lambda person: person.addresses)
        found = sum(bool(self._named[one] or self._members(one)) for one in people)
        self._has_half_the_class = 2 * found >= len(people)

    def find(self, person: MarkedPerson) -> Match:
        """The rows by name and id or address; else by group; else by one of these alone."""
        by_name = self._named[person]
        by_address = self._holding(person.addresses, self._address_column)
        by_id = self._holding((*person.ids, person.id or ""), self._id_column)
        if agreeing := by_name & (by_address | by_id):
            return Match(agreeing)
        if members := self._members(person):
            groups = {_plain(row.cell(self._group_column)) for row in members}
            return Match(members, is_group=len(groups) == 1)
        if person.ids or person.addresses or (person.id and self._id_column is not None):
            rows = by_address | {row for row in by_id if self._has_id_of(person, row)}
            # Not if their name is in another row, nor in a row with a classmate's name.
            return Match(set() if by_name else rows - self._all_named, is_sure=False)
        if person.id:  # a platform gives people's full names, so a single word is a group's: Green
            by_name = {row for row in by_name if len(_name(row, self._name_columns)) > 1}
        return Match(by_name if self._has_half_the_class else set(), is_sure=False)

    def lists_a_group(self, row: Row) -> bool:
        """Whether the row names one of the marked groups among others, as in "Red, Lab 2"."""
        groups = {_plain(name) for name in re.split("[,;]", row.cell(self._group_column))}
        return any(_plain(one.name) in groups and not one.addresses for one in self._people)

    def identifies(self, column: int) -> bool:
        """Whether people are known by this column, so that it must not be written over."""
        names = self._name_columns if self._all_named else ()
        has_addresses = any("@" in text for text in self._by_text[column])
        return has_addresses or column in (self._id_column, self._group_column, *names)

    def _members(self, group: MarkedPerson) -> set[Row]:
        """The rows of the group with this name. Punctuation is ignored if none matches exactly."""
        is_a_person = group.addresses or set(group.ids) - {group.name}
        if is_a_person or self._group_column is None:
            return set()
        rows = self._holding([group.name], self._group_column)
        exact = {row for row in rows if _plain(row.cell(self._group_column)) == _plain(group.name)}
        return exact or self._named_in[self._group_column,][group]

    def _holding(self, texts: Iterable[str], column: int | None) -> set[Row]:
        index = {} if column is None else self._by_text[column]
        return {row for text in texts for row in index.get(_key(text), ())}

    def _rows_by_person(self, rows: Sequence[Row], span: _Span) -> dict[MarkedPerson, set[Row]]:
        """By name. The surname may come first, and in anonymous marking the number comes last."""
        names = [(_name(row, span), row) for row in rows]
        rotated = ((name[n:] + name[:n], row) for name, row in names for n in range(len(name)))
        index = _index(("".join(name), row) for name, row in rotated)
        joined = {one: "".join(words(one.name)) for one in self._people}
        return {one: index[name] or index[f"{name}{one.id}"] for one, name in joined.items()}

    def _names_found(self, *columns: int) -> int:
        return sum(bool(self._named_in[columns][one]) for one in self._people)

    def _find_group_column(self, header: Row, rows: Sequence[Row]) -> int | None:
        columns = range(len(header.cells))
        found = [n for n in columns if _plain(header.cell(n)) in _GROUP_HEADINGS]
        if is_worksheet(rows) and 2 * len({row.cell(1) for row in rows}) > len(rows):
            # People's names are in its second column, so a later one with names has groups'.
            found += [n for n in columns[2:] if 2 * self._names_found(n) > len(self._people)]
        return max(found, key=self._names_found, default=None)

    def _find_column(self, texts_of: Callable[[MarkedPerson], Sequence[str]]) -> int | None:
        """The column with most people's texts beside their names, or else with most texts."""

        def score(column: int) -> tuple[int, int]:
            held = {one: self._holding(texts_of(one), column) for one in self._people}
            agreeing = sum(bool(rows & self._named[one]) for one, rows in held.items())
            return agreeing, sum(bool(held[one]) for one in held if one.ids or one.addresses)

        best = max(range(len(self._by_text)), key=score)
        return best if any(score(best)) else None

    def _has_id_of(self, person: MarkedPerson, row: Row) -> bool:
        """Whether the row has exactly their id. A number beside another name is a coincidence."""
        id = _plain(row.cell(self._id_column))
        name = set(filter(str.isalpha, words(" ".join(row.cells))))
        is_coincidence = id.isdigit() and name and name.isdisjoint(words(person.name))
        return id in map(_plain, person.ids) and not is_coincidence


def _index(texts: Iterable[tuple[str, Row]]) -> dict[str, set[Row]]:
    index = defaultdict(set)
    for text, row in texts:
        if text:
            index[text].add(row)
    return index


def _name(row: Row, span: _Span) -> list[str]:
    cells = map(row.cell, span)
    return words(" ".join(cell for cell in cells if len(cell) <= _MAX_NAME and "@" not in cell))


def _plain(text: str) -> str:
    """The text without its case, or the # that Brightspace puts before an id."""
    return text.strip().removeprefix("#").casefold()


def _key(text: str) -> str:
    """An id without a word or zeros before its number: "Participant 7" and 007 are both 7."""
    numbered = re.fullmatch(r"\D*(\d+)", _plain(text))
    return (numbered[1].lstrip("0") or "0") if numbered else _plain(text)
