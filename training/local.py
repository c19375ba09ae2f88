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


def play_out(hand: Hand, bots: Sequence[Bot]) -> Hand:
    while not hand.over:
        forced = len(hand.legal) == 1
        hand.apply(hand.legal[0] if forced else spell(decide(bots[hand.turn], hand.view())))
    return hand
