from random import Random

import pytest

from arena import Game, Rules, make_view
from arena.game.engine.rules import PRESETS


def views_and_calls(rules, seed):
    """Each real view of one random hand, with the arguments that should make it again."""
    rng = Random(seed)
    hand = Game(rules, seed=seed, score=(1, 2)).hand
    dealt = [hand.view(seat).hand for seat in (0, 1)]
    seen = [[], []]
    drawn = [[], []]
    likes_exchanging = seed % 3 == 0  # so that the stock runs out
    while not hand.over:
        seat = hand.turn
        score = (2, 1) if seat else (1, 2)
        given = {"dealer": hand.dealer == seat, "score": score, "rules": rules}
        given |= {"after": seen[seat].copy(), "drawn": drawn[seat].copy()}
        yield hand.view(), (dealt[seat], hand.turned), given
        is_asked = hand.phase in ("propose", "respond")
        action = hand.legal[-1] if likes_exchanging and is_asked else rng.choice(hand.legal)
        seen[seat].append(action)
        if hand.phase == "discard":
            seen[1 - seat].append(0 if action == "none" else len(action.split()))
        elif action != "conceal":
            seen[1 - seat].append(action)
        before = [hand.view(either).hand for either in (0, 1)]
        hand.apply(action)
        for either in 0, 1:
            drawn[either] += [card for card in hand.view(either).hand if card not in before[either]]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_position_can_be_made_from_what_the_player_saw(preset):
    stocks = set()
    for seed in range(60):
        for view, cards, given in views_and_calls(PRESETS[preset], seed):
            assert make_view(*cards, **given).fields == view.fields | {"seed": 0}, given
            stocks.add(view.stock)
    assert {0, 21} <= stocks


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"after": ["stand"], "lead": "7S"}, "leave them out"),
        ({"drawn": "7S"}, "drawn needs after"),
        ({"after": ["propose", "accept", "7C 8H", 0]}, "draws 2, so drawn needs as many"),
        ({"after": ["propose", "accept", "7C", 9], "drawn": "7S"}, "9 cards cannot be discarded"),
        ({"after": ["stand", "7D"]}, "action 2 of after, 7D: played 7D, but holds"),
        ({"after": ["propose", "stand"]}, "the opponent cannot do that there"),
        ({"after": ["propose"]}, "not the player's turn"),
        ({"after": [], "drawn": "7C"}, "7C is there twice"),
    ],
)
def test_actions_that_cannot_have_happened_are_named(given, words):
    with pytest.raises(ValueError, match=words):
        make_view("8H QH KH 7C TS", "8S", rules=Rules(), **given)
