from random import Random

import pytest

from arena.game.match.pairing import Pairing, Player
from arena.ladder.service import matchmaking
from arena.ladder.service.matchmaking import BotEstimate, Matchmaker
from benchmarks.matchmaking import Simulated, always

PLAYERS = [Player(f"{number:02}") for number in range(40)]
IN_A_ROW = {player: BotEstimate(mu, 0.3, 1000, True, 0.0005) for mu, player in enumerate(PLAYERS)}


def test_a_newcomer_plays_first_and_is_placed_where_it_belongs():
    ladder = Simulated(20, 1.5, seed=1)
    ladder.run(20_000)
    before, new = ladder.games, ladder.upload("new", 8)
    ladder.run(10**5, until=lambda: ladder.estimates[new].is_firm)
    assert ladder.estimates[new].games > 0.9 * (ladder.games - before)
    assert ladder.rank("new") == 1


def test_games_go_where_the_order_is_in_doubt_and_then_stop():
    ladder = Simulated(0, 0, seed=2)
    bots = [ladder.upload(str(n), skill) for n, skill in enumerate([0, 0, 2, 4, 6, 8, 10, 12])]
    assert ladder.run(10**6)
    games = [ladder.estimates[bot].games for bot in bots]
    assert min(games[:2]) > 1.5 * max(games[2:]) and min(games) > 500
    assert [ladder.rank(str(n)) for n in range(2, 8)] == [6, 5, 4, 3, 2, 1]


def test_one_who_uploads_all_the_time_does_not_starve_the_others():
    ladder = Simulated(8, 0.3, seed=3)
    ladder.run(5000)
    before = {bot: estimate.games for bot, estimate in ladder.estimates.items()}
    met = set(ladder.results)
    among_them = sum(len(ladder.results[two]) for two in met)
    start = ladder.games
    for _ in range(60):
        always(ladder, False)
        ladder.run(100)
    assert sum(len(ladder.results[two]) for two in met) - among_them > (ladder.games - start) / 5
    assert all(ladder.estimates[bot].games > games for bot, games in before.items())


def test_a_round_has_the_neighbours_those_who_have_waited_and_a_stranger():
    longest_waiting_first = PLAYERS[::-1]
    strangers = set()
    for seed in range(200):
        bots = matchmaking.regular_round_for(
            PLAYERS[0], IN_A_ROW, longest_waiting_first, Random(seed)
        )
        assert bots[:12] == [*PLAYERS[:10], PLAYERS[39], PLAYERS[38]]
        assert len(bots) <= 13
        strangers.update(bots[12:])
    assert strangers == set(PLAYERS[10:38])


def test_the_matchmakers_rounds_reach_beyond_the_neighbours():
    matchmaker = Matchmaker(Random(1))
    estimates = {player: estimate._replace(in_doubt=False) for player, estimate in IN_A_ROW.items()}
    matchmaker.set_players(estimates | {PLAYERS[39]: IN_A_ROW[PLAYERS[39]]})
    opponents = {pairing.first for pairing in matchmaker.wanted({}, workers=1)}
    assert opponents > {*PLAYERS[30:39], *PLAYERS[:2]}


def test_only_one_version_of_an_entrant_goes_ahead_of_a_round():
    matchmaker = Matchmaker(Random(1))
    matchmaker.set_players(IN_A_ROW)
    matchmaker.wanted({}, workers=1)

    def goes_first(player):
        matchmaker.set_players(IN_A_ROW | {player: BotEstimate()})
        order = list(matchmaker.wanted({}, workers=1))
        assert any(player in pairing for pairing in order)
        return player in order[0]

    arrivals = Player("Ada", "1"), Player("Ada", "2"), Player("Bo", "1")
    assert list(map(goes_first, arrivals)) == [True, False, True]


def test_slow_bots_get_as_much_time_each_as_the_others():
    assert matchmaking.slow_part(IN_A_ROW, PLAYERS[:2]) == pytest.approx(2 / 40)
    estimates = IN_A_ROW | {
        PLAYERS[0]: BotEstimate(),
        PLAYERS[1]: BotEstimate(1, 0.3, 1000, in_doubt=False),
    }
    assert matchmaking.slow_part(estimates, PLAYERS[:2]) == pytest.approx(4 / 42)
    assert matchmaking.slow_part({}, []) == 0


def test_the_next_slow_pair_is_for_whoever_has_had_the_least_time():
    sure, ada, bo, quick = PLAYERS[:4]
    slow = BotEstimate(0, 0.4, 1000, True, move_seconds=1)
    estimates = {
        sure: slow._replace(in_doubt=False),
        ada: slow,
        bo: slow,
        quick: BotEstimate(0, 0.1, 1000),
    }

    def pairing(used, taken=()):
        return matchmaking.slow_pairing(estimates, [sure, ada, bo], used, taken, Random(1))

    assert pairing({ada.name: 10, bo.name: 20}) == (ada, quick)
    assert pairing({ada.name: 30, bo.name: 20}) == (bo, quick)
    assert pairing({ada.name: 10, bo.name: 20}, [Pairing(ada, quick)]) == (bo, quick)
    assert pairing({ada.name: 10, bo.name: 90}, [Pairing(ada, quick)]) == (sure, ada)
    assert matchmaking.slow_pairing(estimates, [sure], {}, (), Random(1)) is None
