"""How the book's standing hands fare: python -m training.book

At 0–0, the elder stands or proposes on the same deal, and the expert plays on for both sides.
"""

from collections import defaultdict
from random import Random
from statistics import fmean, stdev

from tabulate import tabulate

from arena import Hand, Rank, View, load_bot, winning_chance
from training.local import play_out, shuffled

DEALS = 60_000
PER_KIND = 3000


def kind_of(view: View, stands: bool) -> str | None:
    trumps = sum(card.suit == view.trump for card in view.hand)
    if f"K{view.trump}" in view.hand:
        return "the king of trumps, with three trumps" if trumps >= 3 else None
    if trumps >= 3:
        return "three or more trumps" if stands else "a sure point"
    name = ("no trump", "one trump", "two trumps")[trumps]
    honours = sum(card.rank >= Rank.QUEEN and card.suit != view.trump for card in view.hand)
    if stands:
        return f"{name}, on the book's list"
    return f"{name}, not listed, two kings or queens" if honours >= 2 and trumps else None


def main() -> None:
    rng = Random("book")
    hoyle = load_bot("builtin:hoyle")
    expert = load_bot("builtin:expert")
    seen: dict[tuple[str, bool], list[tuple[bool, float, bool]]] = defaultdict(list)
    for _ in range(DEALS):
        hand = Hand(shuffled(rng))
        view = hand.view()
        stands = not hoyle.propose(view)
        kind = kind_of(view, stands)
        if kind and len(seen[kind, stands]) < PER_KIND:
            ends = [hand.copy(), hand]
            for end, action in zip(ends, ("stand", "propose"), strict=True):
                end.apply(action)
                play_out(end, [expert, expert])
            stood, proposed = (1 - winning_chance(end.score, dealer=False) for end in ends)
            seen[kind, stands].append(
                (ends[0].tricks[1] >= 3, stood - proposed, not expert.propose(view))
            )

    rows = []
    for (kind, stands), deals in sorted(seen.items(), key=lambda item: (not item[0][1], item[0])):
        won, gains, agreed = zip(*deals, strict=True)
        gain = f"{100 * fmean(gains):+.1f} ± {196 * stdev(gains) / len(gains) ** 0.5:.1f}"
        advice = "stand" if stands else "propose"
        rows.append([kind, advice, len(deals), f"{fmean(won):.0%}", gain, f"{fmean(agreed):.0%}"])
    headers = (
        "hand",
        "book",
        "deals",
        "wins the tricks standing",
        "gain from standing",
        "expert stands",
    )
    print(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
