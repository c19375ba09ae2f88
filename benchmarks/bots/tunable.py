"""A heuristic bot with six numbers to tune. Its defaults are badly set."""

from arena import Bot, Card, View

BADLY_SET = {"stand": 1.0, "refuse": 5.5, "trump": 0.2, "keep": 10, "draw": 1, "length": -1.5}


class Tunable(Bot):
    stateless = True

    def __init__(self) -> None:
        self.settings = {**BADLY_SET, **self.options}

    def strength(self, view: View) -> float:
        trump, worth = view.trump, self.settings["trump"]
        return float(sum(((c.rank - 6) / 8) ** 2 + worth * (c.suit == trump) for c in view.hand))

    def propose(self, view: View) -> bool:
        return bool(self.strength(view) < self.settings["stand"])

    def accept(self, view: View) -> bool:
        return bool(self.strength(view) < self.settings["refuse"])

    def discard(self, view: View) -> list[Card]:
        """Plain cards below the rank `keep`."""
        trump, keep = view.trump, self.settings["keep"]
        cards = sorted(view.hand, key=lambda card: (card.suit == trump, card.rank))
        weak = sum(card.suit != trump and card.rank < keep for card in cards)
        return cards[: min(max(weak, view.legal[0] != "none"), view.stock)]

    def play(self, view: View) -> Card:
        """Leads trumps when it holds `draw` of them, and else a high card of a long suit."""
        cards: tuple[Card, ...] = view.legal
        trump = view.trump
        if view.lead:
            return min(cards, key=lambda card: (card.suit == trump, card.rank))
        suits = [card.suit for card in cards]
        if suits.count(trump) >= min(self.settings["draw"], len(cards)):
            return max(card for card in cards if card.suit == trump)
        length = self.settings["length"]
        plain = [card for card in cards if card.suit != trump]
        return max(plain, key=lambda card: card.rank / 4 + length * suits.count(card.suit))
