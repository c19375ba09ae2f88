"""The expert, with a second look at each close choice of card. docs/search.md explains it."""

from arena import View, search
from arena.bots.expert import Expert


class Searcher(Expert):
    stateless = True

    def play(self, view: View) -> str:
        usual = super().play(view)
        values = search.action_values(view)
        others = [card for card in values if card != usual and values[card] > values[usual] - 0.02]
        if not others:
            return usual
        cards = [usual, *others]
        deals = self.options.get("deals", 150)
        found = search.rollouts(view, deals, actions=cards, policy="expert", weighted=True)
        gains = {card: found[card] - found[usual] for card in cards}
        # Half a margin is about one standard error, which a gain must clear.
        return max(cards, key=lambda card: gains[card].mean - gains[card].margin / 2)
