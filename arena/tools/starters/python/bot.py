"""An Écarté bot. Try `arena check` on it, and then `arena duel` against builtin:random.

A card has a `suit` and a `rank`, which runs 7 8 9 T A J Q K. `print` goes to the bot's log.
"""

from arena import Bot, Card, View


class MyBot(Bot):
    def propose(self, view: View) -> bool:
        """As the elder: ask to exchange cards (True), or play these (False)."""
        return len(trumps(view)) < 3

    def accept(self, view: View) -> bool:
        """As the dealer: allow the exchange (True), or refuse it (False)."""
        return len(trumps(view)) < 2

    # Bot's own discard(view) throws all but trumps and kings, and declare_king(view) says yes.

    def play(self, view: View) -> Card:
        """One of the cards in view.legal. view.lead is the card to answer, if there is one."""
        cards: tuple[Card, ...] = view.legal
        return max(cards, key=lambda card: card.rank)


def trumps(view: View) -> list[Card]:
    return [card for card in view.hand if card.suit == view.trump]
