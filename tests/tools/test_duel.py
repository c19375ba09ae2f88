import json
import re

import pytest


def duel(desk, *arguments, status=0):
    return json.loads(
        desk.arena("duel", *arguments, "--seed", 1, "--format", "json", status=status).stdout
    )


@pytest.mark.slow
def test_the_verdict_does_not_depend_on_the_workers(desk):
    bots = "builtin:hoyle", "builtin:greedy"
    one, three = (duel(desk, *bots, "--workers", n, "--out", f"by-{n}") for n in (1, 3))
    assert one == three
    assert one["test"]["llr"] >= 2.94 and one["unpaired_games"] > one["games"]
    games = desk.games("by-1")[: one["games"]]
    assert one["win_rate"] == sum(game["bots"][game["winner"]] == "hoyle" for game in games) / len(
        games
    )


@pytest.mark.slow
def test_each_outcome_has_its_own_status(desk):
    assert duel(desk, "builtin:random", "builtin:hoyle", status=3)["elo"] < -100
    assert duel(desk, "builtin:hoyle", "builtin:greedy", "--max-games", 10, status=4)["games"] == 10
    assert duel(desk, "builtin:hoyle", "builtin:random", "--games", 300)["games"] == 300
    same = desk.arena("duel", "builtin:random", "builtin:random", "--move", "5s", status=3)
    assert "no difference" in same.stdout and "103 split" in same.stdout
    assert same.stderr.count("arena diff builtin:random builtin:random --move 5s\n") == 1
    desk.arena("duel", "builtin:random", "builtin:hoyle", "--elo1", 0, status=2)


def test_a_duel_of_fixed_length_shows_its_score_and_no_savings(desk):
    told = desk.arena("duel", "builtin:hoyle", "builtin:random", "--games", 40, "--seed", 1)
    assert re.search(r"40/40 games, .* games/s, \d+\.\d% \(\d+\.\d–[\d.]+\)\n", told.stderr)
    assert "would have needed" not in told.stdout and "arena diff" not in told.stderr
    told = desk.arena("duel", "builtin:hoyle", "builtin:random", "--seed", 1)
    assert "Unpaired deals would have needed" in told.stdout
