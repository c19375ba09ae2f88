"""Single hands, played on from any position, for statistics that need millions of them."""

from collections.abc import Sequence
from random import Random

from arena import Bot, Hand, ask
from arena.game.engine.cards import DECK


def shuffled(rng: Random) -> tuple[str, ...]:
    return tuple(sorted(DECK, key=lambda _: rng.random()))


def take_step(hand: Hand, bot: Bot) -> None:
    hand.apply(hand.legal[0] if len(hand.legal) == 1 else ask(bot, hand.view()))


def play_out(hand: Hand, bots: Sequence[Bot]) -> Hand:
    while not hand.over:
        take_step(hand, bots[hand.turn])
    return hand
