"""A bot whose options make many close versions of it. benchmarks/advice.py has it on arrays too."""

from arena import Bot, Card, Rank, View


class Versioned(Bot):
    stateless = True

    def propose(self, view: View) -> bool:
        return strength(view) < int(self.options["stand"])

    def accept(self, view: View) -> bool:
        return strength(view) < int(self.options["refuse"])

    def declare_king(self, view: View) -> bool:
        return strength(view) < int(self.options["conceal"])

    def play(self, view: View) -> Card:
        """It leads high and answers low, but the other way round in one trick of each."""
        trick = 6 - len(view.hand)
        if view.lead:
            choose = max if trick == self.options["answer_high"] else min
        else:
            choose = min if trick == self.options["lead_low"] else max
        card: Card = choose(view.legal, key=lambda card: card.rank)
        return card


def strength(view: View) -> int:
    return sum(card.rank - Rank.SEVEN + 8 * (card.suit == view.trump) for card in view.hand)
