"""Search by sampling: deal the unseen cards in ways that fit the view, solve each deal with both
hands open, and take the action that is best on average. Copy this to write a bot that searches.
"""

from collections.abc import Sequence
from statistics import fmean

from arena import Bot, Card, Rank, View, best_tricks, solve, stakes


class Sampler(Bot):
    stateless = True

    def propose(self, view: View) -> bool:
        return self.exchange_pays(view)

    def accept(self, view: View) -> bool:
        return self.exchange_pays(view)

    def discard(self, view: View) -> Sequence[str]:
        deals, options = self.deals(view), discards(view)
        return max(options, key=lambda thrown: after_exchange(view, thrown, deals))

    def play(self, view: View) -> Card:
        worth = stakes(view)
        results = [
            solve(view.hand, theirs, view.trump, view.lead, view.rules)
            for theirs, _ in self.deals(view)
        ]
        lowest_first: list[Card] = sorted(view.legal, key=lambda card: value(card, view))
        totals = dict.fromkeys(lowest_first, 0.0)
        for tricks in results:  # not `sum`, which rounds otherwise since Python 3.12
            for card in totals:
                totals[card] += worth[view.tricks[0] + tricks[card]]
        return max(totals, key=totals.__getitem__)

    def exchange_pays(self, view: View) -> bool:
        deals, risk = self.deals(view), None if view.exchanges else "me"
        as_dealt = fmean(chance(view, view.hand, theirs, risk) for theirs, _ in deals)
        return any(after_exchange(view, thrown, deals) > as_dealt for thrown in discards(view))

    def deals(self, view: View) -> list["Deal"]:
        """Guesses at the opponent's hand and the stock."""
        rng, king, unseen = view.rng, Card("K" + view.trump), view.unseen
        # Once the play has begun, the king is with them just if they declared it.
        known = [king] if view.king == "opponent" and king in unseen else []
        size = len(view.hand) - (view.lead is not None) - len(known)
        pool = [card for card in view.possible if card != king or view.phase != "play"]
        pool = pool if len(pool) >= size else list(view.possible)
        thrown = [theirs for _, theirs in view.exchanges]
        deals = []
        for _ in range(self.options.get("samples", 100)):
            cards = rng.sample(pool, len(pool))
            theirs, rest = cards[:size], cards[size:]
            for count in thrown:  # they gave up their worst cards, and drew others
                theirs, rest = redraw(view, theirs, rest, min(count, size, len(rest)))
            deals.append((known + theirs, rest))
        return deals


Deal = tuple[list[Card], list[Card]]


def value(card: Card, view: View) -> tuple[bool, Rank]:
    return card.suit == view.trump, card.rank


def redraw(view: View, hand: list[Card], stock: list[Card], count: int) -> Deal:
    return sorted(hand, key=lambda card: value(card, view))[count:] + stock[:count], stock[count:]


def discards(view: View) -> list[Sequence[Card]]:
    """My worst card, my worst two, and so on."""
    worst_first, most = (
        sorted(view.hand, key=lambda card: value(card, view)),
        min(5, stock_left(view)),
    )
    fewest = view.rules.dealer_min_discard if view.dealer else 1
    return [worst_first[:count] for count in range(min(fewest, most), most + 1)]


def stock_left(view: View) -> int:
    """The stock when my turn to draw comes."""
    return view.stock - (view.offered or 0) * (view.phase == "respond")


def after_exchange(view: View, thrown: Sequence[Card], deals: list[Deal]) -> float:
    kept, chances = [card for card in view.hand if card not in thrown], []
    for theirs, stock in deals:
        drawn, rest = stock[: len(thrown)], stock[len(thrown) :]
        weak = sum(card.suit != view.trump and card.rank < Rank.KING for card in theirs)
        theirs, _ = redraw(view, theirs, rest, min(view.offered or weak, len(rest)))
        chances.append(chance(view, kept + drawn, theirs, None))
    return fmean(chances)


def chance(
    view: View, mine: Sequence[Card], theirs: Sequence[Card], vulnerable: str | None
) -> float:
    """My chance of the game if these two hands are played out."""
    king = "K" + view.trump
    holder = "me" if king in mine else "opponent" if king in theirs else None
    if view.dealer:
        tricks = 5 - best_tricks(theirs, mine, view.trump, view.rules)
    else:
        tricks = best_tricks(mine, theirs, view.trump, view.rules)
    return stakes(view, holder, vulnerable)[tricks]
