import pytest

from arena.game.match.pairing import Pairing, Player, side_in
from arena.game.match.played import FaultKind, Forfeit, Played, Series
from arena.ladder.service.rating import Benching, deserves_benching

ADA = Player("Ada")


def series(*details):
    """A game for each: "" is sound, and Ada forfeits any other."""
    games = []
    for number, detail in enumerate(details):
        kind = FaultKind.SKIPPED if detail == "skipped" else FaultKind.CRASH
        forfeit = Forfeit(side_in(0, number), kind, detail) if detail else None
        games.append(Played(number, 0, b"", forfeit))
    return [Series(Pairing(ADA, Player("Bo")), games)]


@pytest.mark.parametrize(
    ("faults", "games", "benched"),
    [(9, 9, False), (10, 10, True), (10, 99, True), (10, 100, False), (29, 290, False)],
)
def test_it_takes_ten_faults_and_more_than_a_tenth(faults, games, benched):
    assert deserves_benching(faults, games) == benched


def test_a_bot_that_faults_in_a_tenth_of_its_games_plays_on():
    assert not list(Benching().offenders(series(*([""] * 9 + ["oops"]) * 100)))


def test_a_good_past_does_not_shield_a_bot():
    ((player, words),) = Benching().offenders(series(*[""] * 3000, *["oops"] * 19))
    assert player == ADA
    assert words == "It forfeited 10 of its last 10 games.\n10 games (crash): oops"


def test_different_crashes_are_counted_apart():
    details = ["", *["KeyError"] * 2, *["ValueError"] * 4, "third", "fourth", "skipped", "skipped"]
    ((_, words),) = Benching().offenders(series(*details))
    assert words.splitlines() == [
        "It forfeited 10 of its last 11 games.",
        "4 games (crash): ValueError",
        "2 games (crash): KeyError",
        "1 game (crash): third",
        "And 1 other cause.",
    ]


def test_the_skipped_games_that_follow_do_not_replace_the_cause():
    ((_, words),) = Benching().offenders(series(*["oops"] * 3, *["skipped"] * 37))
    assert words.endswith("3 games (crash): oops")
