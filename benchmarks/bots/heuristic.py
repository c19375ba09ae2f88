"""Bots that are put together from the rules of thumb that a class would come up with."""

from collections.abc import Callable
from typing import Any

from arena import Bot, Card, Rank, View


def trumps(view: View) -> int:
    return sum(card.suit == view.trump for card in view.hand)


def length(card: Card, view: View) -> int:
    return sum(other.suit == card.suit for other in view.hand)


def is_master(card: Card, view: View) -> bool:
    return not any(other.suit == card.suit and other.rank > card.rank for other in view.unseen)


def points(view: View) -> int:
    return sum(card.rank - Rank.SEVEN + 8 * (card.suit == view.trump) for card in view.hand)


def good_cards(view: View) -> int:
    return sum(card.suit == view.trump or card.rank >= Rank.QUEEN for card in view.hand)


def sure_cards(view: View) -> int:
    return sum(card.suit == view.trump or card.rank == Rank.KING for card in view.hand)


# Whether a hand is too weak to play.
WEAK: dict[str, Callable[[View], bool]] = {
    "two trumps": lambda view: trumps(view) < 2,
    "three trumps": lambda view: trumps(view) < 3,
    "points": lambda view: points(view) < 33,
    "good cards": lambda view: good_cards(view) < 4,
    "sure cards": lambda view: sure_cards(view) < 3,
    "once": lambda view: not view.exchanges and trumps(view) < 3,
}
# The lowest plain rank that is kept.
KEPT = {"kings": Rank.KING, "queens": Rank.QUEEN, "courts": Rank.JACK}
# The card with the highest key is led.
LEADS: dict[str, Callable[[Card, View], Any]] = {
    "highest": lambda card, view: card.rank,
    "trumps first": lambda card, view: (card.suit == view.trump, card.rank),
    "trumps last": lambda card, view: (card.suit != view.trump, card.rank),
    "longest": lambda card, view: (length(card, view), card.rank),
    "masters": lambda card, view: (is_master(card, view), -length(card, view), card.rank),
    "lowest": lambda card, view: (card.suit != view.trump, -card.rank),
}


class Heuristic(Bot):
    """Its options `propose`, `accept`, `keep` and `lead` name its rules."""

    stateless = True

    def propose(self, view: View) -> bool:
        return WEAK[self.options["propose"]](view)

    def accept(self, view: View) -> bool:
        return WEAK[self.options["accept"]](view)

    def discard(self, view: View) -> str:
        lowest = KEPT[self.options["keep"]]
        spare = {card for card in view.hand if card.suit != view.trump and card.rank < lowest}
        return str(min(view.legal, key=lambda cards: len(spare ^ set(cards.split()))))

    def play(self, view: View) -> str:
        if view.lead:
            return super().play(view)
        return str(max(view.legal, key=lambda card: LEADS[self.options["lead"]](card, view)))
