"""The bots that the Python API takes, and how each kind is seated."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, Protocol

from arena.errors import ArenaError
from arena.game.engine.hand import IllegalAction
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.game.match.driver import Seat
from arena.game.match.table import Message, Question
from arena.players.hosting.host import ProcessSeat
from arena.players.hosting.process import Fault
from arena.sdk.bot import Bot, answerer, create, is_stateless, wants_events
from arena.tools.api.loading import Described, class_of, config_of
from arena.tools.hosts import fault_lines, scratch_host
from arena.tournament.loading import ResolvedConfig

AnyBot = Bot | type[Bot] | Callable[[View], object] | Described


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


class Contestant(Protocol):
    """A bot that is ready to play, in this process or in processes of its own."""

    name: str
    stateless: bool  # whether its seats may be asked about many games at once

    def seat(self, number: int) -> Seat:
        """Its seat for the next game. Make it and play it within `faults_as_errors`."""

    def close(self) -> None: ...


@contextmanager
def faults_as_errors() -> Iterator[None]:
    """Raise a bot's fault as an `ArenaError`, since outside a tournament nobody forfeits."""
    try:
        yield
    except Fault as fault:
        raise ArenaError(f"{fault.bot} faulted. " + "\n".join(fault_lines(fault))) from None


def contestant(bot: AnyBot, rules: Rules) -> Contestant:
    """Make a bot ready to play. Objects, classes, functions and built-ins get no process."""
    if isinstance(bot, Bot):
        if bot.rules != rules:
            bot.rules = rules
        return _InProcess(type(bot).__name__, [bot, bot])
    if isinstance(bot, type) and issubclass(bot, Bot):
        return _InProcess.of_class(bot.__name__, bot, bot.options, rules)
    if isinstance(bot, str | os.PathLike | Mapping):
        config = replace(config_of(bot), rules=rules)
        entry = config.bots[0]
        if _is_builtin(bot):
            return _InProcess.of_class(entry.name, class_of(entry), entry.options, rules)
        return _Hosted(config)
    if callable(bot) and not isinstance(bot, type):
        return _InProcess(getattr(bot, "__name__", type(bot).__name__), [FunctionBot(bot)] * 2)
    raise TypeError(
        f'{bot!r} is not a bot: give a Bot, its class, a function of a view or "builtin:NAME"'
    )


def _is_builtin(bot: Described) -> bool:
    if isinstance(bot, Mapping):
        return "builtin" in bot or _is_builtin(bot.get("path", ""))
    return os.fspath(bot).lower().startswith("builtin:")


class _InProcess:
    """A bot that is an object in this process. `bots` are by seat."""

    def __init__(self, name: str, bots: Sequence[Bot]) -> None:
        self.name = name
        self._seats = [ObjectSeat(name, bot) for bot in bots]
        self.stateless = self._seats[0].stateless

    @staticmethod
    def of_class(
        name: str, kind: type[Bot], options: Mapping[str, Any], rules: Rules
    ) -> "_InProcess":
        """Make an object for each seat, so that none plays both games of a pair."""
        return _InProcess(name, [create(kind, options, rules) for _ in range(2)])

    def seat(self, number: int) -> Seat:
        return self._seats[number]

    def close(self) -> None:
        """An object needs no ending."""


class _Hosted:
    """A bot in processes of its own, under a tournament's default limits."""

    stateless = False

    def __init__(self, config: ResolvedConfig) -> None:
        self._entry = config.bots[0]
        self.name = self._entry.name
        self._closing = ExitStack()
        self._host = self._closing.enter_context(scratch_host(config))

    def seat(self, number: int) -> Seat:
        return ProcessSeat(self._host, self._entry, number)

    def close(self) -> None:
        self._closing.close()
