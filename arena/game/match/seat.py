"""A seat: whoever makes one side's decisions in a game."""

from collections.abc import Sequence
from typing import Protocol

from arena.game.match.table import Message, Question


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
