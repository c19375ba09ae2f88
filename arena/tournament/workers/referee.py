"""The referee: it plays one pairing's games between bot processes, and turns faults to forfeits.

A flight is many games that two stateless bots play at once. It judges no fault.
At the first one it stops, and the referee plays the unfinished games one at a time, with a new
process. So the records are the same with flights and without.

A bot has one process for its even games and one for its odd games, so that none plays a whole pair.
"""

import logging
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from time import monotonic

from arena.game.match import driver
from arena.game.match.clock import Clock
from arena.game.match.deals import DealSource
from arena.game.match.habits import count_hands
from arena.game.match.pairing import Pairing, Player, by_seat
from arena.game.match.played import Forfeit, Played, Series
from arena.game.match.table import Table
from arena.players.entry import Entry
from arena.players.hosting.host import Host, ProcessSeat
from arena.players.hosting.process import Fault
from arena.tournament.workers.blocks import Block

_MAX_FLIGHT = 200  # games
_MIN_FLIGHT = 4
_REQUESTS_PER_GAME = 14  # that one bot gets in an average game to five points
log = logging.getLogger("arena")


class Flights:
    """The flights of one pairing. `entries` and `clocks` are its first and second player's."""

    def __init__(self, host: Host, entries: Sequence[Entry], clocks: Sequence[Clock]) -> None:
        self.allowed = True  # until the first fault
        self._host = host
        self._entries = entries
        self._clocks = clocks

    def size(self, seconds: float) -> int:
        """How many games to put into a flight of about this time.

        It is 0 until both bots have proved to be stateless and quick.
        """
        paces = [self._host.paces.get(entry.version, 0) for entry in self._entries]
        if not (self.allowed and all(paces)):
            return 0
        setup = self._host.setup
        # A whole batch gets the time of one move, and should need only a small part of it.
        within_move_limit = setup.limits.move / 4 / max(paces)
        seconds_per_game = sum(paces) * _REQUESTS_PER_GAME * setup.rules.target / 5
        size = int(min(_MAX_FLIGHT, within_move_limit, (seconds + 0.2) / seconds_per_game))
        return size if size >= _MIN_FLIGHT else 0

    def note_pace(self, seat: ProcessSeat) -> None:
        """Remember how quick a stateless bot was in its last game or flight."""
        moves = len(seat.times) + seat.batch_times.moves
        if not seat.stateless:
            self._host.paces.pop(seat.entry.version, None)
        elif moves:
            seconds = sum(seat.times) + seat.batch_times.total
            self._host.paces[seat.entry.version] = seconds / moves

    def play(self, tables: Mapping[int, Table]) -> None:
        """Play these games, given by number, as far as they go without a fault."""
        for parity in 0, 1:  # the bots change seats between even and odd games
            games = [table for number, table in tables.items() if number % 2 == parity]
            if games and self.allowed:
                self.allowed = self._play_seating(games, parity)

    def _play_seating(self, tables: Sequence[Table], parity: int) -> bool:
        """Play games that have the bots in the same seats, and say whether all were finished."""
        seats: list[ProcessSeat] = []
        try:
            for entry in by_seat(self._entries, parity):
                seats.append(ProcessSeat(self._host, entry, parity))
            if not all(seat.stateless for seat in seats):
                return False
            driver.play_together(tables, seats)
        except Fault:
            return False
        finally:
            for seat, clock in zip(seats, by_seat(self._clocks, parity), strict=False):
                clock.merge(seat.batch_times)
                self.note_pace(seat)
        return True


