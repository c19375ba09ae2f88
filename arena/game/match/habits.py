"""Counts of a bot's habits, such as how often it stands and wins.

They are counted as games are refereed, so that a profile needs no replay.
"""

from collections import Counter
from collections.abc import Iterable

from arena.game.engine.hand import Hand

Habits = Counter[str]  # by what is counted, such as "voles" or "stood_won"


def count_hands(hands: Iterable[Hand], habits: tuple[Habits, Habits]) -> None:
    """Add a game's finished hands to the habits of each seat."""
    before = 0, 0
    for hand in hands:
        if not hand.legal:
            _count_hand(hand, before, habits)
            before = hand.score


def _count_hand(hand: Hand, before: tuple[int, int], habits: tuple[Habits, Habits]) -> None:
    dealer = habits[hand.dealer]
    elder = habits[1 - hand.dealer]
    score = hand.score
    dealer["dealer_hands"] += 1
    dealer["dealer_points"] += score[hand.dealer] - before[hand.dealer]
    elder["elder_hands"] += 1
    elder["elder_points"] += score[1 - hand.dealer] - before[1 - hand.dealer]
    if 5 in hand.tricks:
        habits[hand.tricks.index(5)]["voles"] += 1
    # A turned king may have ended the game before anyone was asked.
    if hand.exchanges or hand.ended_by is not None:
        elder["could_stand"] += 1
    if hand.exchanges or hand.ended_by == hand.dealer:
        dealer["could_refuse"] += 1
    seat = hand.vulnerable
    if seat is not None:
        choice = "refused" if seat == hand.dealer else "stood"
        habits[seat][choice] += 1
        if max(hand.tricks) >= 3:  # a king may have ended the game first
            habits[seat][f"{choice}_won" if hand.tricks[seat] >= 3 else f"{choice}_lost"] += 1
