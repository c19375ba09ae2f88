"""Hands of self-play on the real engine, turned into lessons for the two networks.

A decision of the exchange is labelled with the best estimate at that player's next one, and
the last with how the hand really ended (Q-learning). A decision of the play is labelled, card
by card, with the solver's result on the true deal. A network sees only the view, so it learns
the average over the hands that the opponent really holds after acting as they did.
"""

from dataclasses import dataclass, field
from math import exp
from random import Random

import numpy as np

from arena import Hand, Rules, View, load_bot, solve, stakes, winning_chance
from arena.game.engine.cards import names
from arena.game.engine.rules import BONUSES, PRESETS
from arena.game.expert.features import Row, encode, rows
from arena.game.expert.judge import candidates, scale
from training.local import shuffled, take_step
from training.network import Network

STRAY = 0.03  # how often the exchange tries any legal action at all
_BOOK = load_bot("builtin:hoyle")


@dataclass
class Lesson:
    """One decision to learn from: a row and a chance of the game for each of its actions."""

    rows: list[Row]
    scale: tuple[float, float]
    chances: list[float] = field(default_factory=list)

    def labels(self) -> list[float]:
        middle, reach = self.scale
        return [(chance - middle) / reach for chance in self.chances]


class PracticeHand:
    """One hand, and each seat's decision that still waits for its label."""

    def __init__(self, rng: Random, book_share: float) -> None:
        rules = _some_rules(rng)
        mine, theirs = (max(0, rng.randrange(-1, rules.target)) for _ in range(2))
        self.hand = Hand(shuffled(rng), rules, score=(mine, theirs))
        self.waiting: dict[int, Lesson] = {}
        self.book_seat = rng.randrange(2) if book_share and rng.random() < book_share else None

    def label(self, seat: int, chance: float) -> None:
        lesson = self.waiting.pop(seat, None)
        if lesson:
            lesson.chances.append(chance)

    def goes_on(self) -> bool:
        hand = self.hand
        while len(hand.legal) == 1 or (hand.legal and hand.turn == self.book_seat):
            take_step(hand, _BOOK)
        if hand.over:
            chance = winning_chance(hand.score, False, hand.rules)
            self.label(0, chance)
            self.label(1, 1 - chance)
        return not hand.over


def self_play(
    exchange: Network, play: Network, hands: int, temperature: float, book_share: float, rng: Random
) -> tuple[list[Lesson], list[Lesson]]:
    """Lessons for each network, from hands that advance together to make large batches."""
    practices = [PracticeHand(rng, book_share) for _ in range(hands)]
    exchange_lessons: list[Lesson] = []
    play_lessons: list[Lesson] = []
    while True:
        practices = [practice for practice in practices if practice.goes_on()]
        if not practices:
            return exchange_lessons, play_lessons
        exchanging = [practice for practice in practices if practice.hand.phase != "play"]
        if exchanging:
            exchange_lessons += _exchange_step(exchange, exchanging, temperature, rng)
        else:
            play_lessons += _play_step(play, practices)


def _exchange_step(
    network: Network, practices: list[PracticeHand], temperature: float, rng: Random
) -> list[Lesson]:
    lessons = []
    for practice, (view, actions, _, values) in zip(
        practices, _weigh(network, practices), strict=True
    ):
        middle, reach = scale(view)
        practice.label(practice.hand.turn, middle + reach * max(values))
        if rng.random() < STRAY:
            action = rng.choice(view.legal)
        else:
            odds = [exp((value - max(values)) / temperature) for value in values]
            action = rng.choices(actions, odds)[0]
        lessons.append(Lesson(rows(view, [action]), (middle, reach)))
        practice.waiting[practice.hand.turn] = lessons[-1]
        practice.hand.apply(action)
    return lessons


def _play_step(network: Network, practices: list[PracticeHand]) -> list[Lesson]:
    lessons = []
    for practice, (view, cards, batch, values) in zip(
        practices, _weigh(network, practices), strict=True
    ):
        hand = practice.hand
        seat = practice.hand.turn
        chances = stakes(view)
        mine = names(hand.held[seat])
        theirs = names(hand.held[1 - seat])
        tricks = solve(mine, theirs, view.trump, hand.lead, hand.rules)
        labels = [chances[hand.tricks[seat] + taken] for taken in tricks.values()]
        lessons.append(Lesson(batch, scale(view), labels))
        hand.apply(cards[values.index(max(values))])
    return lessons


def _weigh(
    network: Network, practices: list[PracticeHand]
) -> list[tuple[View, list[str], list[Row], list[float]]]:
    views = [practice.hand.view() for practice in practices]
    choices = [list(candidates(view)) for view in views]
    batches = list(map(rows, views, choices))
    inputs = encode([row for batch in batches for row in batch], views[0].phase == "play")
    values = iter(
        np.concatenate([network.predict(part) for part in np.array_split(inputs, 8)]).tolist()
    )
    return [
        (view, actions, batch, [next(values) for _ in actions])
        for view, actions, batch in zip(views, choices, batches, strict=True)
    ]


def _some_rules(rng: Random) -> Rules:
    if rng.random() < 0.92:
        return PRESETS[rng.choice(("standard", "standard", "standard", "casual", "additive"))]
    return _VARIANTS[rng.randrange(len(_VARIANTS))]


_VARIANTS = [
    Rules(target=7, bonus=bonus, must_trump=must_trump, dealer_min_discard=fewest)
    for bonus in BONUSES
    for must_trump in (True, False)
    for fewest in (0, 1)
]
