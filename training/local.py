"""Bundled bots played in this process, for statistics that need millions of hands."""

import runpy
from collections.abc import Sequence
from pathlib import Path
from random import Random

from arena import Bot, Hand
from arena.engine.actions import spell
from arena.engine.cards import DECK
from arena.sdk.bot import decide


def builtin(name: str) -> Bot:
    names = runpy.run_path(str(Path(__file__).parents[1] / "bots" / f"{name}.py"))
    bot: Bot = names[name.title()]()
    return bot


def shuffled(rng: Random) -> tuple[str, ...]:
    return tuple(sorted(DECK, key=lambda _: rng.random()))


def take_step(hand: Hand, bot: Bot) -> None:
    hand.apply(hand.legal[0] if len(hand.legal) == 1 else spell(decide(bot, hand.view())))


def play_out(hand: Hand, bots: Sequence[Bot]) -> Hand:
    while not hand.over:
        take_step(hand, bots[hand.turn])
    return hand
