"""Stored games under other names. Their ids, decks and tags still follow from the stored ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.game.match.deals import DealSource
from arena.game.match.pairing import Pairing, Player
from arena.game.match.records import Record
from arena.tournament.results.store import Field, Store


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
        self.names = names
        self.stored_names = {new: stored for stored, new in names.items()}

    def name(self, stored: str) -> str:
        return self.names.get(stored, stored)

    def player(self, stored: Player) -> Player:
        return stored._replace(name=self.name(stored.name))

    def pairing(self, stored: Pairing) -> Pairing:
        renamed = _RenamedPairing(*map(self.player, stored))
        renamed.stored = stored
        return renamed

    def deal_source(self, stored: DealSource) -> DealSource:
        return _RenamedDealSource(stored.seed, stored.shared, self.stored_names)

    def record(self, stored: Record) -> Record:
        if not self.names:
            return stored
        deal_source = self.deal_source(stored.deal_source)
        return replace(stored, pairing=self.pairing(stored.pairing), deal_source=deal_source)


class RenamedStore(Store):
    """A store for reading, which shows and takes the new names."""

    def __init__(self, folder: Path, renaming: Renaming) -> None:
        self._renaming = renaming
        super().__init__(folder)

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
        self.settings = replace(self.settings, left_out=left_out)

    def _by_pairing(self, query: str, field: Field) -> Iterator[tuple[Pairing, list[Any]]]:
        for pairing, rest in super()._by_pairing(query, field):
            stored = (player._replace(name=self.stored_name(player.name)) for player in pairing)
            yield self._renaming.pairing(Pairing(*stored)), rest

    def _page(
        self, pairing: Pairing, start: int, stop: int, most: int, only: str = "1"
    ) -> list[Record]:
        deal_source = self._renaming.deal_source(self.settings.deal_source)
        page = super()._page(pairing, start, stop, most, only)
        return [replace(record, deal_source=deal_source) for record in page]
