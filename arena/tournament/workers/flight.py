"""A flight: many games at once between two stateless bots, with one write for each batch.

A flight judges no fault. At the first one it stops, and the referee plays the unfinished games
one at a time, with a new process. So the records are the same with flights and without.
"""

from collections.abc import Mapping, Sequence

from arena.game.match import driver
from arena.game.match.habits import Clock
from arena.game.match.pairing import by_seat
from arena.game.match.table import Table
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.players.hosting.process import Fault
from arena.players.hosting.seat import ProcessSeat

MAX_GAMES = 200
MIN_GAMES = 4
_REQUESTS_A_GAME = 14  # that one bot gets in an average game to five points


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
        seconds_a_game = sum(paces) * _REQUESTS_A_GAME * setup.rules.target / 5
        size = int(min(MAX_GAMES, within_move_limit, (seconds + 0.2) / seconds_a_game))
        return size if size >= MIN_GAMES else 0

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
            self.allowed = self.allowed and self._play_seating(games, parity)

    def _play_seating(self, tables: Sequence[Table], parity: int) -> bool:
        """Play games that have the bots in the same seats, and say whether all were finished."""
        seats: list[ProcessSeat] = []
        try:
            for number, entry in enumerate(by_seat(self._entries, parity)):
                seats.append(ProcessSeat(self._host, entry, number))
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
