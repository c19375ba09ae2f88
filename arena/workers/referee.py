"""The games of one pairing, between bot processes."""

import logging
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from time import monotonic

from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.talking.conversation import Conversation
from arena.hosting.talking.process import Fault
from arena.match.deals import DealSource
from arena.match.habits import count_hands
from arena.match.pairing import Block, Pairing, Player, side_in
from arena.match.played import Forfeit, Played, Series, skipped, streaks_after
from arena.match.table import Table
from arena.workers.flight import Flight

log = logging.getLogger("arena")


class Referee:
    """Games end one at a time and in order, even if a flight has brought them on before.

    So faults and skips are the same with and without games in flight.
    """

    def __init__(
        self, host: Host, pairing: Pairing, bots: Mapping[Player, Entry], deal_source: DealSource
    ) -> None:
        self.series = Series(pairing)
        self._host = host
        self._pairing = pairing
        self._entries = bots[pairing.first], bots[pairing.second]
        self._tags = deal_source.tag(pairing.first.name), deal_source.tag(pairing.second.name)
        self._deals = lru_cache(maxsize=1)(
            partial(deal_source.deals, pairing)
        )  # a pair shares them
        self._flight = Flight(host, self._entries, self.series.clocks)
        self._flown: dict[int, Table] = {}

    def play(self, blocks: Sequence[Block], deadline: float) -> list[Block]:
        """Play at least one game, and return what is left when the time is up."""
        numbers = [number for block in blocks for number in range(block.start, block.stop)]
        games = self.series.games
        for index, (_, start, stop, streaks) in enumerate(blocks):
            for number in range(start, stop):
                if not self._flown:
                    seconds = deadline - monotonic()
                    if games and seconds < 0:
                        return [Block(self._pairing, number, stop, streaks), *blocks[index + 1 :]]
                    if size := self._flight.size(seconds):
                        ahead = numbers[len(games) : len(games) + size]
                        self._flown = {number: self._table(number) for number in ahead}
                        self._flight.advance(self._flown)
                table = self._flown.pop(number, None)
                games.append(skipped(number, streaks) or self._finish(number, table))
                streaks = streaks_after(streaks, games[-1])
        return []

    def _table(self, number: int) -> Table:
        tags = self._tags[::-1] if number % 2 else self._tags
        return Table(self._host.setup.rules, self._deals(number // 2), tags)

    def _finish(self, number: int, table: Table | None) -> Played:
        if table and not table.hand.legal:
            game = table.played(number)
        else:
            table = table or self._table(number)
            game = self._play_singly(number, table)
        if game.packed:
            habits = self.series.habits
            count_hands(table.game.hands, habits[::-1] if number % 2 else habits)
        if lost := game.forfeit:
            name, game_id = (
                self._pairing.seated(number)[lost.seat].name,
                self._pairing.game_id(number),
            )
            log.warning("%s lost game %s (%s): %s", name, game_id, lost.kind, lost.detail)
        return game

    def _play_singly(self, number: int, table: Table) -> Played:
        entries = self._entries[::-1] if number % 2 else self._entries
        bots: list[Conversation] = []
        times: tuple[list[float], list[float]] = [], []
        seat, forfeit, flown = 0, None, table.steps
        try:
            for seat, entry in enumerate(entries):
                bots.append(self._host.player(entry, seat))
                bots[seat].new_game()
            while table.hand.legal:
                seat = table.hand.turn
                try:
                    times[seat].append(bots[seat].move(table))
                except Fault as fault:
                    if not bots[seat].may_blame_an_earlier_game:
                        raise
                    self._host.dismiss(entries[seat], seat, fault)
                    bots[seat] = self._host.player(entries[seat], seat)
        except Fault as fault:
            self._host.dismiss(entries[seat], seat, fault)
            forfeit = Forfeit(seat, fault.kind, fault.detail, fault.request, fault.log)
        for place, bot in enumerate(bots):
            self.series.clocks[side_in(place, number)].add(times[place])
            self._flight.note_pace(entries[place], bot, times[place])
            if (printed := bot.take_printed()) and not flown:
                self.series.printed[number, place] = printed
            if not forfeit or place != forfeit.seat:
                bot.end_game(table, place)
        if forfeit:
            self._flight.ground()
        game = table.played(number, forfeit)
        return game if len(bots) == 2 else game._replace(packed=b"")  # nothing was dealt
