"""Many games at once between two stateless bots, with one write for each batch of requests.

A flight can only bring games on. It judges no fault: at the first sign of one it stops, and the
referee asks again singly, in a new process.
"""

from collections.abc import Mapping, Sequence

from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.talking.conversation import Conversation
from arena.hosting.talking.process import Fault
from arena.match.habits import Clock
from arena.match.pairing import side_in
from arena.match.table import Table

MOST, FEWEST = 200, 4  # games
_REQUESTS = 14  # that one bot gets in an average game to five points


class Flight:
    """`entries` and `clocks` are those of a pairing's first and second player."""

    def __init__(self, host: Host, entries: Sequence[Entry], clocks: Sequence[Clock]) -> None:
        self._host = host
        self._entries = entries
        self._clocks = clocks
        self._grounded = False

    def size(self, seconds: float) -> int:
        """How many games to fly in about this time. None until both bots have proved quick."""
        paces = [self._host.paces.get(entry.version, 0) for entry in self._entries]
        if self._grounded or not all(paces):
            return 0
        setup = self._host.setup
        # A whole batch gets the time of one move, and should need only a small part of it.
        in_time = setup.limits.move / 4 / max(paces)
        game = sum(paces) * _REQUESTS * setup.rules.target / 5
        size = int(min(MOST, in_time, (seconds + 0.2) / game))
        return size if size >= FEWEST else 0

    def note_pace(self, entry: Entry, bot: Conversation, times: Sequence[float]) -> None:
        if not bot.stateless:
            self._host.paces.pop(entry.version, None)
        elif times:
            self._host.paces[entry.version] = sum(times) / len(times)

    def ground(self) -> None:
        self._grounded = True

    def advance(self, tables: Mapping[int, Table]) -> None:
        """Bring these games, by number, as far as they go without a fault."""
        waiting: list[tuple[list[Table], list[Table]]] = [([], []), ([], [])]  # by side and seat
        for number, table in tables.items():
            if table.hand.legal:
                waiting[side_in(table.hand.turn, number)][table.hand.turn].append(table)
        before = [(clock.total, clock.moves) for clock in self._clocks]
        while any(any(seats) for seats in waiting):
            for side, seat in (0, 0), (1, 1), (0, 1), (1, 0):
                batch = waiting[side][seat].copy()
                waiting[side][seat].clear()
                if batch and not self._ask(side, seat, batch):
                    return self.ground()
                queues = {seat: waiting[side][seat], 1 - seat: waiting[1 - side][1 - seat]}
                for table in batch:
                    if (hand := table.hand).legal:
                        queues[hand.turn].append(table)
        for entry, clock, (seconds, moves) in zip(self._entries, self._clocks, before, strict=True):
            if clock.moves > moves:
                self._host.paces[entry.version] = (clock.total - seconds) / (clock.moves - moves)

    def _ask(self, side: int, seat: int, batch: list[Table]) -> bool:
        entry = self._entries[side]
        try:
            bot = self._host.player(entry, seat)
            if not bot.stateless:
                return False
            self._clocks[side].add_batch(bot.move_many(batch), len(batch))
        except Fault as fault:
            self._host.dismiss(entry, seat, fault)
            return False
        return True
