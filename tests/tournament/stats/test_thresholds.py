import numpy as np
import pytest

from arena.game.match.pairing import BLOCK
from arena.tournament.stats.thresholds import WinRateEstimate, next_look
from benchmarks.marks import class_games, fixed_games, wrong_marks


@pytest.mark.slow
@pytest.mark.parametrize("unsplit", [0.3, 0.4])
def test_marks_are_right_in_a_third_of_the_games(unsplit):
    rng = np.random.default_rng(1)
    assert wrong_marks(unsplit, [0.45], 10_000, rng) < 0.01
    assert class_games(unsplit, [0.45], 2000, rng) < fixed_games(unsplit, [0.45]) / 3


def test_the_wildest_pairs_end_at_the_cap_and_every_look_ends_a_block():
    pairs = next_look(0)
    while not WinRateEstimate.of(pairs // 2, pairs // 2, 0).decides([0.5]):
        assert 2 * pairs % BLOCK == 0
        pairs = next_look(pairs)
    assert 2 * pairs <= 5000
    assert not WinRateEstimate.of(pairs // 2, pairs // 2, 0).is_clear_of(0.5)


def test_play_goes_on_for_the_nearest_threshold():
    estimate = WinRateEstimate.of(won=30, lost=10, split=60)
    assert estimate.rate == 0.6
    assert estimate.decides([0.3])
    assert not estimate.decides([0.3, 0.58])