class Referee:
    """Plays one pairing's games, and adds them to `series` in order.

    A flight may play games ahead of their turn. Each is still judged only when its turn comes.
    """

    def __init__(
        self, host: Host, pairing: Pairing, bots: Mapping[Player, Entry], deal_source: DealSource
    ) -> None:
        self.series = Series(pairing)
        self._host = host
        self._pairing = pairing
        self._entries = [bots[player] for player in pairing]
        self._tags = [deal_source.tag(player.name) for player in pairing]
        # The two games of a pair share their deals.
        self._deals = lru_cache(maxsize=1)(partial(deal_source.deals, pairing))
        self._flights = Flights(host, self._entries, self.series.clocks)
        self._flight_tables: dict[int, Table] = {}  # by number, until they are in `series`

    def play(self, blocks: Sequence[Block], deadline: float) -> list[Block]:
        """Play at least one game, and return what is left when the time is up.

        The rest of a block that needs its other half is dropped, for a later plan to find.
        """
        self._host.in_play = [entry.name for entry in self._entries]
        games = self.series.games
        for index, block in enumerate(blocks):
            while block.numbers and not block.needs_other_half():
                number = block.numbers[0]
                if number not in self._flight_tables:
                    left = [block, *blocks[index + 1 :]]
                    seconds = deadline - monotonic()
                    if games and seconds < 0:
                        return left
                    self._play_flight(left, self._flights.size(seconds))
                table = self._flight_tables.pop(number, None)
                games.append(block.forfeit_if_skipped() or self._finish(number, table))
                block = block.after(games[-1])
            if self._flight_tables.keys() & block.numbers:
                self._stop_processes_that_saw(block)
        return []

    def _play_flight(self, blocks: Sequence[Block], size: int) -> None:
        """Play the first `size` games of these blocks at once."""
        if size:
            numbers = islice((number for block in blocks for number in block.numbers), size)
            self._flight_tables = {number: self._new_table(number) for number in numbers}
            self._flights.play(self._flight_tables)

    def _stop_processes_that_saw(self, dropped: Block) -> None:
        """A flight has begun these games, which will start anew with the same cards."""
        for entry in self._entries:
            self._host.stop(entry, dropped.numbers[0] % 2)

    def _new_table(self, number: int) -> Table:
        return Table(self._host.setup.rules, self._deals(number // 2), by_seat(self._tags, number))

    def _finish(self, number: int, table: Table | None) -> Played:
        """Play a game to its end. `table` is how far a flight has played it, if one has."""
        if table and not table.hand.legal:
            game = table.played(number)
        else:
            table = table or self._new_table(number)
            game = self._play_singly(number, table)
        if game.packed:
            count_hands(table.game.hands, by_seat(self.series.habits, number))
        if game.forfeit:
            self._flights.allowed = False
            self._log_forfeit(number, game.forfeit)
        return game

    def _play_singly(self, number: int, table: Table) -> Played:
        keep_step_logs = table.steps == 0  # a flight's steps have none, so they would be partial
        seats: list[ProcessSeat] = []
        try:
            for entry in by_seat(self._entries, number):
                seats.append(ProcessSeat(self._host, entry, number % 2))
        except Fault as fault:
            failed_seat = len(seats)
            game = table.played(number, _forfeit(failed_seat, fault))
            return game._replace(packed=b"")  # a bot that does not start is dealt no cards
        forfeit = None
        try:
            driver.play(table, seats)
        except Fault as fault:
            forfeit = _forfeit(table.hand.turn, fault)
            others = [None if n == forfeit.seat else seat for n, seat in enumerate(seats)]
            driver.end_game(table, others)
        self._keep_times_and_logs(number, seats, keep_step_logs)
        return table.played(number, forfeit)

    def _keep_times_and_logs(
        self, number: int, seats: Sequence[ProcessSeat], keep_step_logs: bool
    ) -> None:
        clocks = by_seat(self.series.clocks, number)
        for index, seat in enumerate(seats):
            clocks[index].add(seat.times)
            self._flights.note_pace(seat)
            step_logs = seat.take_step_logs()
            if step_logs and keep_step_logs:
                self.series.step_logs[number, index] = step_logs

    def _log_forfeit(self, number: int, forfeit: Forfeit) -> None:
        name = self._pairing.seated(number)[forfeit.seat].name
        game_id = self._pairing.game_id(number)
        log.warning("%s lost game %s (%s): %s", name, game_id, forfeit.kind, forfeit.detail)


def _forfeit(seat: int, fault: Fault) -> Forfeit:
    return Forfeit(seat, fault.kind, fault.detail, fault.request, fault.log)
