"""The policies, held to the bots that they stand for."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from arena import Hand, IllegalAction, ask, load_bot, winning_chance
from arena.game.batch.policies import POLICIES
from arena.game.engine.cards import DECK
from tests.game.batch.positions import VARIANTS, play_on, positions, spelled_choices


@pytest.mark.parametrize("rules", VARIANTS)
def test_they_choose_as_the_bots_do_or_at_least_legally(rules):
    hands = positions(rules, 30)
    for name in "greedy", "hoyle", "expert":
        expected = load_bot(f"builtin:{name}").act_many([hand.view() for hand in hands])
        answers = zip(hands, expected, strict=True)
        assert spelled_choices(name, hands) == [hand.check(action) for hand, action in answers]
    for name in "random", "quick":
        assert len(spelled_choices(name, hands)) == len(hands)


def test_random_takes_each_action_as_often():
    for hand in {hand.phase: hand for hand in positions(VARIANTS[0], 4)[::-1]}.values():
        counts = Counter(spelled_choices("random", [hand] * 100 * len(hand.legal)))
        assert counts.keys() == set(hand.legal)
        assert all(60 < count < 140 for count in counts.values())


@pytest.mark.parametrize("rules", VARIANTS[1:4])
def test_playing_on_ends_as_the_expert_does_in_the_engine(rules):
    expert = load_bot("builtin:expert")

    def chance(hand, action):
        seat = hand.turn
        hand = hand.copy()
        hand.apply(action)
        while not hand.over:
            hand.apply(ask(expert, hand.view()))
        return winning_chance(hand.view(seat).score, seat != hand.dealer, rules)

    hands = Random(1).sample(positions(rules, 20), 25)
    actions = [(hand.legal[0], hand.legal[-1]) for hand in hands]
    expected = [[chance(h, a) for a in pair] for h, pair in zip(hands, actions, strict=True)]
    assert play_on(hands, actions, POLICIES["expert"]) == pytest.approx(np.array(expected))


def test_playing_on_refuses_an_illegal_action():
    with pytest.raises(IllegalAction, match="stand or propose"):
        play_on([Hand(DECK)], [["accept"]], POLICIES["quick"])
