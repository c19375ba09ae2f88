"""The chance of winning the game from any score, between evenly matched players.

It is worked out backwards from how often hands end in each way, so it serves any rules.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product

from arena.game.engine.rules import AnyRules, Rules, as_rules, hand_points
from arena.game.engine.view import View

Endings = Mapping[tuple[str | None, str | None], Sequence[int]]

# How 10,000 hands end when `hoyle` plays itself; `python -m training.endings` prints this.
# (who has the king of trumps, who is vulnerable): hands with the dealer's vole, the dealer's
# point, the elder's point and the elder's vole.
ENDINGS: Endings = {
    ("dealer", "dealer"): (142, 364, 29, 0),
    ("dealer", "elder"): (3, 85, 143, 0),
    ("dealer", None): (163, 927, 398, 0),
    ("elder", "dealer"): (0, 159, 133, 7),
    ("elder", "elder"): (0, 0, 0, 6),
    ("elder", None): (0, 398, 1166, 338),
    ("turned", "dealer"): (44, 194, 32, 0),
    ("turned", "elder"): (1, 33, 168, 36),
    ("turned", None): (30, 341, 331, 47),
    (None, "dealer"): (182, 795, 134, 1),
    (None, "elder"): (3, 125, 658, 168),
    (None, None): (80, 1017, 993, 128),
}
# What the four counts are of: who wins the tricks, and whether by a vole.
_RESULTS = ("dealer", True), ("dealer", False), ("elder", False), ("elder", True)
_MOST_POINTS = 4  # in one hand: the king, a vole and the bonus


def winning_chance(score: tuple[int, int], dealer: bool, rules: AnyRules = "standard") -> float:
    """My chance of the game before a deal, with the score as (mine, the opponent's)."""
    rules = as_rules(rules)
    if max(score) >= rules.target:
        return float(score[0] > score[1])
    table = _dealer_chances(rules)
    return table[score[0], score[1]] if dealer else 1 - table[score[1], score[0]]


def stakes(view: View, king: str | None = None, vulnerable: str | None = None) -> tuple[float, ...]:
    """My chance of the game if I end this hand with 0, 1, ... 5 tricks.

    `king` and `vulnerable` look ahead: who will still declare the king, or become vulnerable.
    """
    mine, theirs = view.score
    score = mine + (king == "me"), theirs + (king == "opponent")
    return _stakes(view.rules, score, view.dealer, view.vulnerable or vulnerable)


@lru_cache(maxsize=1 << 14)
def _stakes(
    rules: Rules, score: tuple[int, int], dealer: bool, vulnerable: str | None
) -> tuple[float, ...]:
    chances = []
    for tricks in range(6):
        won = tricks >= 3
        winner = "me" if won else "opponent"
        points = _points(rules, tricks in (0, 5), won != dealer, winner, vulnerable)
        if max(score) >= rules.target:
            points = 0
        after = (score[0] + points, score[1]) if won else (score[0], score[1] + points)
        chances.append(winning_chance(after, not dealer, rules))
    return tuple(chances)


def _points(rules: Rules, vole: bool, elder: bool, winner: str, vulnerable: str | None) -> int:
    """All that the winner of the tricks scores. `winner` and `vulnerable` name players alike."""
    side = None
    if vulnerable:
        side = "winner" if vulnerable == winner else "loser"
    return sum(hand_points(rules, vole, elder, side))


@lru_cache(maxsize=16)
def _dealer_chances(rules: Rules) -> dict[tuple[int, int], float]:
    return dealer_chances(rules, ENDINGS)


def dealer_chances(rules: Rules, endings: Endings) -> dict[tuple[int, int], float]:
    """The dealer's chance, by (the dealer's score, the elder's)."""
    last = rules.target - 1
    outcomes = {
        needs_one: _outcomes(rules, endings, *needs_one)
        for needs_one in product((False, True), repeat=2)
    }
    # The chance of the one who has just dealt, by [their score][the elder's] after the hand.
    size = rules.target + _MOST_POINTS
    after = [[float(dealer > last)] * size for dealer in range(size)]
    table = {}
    for dealer, elder in sorted(product(range(rules.target), repeat=2), key=sum, reverse=True):
        chance = 0.0  # not `sum`, whose rounding changed in Python 3.12
        for share, dealers_points, elders_points in outcomes[dealer == last, elder == last]:
            chance += share * after[dealer + dealers_points][elder + elders_points]
        table[dealer, elder] = chance
        after[elder][dealer] = 1 - chance  # the deal passes
    return table


def _outcomes(
    rules: Rules, endings: Endings, dealer_needs_one: bool, elder_needs_one: bool
) -> list[tuple[float, int, int]]:
    """For each way that a hand ends: its share of all hands, the dealer's points, the elder's."""
    needs_one = {"dealer": dealer_needs_one, "elder": elder_needs_one}
    hands = sum(map(sum, endings.values()))
    outcomes = []
    for (king, vulnerable), counts in endings.items():
        if king == "turned":
            king = "dealer" if rules.turned_king else None
        king_wins_the_game = king is not None and needs_one[king]
        for (winner, vole), count in zip(_RESULTS, counts, strict=True):
            points = {"dealer": int(king == "dealer"), "elder": int(king == "elder")}
            if not king_wins_the_game:
                points[winner] += _points(rules, vole, winner == "elder", winner, vulnerable)
            if count:
                outcomes.append((count / hands, points["dealer"], points["elder"]))
    return outcomes
