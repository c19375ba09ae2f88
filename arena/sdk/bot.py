"""The class that a Python bot extends."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from arena.engine.cards import Card, Rank
from arena.engine.rules import PRESETS, Rules
from arena.engine.view import View


class Bot:
    """Override any of the methods: each has a sensible default. `print` goes to the bot's log."""

    options: Mapping[str, Any] = MappingProxyType({})  # from the config; set before __init__ runs
    rules: Rules = PRESETS["standard"]

    def propose(self, view: View) -> bool:
        """As the elder: ask to exchange cards (True), or stand (False)."""
        return sum(card.suit == view.trump for card in view.hand) < 3

    def accept(self, view: View) -> bool:
        """As the dealer: allow the exchange (True), or refuse it (False)."""
        return sum(card.suit == view.trump for card in view.hand) < 3

    def discard(self, view: View) -> str | Iterable[str]:
        """The cards to throw. The default keeps trumps and kings, as far as the rules allow."""
        fewest, most = _size(view.legal[0]), _size(view.legal[-1])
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


def decide(bot: Bot, view: View) -> object:
    """A bot's answer to a request. A forgotten `return` stays None, so that it is noticed."""
    phase = view.fields["phase"]
    if phase == "play":
        return bot.play(view)
    if phase == "discard":
        return bot.discard(view)
    method, yes, no = _QUESTIONS[phase]
    answer = getattr(bot, method)(view)
    if answer is None or isinstance(answer, str):
        return answer
    return yes if answer else no


_QUESTIONS = {
    "propose": ("propose", "propose", "stand"),
    "respond": ("accept", "accept", "refuse"),
    "king": ("declare_king", "declare", "conceal"),
}


def _worth(card: Card, view: View) -> tuple[bool, Rank]:
    return card.suit == view.trump, card.rank


def _size(discard: str) -> int:
    return 0 if discard == "none" else len(discard.split())
