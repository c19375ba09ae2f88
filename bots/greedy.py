"""Makes the obvious choice each time: wants trumps, and plays its highest card."""

from arena import Bot, Card, View


class Greedy(Bot):
    stateless = True

    # Bot's own discard keeps trumps and kings, and its declare_king always takes the point.

    def propose(self, view: View) -> bool:
        return sum(card.suit == view.trump for card in view.hand) < 2

    def accept(self, view: View) -> bool:
        return self.propose(view)

    def play(self, view: View) -> Card:
        cards: tuple[Card, ...] = view.legal
        return max(cards, key=lambda card: card.rank)
