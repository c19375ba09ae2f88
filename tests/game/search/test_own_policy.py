import numpy as np
import pytest

from arena import Bot, IllegalAction, ask, load_bot, make_view, search
from arena.game.batch.adapters import ViewPolicy
from arena.game.batch.convert import from_hands
from arena.game.batch.playing import choose
from arena.rl import action_mask, action_of, observation
from tests.game.batch.positions import VARIANTS, positions

VIEW = make_view("8H QH KH 7C TS", turned="8S", phase="respond", score=(4, 4))
WEIGHTS = np.random.default_rng(1).integers(-9, 9, (411, 43))


def network(observations, masks):
    assert (masks.sum(axis=1) > 1).all()
    logits = (observations @ WEIGHTS).astype(float)
    logits[~masks] = -np.inf
    return logits.argmax(axis=1)


class Network(Bot):
    def act_many(self, views):
        chosen = network(*(np.array(list(map(f, views))) for f in (observation, action_mask)))
        return list(map(action_of, chosen, views))


@pytest.mark.parametrize("rules", VARIANTS)
def test_a_bot_gets_the_views_that_the_referee_would_give(rules):
    hands = sorted(positions(rules, 25), key=lambda hand: (hand.phase, hand.turn == hand.dealer))
    asked = []

    def answer(views):
        asked.extend(views)
        return [view.legal[0] for view in views]

    choose(ViewPolicy(answer, "it"), from_hands(hands), np.arange(len(hands)))
    expected = [hand.view() for hand in hands if len(hand.legal) > 1]
    assert len(asked) == len(expected) and all(view in asked for view in expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_one_policy_gives_the_same_estimates_in_each_form(weighted):
    hoyle = load_bot("builtin:hoyle")
    for hand in positions(VARIANTS[0], 1)[::4]:
        view = hand.view()
        flags = {"count": 8, "weighted": weighted, "actions": view.legal[:2]}
        for one, other in ("hoyle", hoyle), (network, Network):
            assert search.rollouts(view, policy=one, **flags) == search.rollouts(
                view, policy=other, **flags
            )


def test_a_bot_stands_for_the_opponent():
    class Odd(Bot):
        def propose(self, view):
            return "7D" in view.hand

    deals = search.deals(VIEW, 100, weighted=True, policy=Odd())
    assert sum("7D" in deal.view(1).hand for deal in deals) > 75


def test_a_bot_may_draw_on_chance_and_a_king_may_end_the_game():
    random = load_bot("builtin:random")
    found = search.rollouts(VIEW, 60, policy=random)
    assert found == search.rollouts(VIEW, 60, policy=random)
    assert 0 < found[ask(random, VIEW)].mean < 1


def test_a_wrong_policy_is_named():
    class Cheat(Bot):
        def play(self, view):
            return view.turned

    with pytest.raises(IllegalAction, match="Cheat played 8S, but holds"):
        search.rollouts(VIEW, 5, policy=Cheat())
    with pytest.raises(
        IllegalAction, match=r"the policy chose .*, which was masked: in row 0, the phase"
    ):
        search.rollouts(VIEW, 5, policy=lambda observations, masks: masks.argmin(axis=1))
    with pytest.raises(ValueError, match=r"the policy: there must be \d+ actions"):
        search.rollouts(VIEW, 5, policy=lambda observations, masks: masks)
    with pytest.raises(ValueError, match=r"the policy: .* \(actions, state\)"):
        search.rollouts(VIEW, 5, policy=lambda observations, masks: (masks.argmax(axis=1), None))
    with pytest.raises(ValueError, match="must take those two arguments"):
        search.rollouts(VIEW, 5, policy=lambda view: view.legal[0])
