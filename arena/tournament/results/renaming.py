"""Stored games under other names. Their ids, decks and tags still follow from the stored ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.game.match.deals import DealSource
from arena.game.match.pairing import Pairing, Player
from arena.game.match.records import Record
from arena.tournament.results.settings import MarkScheme
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import Field, Store


class _RenamedPlayer(Player):
    """It sorts as the stored one does, so that no seat, tie or rating depends on a new name."""

    stored: Player

    def __lt__(self, other: tuple[Any, ...]) -> bool:
        return tuple(self.stored) < tuple(getattr(other, "stored", other))

    def __gt__(self, other: tuple[Any, ...]) -> bool:
        return tuple(self.stored) > tuple(getattr(other, "stored", other))


class _RenamedPairing(Pairing):
    stored: Pairing

    @property
    def key(self) -> tuple[str, ...]:
        return self.stored.key


@dataclass(frozen=True)
class _RenamedDealSource(DealSource):
    stored_names: Mapping[str, str] = field(default_factory=dict, compare=False)

    def tag(self, name: str) -> str:
        return super().tag(self.stored_names.get(name, name))


class Renaming:
    """New names for stored bots, and their players, pairings and records under those."""

    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` has the new name for a stored one. No two bots may end with the same."""
        # The store may also have a bot that nobody is any more, under a name that another now has.
        self.names = {new: f"{new} (earlier)" for new in names.values()} | dict(names)
        self.stored_names = {new: stored for stored, new in self.names.items()}

    def name(self, stored: str) -> str:
        return self.names.get(stored, stored)

    def player(self, stored: Player) -> Player:
        renamed = _RenamedPlayer(self.name(stored.name), stored.version, stored.edition)
        renamed.stored = stored
        return renamed

    def pairing(self, stored: Pairing) -> Pairing:
        renamed = _RenamedPairing(*map(self.player, stored))
        renamed.stored = stored
        return renamed

    def restored(self, pairing: Pairing) -> Pairing:
        """The stored pairing of two renamed players."""
        names = (self.stored_names.get(name, name) for name in pairing.names)
        return Pairing(*(Player(name, *two[1:]) for name, two in zip(names, pairing, strict=True)))

    def marks(self, stored: MarkScheme) -> MarkScheme:
        people = []
        for person in stored.people:
            player = self.player(person.player) if person.player else None
            people.append(replace(person, entrant=self.name(person.entrant), player=player))
        return replace(stored, people=tuple(people))

    def standings(self, stored: Standings) -> Standings:
        ranking = (replace(row, bot=self.name(row.bot)) for row in stored.ranking)
        left_out = (replace(out, bot=self.name(out.bot)) for out in stored.left_out)
        return replace(stored, ranking=tuple(ranking), left_out=tuple(left_out))

    def deal_source(self, stored: DealSource) -> DealSource:
        return _RenamedDealSource(stored.seed, stored.shared, self.stored_names)

    def record(self, stored: Record) -> Record:
        if not self.names:
            return stored
        deal_source = self.deal_source(stored.deal_source)
        return replace(stored, pairing=self.pairing(stored.pairing), deal_source=deal_source)


class RenamedStore(Store):
    """A store for reading, which shows and takes the new names."""

    def __init__(self, folder: Path, renaming: Renaming, audited: bool = False) -> None:
        self._renaming = renaming
        super().__init__(folder, audited=audited)

    def stored_name(self, name: str) -> str:
        return self._renaming.stored_names.get(name, name)

    def reload(self) -> None:
        super().reload()
        renaming = self._renaming
        stored = [(player, self._ids[player], entry) for player, entry in self.entries.items()]
        for known in self._ids, self._by_name, self.entries:
            known.clear()
        for player, number, entry in stored:
            renamed = renaming.player(player)
            self._remember(renamed, number, replace(entry, name=renamed.name))
        self.field = tuple(sorted(map(renaming.player, self.field)))
        left_out = {renaming.name(bot): why for bot, why in self.settings.left_out.items()}
        marks = renaming.marks(self.settings.marks)
        challengers = tuple(map(renaming.name, self.settings.challengers))
        self.settings = replace(
            self.settings, left_out=left_out, marks=marks, challengers=challengers
        )

    def _by_pairing(self, query: str, field: Field) -> Iterator[tuple[Pairing, list[Any]]]:
        for pairing, rest in super()._by_pairing(query, field):
            yield self._renaming.pairing(self._renaming.restored(pairing)), rest

    def _page(
        self, pairing: Pairing, start: int, stop: int, most: int, only: str = "1"
    ) -> list[Record]:
        deal_source = self._renaming.deal_source(self.settings.deal_source)
        if type(pairing) is Pairing:  # any other has the stored key already, and keeps its ids
            pairing = self._renaming.pairing(self._renaming.restored(pairing))
        page = super()._page(pairing, start, stop, most, only)
        return [replace(record, deal_source=deal_source) for record in page]
