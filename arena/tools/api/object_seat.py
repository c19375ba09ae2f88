"""A `Bot` object in this process as a seat."""

from collections.abc import Callable, Sequence
from typing import Any

from arena.game.engine.hand import IllegalAction
from arena.game.engine.view import View
from arena.game.match.seat import Seat
from arena.game.match.table import Message, Question
from arena.sdk.bot import Bot, answerer, is_stateless, wants_events


class ObjectSeat(Seat):
    """A seat for a `Bot` object. It has no limits, and whatever the bot raises passes through."""

    def __init__(self, name: str, bot: Bot) -> None:
        self.wants_events = wants_events(type(bot))
        self.stateless = is_stateless(type(bot)) and not self.wants_events
        self._name = name
        self._bot = bot
        self._answer = answerer(bot)

    def act(self, question: Question) -> str:
        return self.act_many([question])[0]

    def act_many(self, questions: Sequence[Question]) -> list[str]:
        views = [View(question.request, question.hand.rules) for question in questions]
        return list(map(self._legal_action, questions, self._answer(views)))

    def tell(self, events: Sequence[Message]) -> None:
        for event in events:
            self._bot.hand_over(View(event, self._bot.rules))

    def _legal_action(self, question: Question, action: object) -> str:
        hand = question.hand
        if type(action) is str and action in hand.legal:
            return action
        try:
            return hand.check(action)
        except IllegalAction as error:
            error.add_note(f"{self._name} was asked {hand.view()}")
            raise


class FunctionBot(Bot):
    """A function from a view to an action, as a bot."""

    def __init__(self, function: Callable[[View], Any]) -> None:
        self._function = function

    def _call(self, view: View) -> Any:
        return self._function(view)

    propose = accept = discard = declare_king = play = _call
