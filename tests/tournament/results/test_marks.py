import pytest

from arena.game.match.pairing import Pairing, Player
from arena.tournament.results.marks import assess
from arena.tournament.results.settings import Threshold
from arena.tournament.stats.outcomes import Outcomes
from tests.helpers import outcomes

WEAK, STRONG = Player("yardstick/weak"), Player("yardstick/strong")
THRESHOLDS = Threshold("C", WEAK, 0.3), Threshold("B", WEAK, 0.75), Threshold("A", STRONG, 0.5)


def assessed(against_weak, against_strong, bot=Player("ada"), forfeits=()):  # noqa: B008
    results = {}
    for yardstick, letters in (WEAK, against_weak), (STRONG, against_strong):
        seen_by_first = letters if bot < yardstick else letters.translate(str.maketrans("WL", "LW"))
        results[Pairing.of(bot, yardstick)] = outcomes(seen_by_first * 2000)
    return assess(bot, THRESHOLDS, results, lambda _: forfeits)


@pytest.mark.parametrize("name", ["ada", "zoe"])
def test_the_next_mark_and_how_far_off_it_is(name):
    assessment = assessed("WL", "L", Player(name))
    assert (assessment.mark, assessment.close) == ("C", False)
    assert (
        assessment.next.mark,
        assessment.next.wins - assessment.of(assessment.next).win_rate,
    ) == ("B", 0.25)
    assert assessment.measurements[STRONG].games == 40  # the games after a decision do not count


def test_the_last_that_is_reached_counts_whatever_came_before():
    assessment = assessed("WWWL", "W")
    assert assessment.of(THRESHOLDS[1]).is_close_to(THRESHOLDS[1])
    assert (assessment.mark, assessment.close, assessment.next) == ("A", False, None)


def test_a_mark_is_close_on_either_side_of_a_threshold():
    just_enough = assessed("WWWL", "L")
    assert (just_enough.mark, just_enough.close) == ("B", True)
    just_short = assessed("WWWL" * 49 + "WLWL", "L")
    assert (just_short.mark, just_short.close) == ("C", True)


@pytest.mark.parametrize("name", ["ada", "zoe"])
def test_a_mark_is_withheld_only_if_it_would_rest_on_the_yardsticks_forfeits(name):
    def mark(letters, forfeits):
        assessment = assessed(letters, "L", Player(name), forfeits)
        return assessment.mark, assessment.is_withheld

    assert mark("WWWL", forfeits=[0]) == (None, True)
    assert mark("WWWL", forfeits=[3]) == ("B", False)  # that one is its own
    assert mark("W", forfeits=[0]) == ("B", False)


def test_games_count_only_once_all_before_them_are_there():
    bot = Player("ada")
    with_a_gap = Outcomes((number, number % 2) for number in range(400) if number != 39)
    results = {Pairing.of(bot, WEAK): with_a_gap, Pairing.of(bot, STRONG): outcomes("W" * 40)}
    assessment = assess(bot, THRESHOLDS, results, lambda _: ())
    assert (assessment.finished, assessment.mark, assessment.next) == (False, None, None)
    assert assessment.measurements[WEAK].games_wanted == 40
