"""The matchmaker's rounds, one decision at a time, and a task as the loop advances it."""

from random import Random
from types import SimpleNamespace

import pytest

from arena.game.match.pairing import Pairing, Player
from arena.ladder.service.matchmaking import BotEstimate, Matchmaker, opponent_for
from arena.ladder.service.sharing import weight_of
from arena.ladder.service.work import Purpose, Work, WorkKind
from tests.helpers import outcomes

PLAYERS = [Player(f"{number:02}") for number in range(40)]
A, B, C = PLAYERS[:3]
AB = Pairing(A, B)
IN_DOUBT = BotEstimate(0, 0.3, 1000, True, move_seconds=0.0005)  # two such play 42 games in 0.6 s
SURE = IN_DOUBT._replace(in_doubt=False)
NEWCOMER = BotEstimate(games=100, move_seconds=0.0005)


def in_a_row(estimate):
    return {player: estimate._replace(mu=mu) for mu, player in enumerate(PLAYERS)}


def seated(estimates):
    matchmaker = Matchmaker(Random(1))
    matchmaker.set_players(estimates)
    return matchmaker


def test_an_estimate_follows_the_ranking():
    row = SimpleNamespace(mu=20, sigma=1, games=8, rank_range=(2, 3))
    assert BotEstimate.of(row, 0.5) == BotEstimate(20, 1, 8, True, 0.5)
    row.rank_range = 2, 2
    assert not BotEstimate.of(row, None).in_doubt


def test_rounds_add_to_the_games_that_are_played_or_queued_until_one_more_than_the_workers():
    estimates = {A: IN_DOUBT, B: IN_DOUBT}
    assert seated(estimates).wanted({}, workers=1) == {AB: 2 * 42}
    assert seated(estimates).wanted({AB: outcomes("W" * 7)}, workers=2) == {AB: 8 + 3 * 42}


def test_games_that_are_queued_are_not_wished_for_again():
    estimates = {A: SURE, B: IN_DOUBT._replace(sigma=0.0707)}  # 20 games short of 0.07
    matchmaker = seated(estimates)
    assert matchmaker.wanted({}, workers=4) == {AB: 20}
    matchmaker.take_ratings(estimates, {})
    assert matchmaker.wanted({}, workers=4) == {AB: 20}


def test_a_newcomers_games_double_with_each_new_rating():
    matchmaker = seated({A: NEWCOMER, B: SURE, C: SURE})
    first = matchmaker.wanted({}, workers=1)
    assert first == {AB: 50, Pairing(A, C): 50}
    results = dict.fromkeys(first, outcomes("W" * 50))
    assert matchmaker.wanted(results, workers=1) == {}
    matchmaker.take_ratings({A: NEWCOMER._replace(games=200), PLAYERS[3]: NEWCOMER}, results)
    assert matchmaker.wanted(results, workers=1) == dict.fromkeys(first, 150)


def test_play_starts_again_when_a_rank_falls_into_doubt():
    matchmaker = seated({A: SURE, B: SURE})
    assert matchmaker.wanted({}, workers=1) == {}
    matchmaker.take_ratings({A: IN_DOUBT}, {})
    assert AB in matchmaker.wanted({}, workers=1)


def test_the_first_round_is_for_the_bots_that_are_hardest_to_tell_apart():
    estimates = in_a_row(IN_DOUBT) | {PLAYERS[30]: IN_DOUBT._replace(mu=31)}
    first, second, *_ = seated(estimates).wanted({}, workers=1)
    assert set(first) & set(second) in ({PLAYERS[30]}, {PLAYERS[31]})


def test_each_round_takes_the_next_two_who_have_waited():
    estimates = in_a_row(SURE) | {PLAYERS[39]: IN_DOUBT._replace(mu=39)}
    opponents = {pairing.first for pairing in seated(estimates).wanted({}, workers=100)}
    assert opponents >= set(PLAYERS[:4])


def test_only_a_debut_goes_ahead_of_other_newcomers():
    estimates = in_a_row(IN_DOUBT)
    matchmaker = seated(estimates)
    for name, games, goes_first in ("Ada", 16, "Ada"), ("Bo", 16, "Ada"), ("Cy", 0, "Cy"):
        estimates[Player(name)] = NEWCOMER._replace(games=games)
        matchmaker.set_players(estimates)
        matchmaker.set_players(estimates)  # which does not forget the arrival
        order = list(matchmaker.wanted({}, workers=1))
        assert goes_first in order[0].names
        assert any(name in pairing.names for pairing in order)


def test_opponents_vary_around_a_bots_own_strength():
    estimates = in_a_row(SURE)
    opponents = {opponent_for(PLAYERS[30], estimates, (), Random(seed)) for seed in range(30)}
    assert len(opponents) > 5 and opponents <= set(PLAYERS[20:])


def test_slow_and_quick_bots_divide_the_time_for_rating():
    quick, slow = (weight_of(WorkKind(Purpose.RATING, is_slow), 0.25) for is_slow in (False, True))
    assert quick == pytest.approx(3 * slow)


def test_work_ends_with_its_task():
    work = Work(Purpose.RATING, iter(["a queue"]))
    work.advance()
    assert (work.queue, work.has_ended) == ("a queue", False)
    work.advance()
    assert (work.queue, work.has_ended) == (None, True)
