"""Rules and positions that reach every corner of a hand."""

from dataclasses import replace
from random import Random

import numpy as np

from arena import Hand, Rules
from arena.game.batch.convert import from_actions, from_hands
from arena.game.batch.playing import choose, compare
from arena.game.batch.policies import POLICIES
from arena.game.engine.cards import DECK
from arena.game.engine.rules import BONUSES, PRESETS


def some_rules(seed):
    rng = Random(seed)
    return Rules(
        target=(1, 2, 3, 7, 100, 4)[seed % 6],
        dealer_min_discard=(5, 0, 2, 1, 4, 3)[seed % 6],
        bonus=BONUSES[seed % 3],
        announce_count=seed % 2 == 1,
        **{name: rng.random() < 0.5 for name in ("must_trump", "turned_king", "bonus_stacks")},
    )


VARIANTS = [*PRESETS.values(), *map(some_rules, range(6))]


def some_action(hand, rng):
    """Any legal action, but often enough one that goes on exchanging to empty the stock."""
    eager = hand.phase in ("propose", "respond") and rng.random() < 0.7
    return hand.legal[-1] if eager else rng.choice(hand.legal)


def positions(rules, hands, seed=1):
    """Each position of so many hands, from any score, in which someone has to act."""
    rng = Random(seed)
    found = []
    for _ in range(hands):
        score = rng.randrange(rules.target), rng.randrange(rules.target)
        hand = Hand(rng.sample(DECK, 32), rules, rng.randrange(2), score)
        while not hand.over:
            found.append(hand.copy())
            hand.apply(some_action(hand, rng))
    return found


def spelled_choices(name, hands, seed=None):
    """What a policy does in each hand, as in `legal`. Without `seed` each has its own."""
    batch = from_hands(hands)
    batch.seed[:] = np.arange(len(hands)) if seed is None else seed
    actions = choose(POLICIES[name], batch, np.arange(len(hands)))
    return [
        hand.legal[from_actions(hand.legal, trump).tolist().index(action)]
        for hand, trump, action in zip(hands, batch.trump, actions, strict=True)
    ]


def play_on(hands, actions, policy, two_ended=False):
    """`compare` for hands of the engine, each with the same number of spelled actions."""
    batch = from_hands(hands)
    batch.piles = replace(batch.piles, two_ended=two_ended)
    batch.seed[:] = np.arange(len(batch))
    spelled = [list(map(hand.check, some)) for hand, some in zip(hands, actions, strict=True)]
    columns = [from_actions(column, batch.trump) for column in zip(*spelled, strict=True)]
    return compare(batch, np.array(columns).T, policy)
