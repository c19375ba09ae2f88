"""Python takes rules as a config spells them."""

import pytest

from arena import Game, Hand, Rules, best_tricks, make_view, solve, winning_chance
from arena.game.engine.cards import DECK

USES = [
    lambda rules: make_view("8H QH KH 7C TS", turned="8S", lead="7D", rules=rules),
    lambda rules: Game(rules, seed=1).view(),
    lambda rules: Hand(DECK, rules).view(),
    lambda rules: solve("7C TS", "8D", "S", "7D", rules),
    lambda rules: best_tricks("7D KC", "7C TS", "S", rules),
    lambda rules: winning_chance((1, 3), True, rules),
]


@pytest.mark.parametrize("use", USES)
def test_rules_may_be_a_name_or_a_mapping(use):
    assert use("casual") == use(Rules.preset("casual"))
    assert use({"preset": "casual", "target": 7}) == use(Rules.preset("casual", target=7))
    with pytest.raises(ValueError, match="'casul' is not a preset"):
        use("casul")
