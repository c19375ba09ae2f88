"""The driver: it puts a table's questions to two seats, and moves the game with their answers.

Tournaments, `arena.play`, people and the learning environments all play through it.
"""

from collections.abc import Sequence
from typing import Protocol

from arena.game.match.table import Message, Question, Table


class Seat(Protocol):
    """A bot's process, an object in this process, or a person at a terminal.

    A seat answers, and never moves the game. Whatever it raises passes through the driver.
    """

    wants_events: bool = False

    def act(self, question: Question) -> object:
        """An action, in any spelling."""

    def act_many(self, questions: Sequence[Question]) -> Sequence[object]:
        """An action for each question. They come from different games."""
        return [self.act(question) for question in questions]

    def tell(self, events: Sequence[Message]) -> None:
        """Hear how hands have ended. This is called only if it `wants_events`."""
        return

    def end_game(self) -> None:
        """No more questions or events of this game will follow."""
        return


def play(table: Table, seats: Sequence[Seat | None]) -> None:
    """Play a game to its end, or up to a turn of a seat that is None.

    The caller answers for such a seat with `table.answer`, and then calls this again.
    If a seat raises, the game stays where it was, with `table.hand.turn` at that seat.
    """
    while table.hand.legal:
        turn = table.hand.turn
        seat = seats[turn]
        if seat is None:
            return
        if seat.wants_events:
            seat.tell(table.events(turn))
        table.answer(seat.act(table.question()))
    end_game(table, seats)


def end_game(table: Table, seats: Sequence[Seat | None]) -> None:
    """Tell the seats what they have not heard yet. A forfeit ends a game by calling this."""
    for number, seat in enumerate(seats):
        if seat is None:
            continue
        if seat.wants_events:
            seat.tell(table.events(number))
        seat.end_game()


def play_together(tables: Sequence[Table], seats: Sequence[Seat]) -> None:
    """Play many games at once between stateless seats, which need no events."""
    unfinished = [table for table in tables if table.hand.legal]
    while unfinished:
        for number, seat in enumerate(seats):
            waiting = [table for table in unfinished if table.hand.turn == number]
            if not waiting:
                continue
            actions = seat.act_many([table.question() for table in waiting])
            for table, action in zip(waiting, actions, strict=True):
                table.answer(action)
            unfinished = [table for table in unfinished if table.hand.legal]
