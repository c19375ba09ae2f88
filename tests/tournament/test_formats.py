"""What each format wants, given results that are made up."""

from contextlib import closing

import pytest

from arena.game.match.pairing import Pairing, Player
from arena.players.entry import Entry
from arena.tournament.formats import Duel, Gauntlet, RoundRobin, Settling
from arena.tournament.marking import Marking
from arena.tournament.results.settings import StoredSettings, Threshold
from arena.tournament.results.store import Store
from arena.tournament.stats import sprt
from arena.tournament.stats.adjusted import WIN, AdjustedOutcomes, Margins
from arena.tournament.stats.outcomes import Pairs
from tests.helpers import outcomes

A, B, C = map(Player, "abc")
AB = Pairing(A, B)
AC = Pairing(A, C)
BC = Pairing(B, C)


def test_a_round_robin_and_a_gauntlet():
    assert RoundRobin([C, A, B], 6).wanted({}, False) == {AB: 6, AC: 6, BC: 6}
    assert Gauntlet([C, A, B], 6, ["c"]).wanted({}, False) == {AC: 6, BC: 6}


@pytest.mark.parametrize(("new", "old", "verdict"), [(A, B, "better"), (B, A, "not better")])
def test_a_duel_stops_at_the_first_pair_that_decides(new, old, verdict):
    test = sprt.Test(0, 100)
    duel = Duel(new, old, 1000, test)
    assert duel.wanted({}, False) == duel.wanted({AB: outcomes("WWW")}, False) == {AB: 1000}
    assert (duel.games, duel.verdict) == (2, "undecided")
    assert duel.wanted({AB: outcomes("W" * 200)}, False) == {}
    assert duel.verdict == verdict
    assert test.verdict(Pairs(*(max(pairs - 1, 0) for pairs in duel.pairs))) == "undecided"


def test_a_duel_without_a_test_decides_only_at_its_end():
    duel = Duel(A, B, 40, None)
    assert duel.wanted({AB: outcomes("W" * 38)}, False) == {AB: 40}
    assert duel.verdict == "undecided"
    assert duel.wanted({AB: outcomes("W" * 60)}, False) == {}
    assert (duel.games, duel.verdict) == (40, "better")


@pytest.mark.parametrize(("new", "old", "sign"), [(A, B, 1), (B, A, -1)])
def test_a_duel_goes_by_adjusted_scores_if_there_are_any(new, old, sign):
    games = AdjustedOutcomes()
    for number, score in enumerate([WIN, WIN // 2, WIN // 2, WIN // 4]):
        games.add(number, 0, score)
    duel = Duel(new, old, 4, None)
    duel.wanted({AB: games}, False)
    assert duel.pairs == Pairs(split=2)
    assert duel.evidence == Margins(2, sign * 3 * WIN // 4, 5 * WIN**2 // 16)


def test_settling_gives_more_games_only_where_a_top_place_is_in_doubt(tmp_path):
    with closing(Store(tmp_path, writing=True)) as store:
        store.rank([Entry(name, name, name, ()) for name in "abcd"], StoredSettings(seed="1"))
        schedule = RoundRobin(store.field, 100).sizes
        level = {("a", "b"), ("c", "d")}
        results = {
            pairing: outcomes("WWLL" * 25 if pairing.names in level else "WWWL" * 25)
            for pairing in schedule
        }
        notes = []
        settling = Settling(schedule, store, 1, 10_000, notes.append)
        assert settling.wanted(results, caught_up=False) is schedule
        wanted = settling.wanted(results, caught_up=True)
        assert list(wanted.values()) == [150] * 5 + [100]
        assert notes == ["Look 1: 2 bots still in doubt."]
        assert (store.settings.look, len(store.extensions(store.field))) == (2, 5)

        at_the_limit = Settling(schedule, store, 1, 600, notes.append)
        assert at_the_limit.wanted(results, caught_up=True) is schedule
        assert (store.settings.look, notes[1:]) == (
            2,
            ["Settling stops at its limit of 600 games."],
        )


def test_marking_wants_each_test_up_to_its_next_look():
    marking = Marking([A, B], [Threshold("pass", C, 0.5)])
    first = marking.wanted({}, False)
    assert first == {AC: 40, BC: 40}
    assert marking.wanted({AC: outcomes("W" * 39)}, False) is first
    results = {AC: outcomes("W" * 40), BC: outcomes("WWLL" * 10)}
    assert marking.wanted(results, False) == {BC: 60}
    assert first == {AC: 40, BC: 40}
