"""The class that a Python bot extends, and how such a bot is made and asked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Self, TypeVar

from arena.game.engine.actions import discard_size, spell
from arena.game.engine.cards import Card, Rank
from arena.game.engine.rules import PRESETS, Rules
from arena.game.engine.view import View

Kind = TypeVar("Kind", bound="Bot")
Answerer = Callable[[Sequence[View]], Sequence[object]]

METHODS = {  # by phase
    "propose": "propose",
    "respond": "accept",
    "discard": "discard",
    "king": "declare_king",
    "play": "play",
}
_WORDS = {
    "propose": ("propose", "stand"),
    "respond": ("accept", "refuse"),
    "king": ("declare", "conceal"),
}
_RANK_IS_A_NUMBER = (
    'A rank is a number. For its letter, write card.rank.letter, as in card.rank.letter in "KQ". '
    'To compare, write card.rank >= Rank.JACK, after "from arena import Rank".'
)


class Bot:
    """Override any of the methods: each has a sensible default. `print` goes to the bot's log."""

    options: Mapping[str, Any] = MappingProxyType({})  # from the config; set before __init__ runs
    rules: Rules = PRESETS["standard"]
    stateless = False  # each answer depends on its view alone. A subclass must say so again

    def __repr__(self) -> str:
        return f"{type(self).__name__}({f'options={dict(self.options)!r}' if self.options else ''})"

    @classmethod
    def with_options(cls, /, **options: Any) -> Self:
        """A bot that has these options, as if from a config."""
        return create(cls, options, cls.rules)

    def propose(self, view: View) -> bool:
        """As the elder: ask to exchange cards (True), or stand (False)."""
        return sum(card.suit == view.trump for card in view.hand) < 3

    def accept(self, view: View) -> bool:
        """As the dealer: allow the exchange (True), or refuse it (False)."""
        return sum(card.suit == view.trump for card in view.hand) < 3

    def discard(self, view: View) -> str | Iterable[str]:
        """The cards to throw. The default keeps trumps and kings, as far as the rules allow."""
        fewest = discard_size(view.legal[0])
        most = discard_size(view.legal[-1])
        worst_first = sorted(view.hand, key=lambda card: _worth(card, view))
        weak = sum(card.suit != view.trump and card.rank < Rank.KING for card in view.hand)
        return worst_first[: min(max(weak, fewest), most)]

    def declare_king(self, view: View) -> bool:
        """Holding the king of trumps: score it (True), or conceal it (False)."""
        return True

    def play(self, view: View) -> str:
        """One card of `view.legal`. The default leads its best card and answers with its worst."""
        choose = min if view.lead else max
        card: Card = choose(view.legal, key=lambda card: _worth(card, view))
        return card

    def hand_over(self, view: View) -> None:
        """Called after each hand, with `view.points` and `view.game_over`."""

    def act_many(self, views: Sequence[View]) -> Sequence[object]:
        """An action for each view, spelled as in `legal`. Only a stateless bot gets several."""
        return [decide(self, view) for view in views]


def create(kind: type[Kind], options: Mapping[str, Any], rules: Rules) -> Kind:
    bot = kind.__new__(kind)
    bot.options = options
    bot.rules = rules
    kind.__init__(bot)
    return bot


def ask(bot: Bot, view: View) -> str:
    """What a bot does at this view, whatever the phase, spelled as in `view.legal`."""
    if not isinstance(bot, Bot):
        raise TypeError(f"{bot!r} is not an object of a Bot: make one, or call arena.load_bot")
    return spell(answerer(bot)([view])[0])


def wants_events(kind: type[Bot]) -> bool:
    return kind.hand_over is not Bot.hand_over


def is_stateless(kind: type) -> bool:
    return vars(kind).get("stateless") is True


def answerer(bot: Bot) -> Answerer:
    """The function that gives a bot's actions for a list of views.

    That is its `act_many`, except in the phases whose methods a subclass overrides. In a class
    that has methods for phases and is not stateless, `act_many` is taken for a mere helper.
    """
    kinds = type(bot).__mro__
    defining = next(index for index, kind in enumerate(kinds) if "act_many" in vars(kind))
    below = kinds[: defining + 1]  # the class that defines it, after its subclasses
    if below[-1] is Bot or (_overridden(below[-1:]) and not any(map(is_stateless, below))):
        return partial(_explaining, partial(_answer_singly, bot))
    return partial(_explaining, partial(_answer_together, bot, _overridden(below[:-1])))


def _explaining(answer: Answerer, views: Sequence[View]) -> Sequence[object]:
    """Add the way out to Python's own error for a rank that is used as a letter."""
    try:
        return answer(views)
    except (TypeError, KeyError, AttributeError) as error:
        if any(word in str(error) for word in ("'Rank'", "not Rank", '"Rank"', "<Rank.")):
            error.add_note(_RANK_IS_A_NUMBER)
        raise


def _overridden(kinds: Sequence[type]) -> set[str]:
    return {phase for phase, name in METHODS.items() if any(name in vars(kind) for kind in kinds)}


def _answer_singly(bot: Bot, views: Sequence[View]) -> list[object]:
    return [decide(bot, view) for view in views]


def _answer_together(bot: Bot, overridden: set[str], views: Sequence[View]) -> list[object]:
    asked = [view for view in views if view.phase not in overridden]
    answered = bot.act_many(asked) if asked else []
    actions = [] if answered is None else list(answered)
    if len(actions) != len(asked):
        raise ValueError("act_many must return one action for each view")
    given = iter(actions)
    return [decide(bot, view) if view.phase in overridden else next(given) for view in views]


def decide(bot: Bot, view: View) -> object:
    """A bot's answer to a request. A forgotten `return` stays None, so that it is noticed."""
    phase = view.fields["phase"]
    if phase == "play":
        return bot.play(view)
    if phase == "discard":
        return bot.discard(view)
    answer = getattr(bot, METHODS[phase])(view)
    if answer is None or isinstance(answer, str):
        return answer
    yes, no = _WORDS[phase]
    return yes if answer else no


def _worth(card: Card, view: View) -> tuple[bool, Rank]:
    return card.suit == view.trump, card.rank
