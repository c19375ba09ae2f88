"""`luck: adjusted` and `--luck`, as a user meets them."""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from arena.tournament.luck.scores import adjusted_scores
from arena.tournament.results.store import Store
from arena.tournament.stats.adjusted import WIN
from tests.helpers import DATA, Desk, by_name
from tests.report.conftest import browser, visit  # noqa: F401

BOTS = "builtin:hoyle", "builtin:greedy", "builtin:random"
SLOW = """\
import time
from arena import Bot

class Slow(Bot):
    def play(self, view):
        until = time.process_time() + 0.003
        while time.process_time() < until:
            pass
        return super().play(view)
"""


def stored_scores(desk, folder="results/cup"):
    (file,) = (desk.path / folder).glob("*.db")
    with closing(sqlite3.connect(file)) as db:
        return [score for (score,) in db.execute("SELECT adjusted FROM games")]


def figures(standings):
    return {bot: {**row, "move_seconds": None} for bot, row in by_name(standings).items()}


def rank(desk, *flags, folder="results/cup"):
    return json.loads(desk.arena("rank", folder, "--format", "json", *flags).stdout)


@pytest.fixture(scope="module")
def adjusted(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("adjusted"))
    desk.config(*BOTS, games=100, luck="adjusted")
    desk.standings = desk.run()
    return desk


@pytest.mark.slow
def test_stored_games_get_the_figures_of_a_run_that_adjusted_as_it_played(desk, adjusted):
    desk.config(*BOTS, games=60, workers=1)
    assert "luck" not in desk.run()
    desk.config(*BOTS, games=100, workers=1)
    raw = desk.run()
    assert figures(rank(desk, "--luck", "adjusted")) == figures(adjusted.standings)
    assert set(stored_scores(desk)) == {None}
    assert figures(rank(adjusted, "--luck", "raw")) == figures(raw)

    desk.config(*BOTS, games=100, luck="adjusted")
    assert "300 stored games" in desk.arena("run", "cup.yaml").stderr
    assert "stored games" not in desk.arena("run", "cup.yaml").stderr
    assert stored_scores(desk) == stored_scores(adjusted) and desk.export() == adjusted.export()
    assert figures(rank(desk)) == figures(adjusted.standings)

    for bot, row in by_name(adjusted.standings).items():
        real = by_name(raw)[bot]
        assert (row["wins"], row["raw_win_rate"]) == (real["wins"], real["win_rate"])
        assert row["win_rate"] != real["win_rate"] and row["mu"] != real["mu"]
        (low, high), (real_low, real_high) = row["win_rate_interval"], real["win_rate_interval"]
        assert low < row["win_rate"] < high and high - low < real_high - real_low


def test_every_table_has_the_real_wins_and_says_which_figure_is_which(adjusted):
    hoyle = by_name(adjusted.standings)["hoyle"]
    real, fair = (f"{100 * hoyle[key]:.1f}" for key in ("raw_win_rate", "win_rate"))
    table = adjusted.arena("rank", "results/cup").stdout
    assert "Win % Adj %" in " ".join(table.split()) and f"{real} {fair}" in " ".join(table.split())
    assert (
        "luck of the cards" in " ".join(table.split()) and max(map(len, table.splitlines())) <= 80
    )
    (row, *_) = csv.DictReader(
        adjusted.arena("rank", "results/cup", "--format", "csv").stdout.splitlines()
    )
    assert (row["luck"], float(row["raw_win_rate"])) == ("adjusted", hoyle["raw_win_rate"])
    met = rank(adjusted, "--cross")["cross"]["hoyle"].values()
    assert sum(versus["wins"] for versus in met) == hoyle["wins"]
    assert sum(v["adjusted_win_rate"] for v in met) / 2 == pytest.approx(hoyle["win_rate"])
    assert "real win %" in adjusted.arena("rank", "results/cup", "--cross").stdout
    assert "Adj %" in adjusted.arena("rank", "results/cup", "--bot", "hoyle").stdout


def test_a_replay_gives_the_chance_at_each_step_and_the_share_of_the_cards(adjusted):
    game = adjusted.games()[0]
    with closing(Store(adjusted.path / "results/cup")) as store:
        (score,) = adjusted_scores([store.record(store.pairings(store.field)[0], 0)])
    assert score in stored_scores(adjusted)
    score /= WIN
    told = adjusted.arena("replay", "results/cup", game["id"]).stdout
    shown = re.findall(r"(?m)^ *\d+ .* (\d+)%$", told)
    assert len(shown) == sum(len(hand["actions"]) for hand in game["hands"])
    assert int(shown[-1]) == 100 * (game["winner"] == 0)
    earned = round(100 * (1 - score if game["winner"] else score)) - 50
    assert f"and the play {earned:+d}." in " ".join(told.split()).replace("−", "-")


@pytest.mark.slow
def test_the_page_has_both_win_rates_and_the_chances_but_not_in_a_players_view(adjusted, visit):  # noqa: F811
    page, best = visit(adjusted.path / "results/cup/report.html"), adjusted.standings["ranking"][0]
    headings = page.locator(".ranking th").all_inner_texts()
    row = page.locator(".ranking tbody td").all_inner_texts()
    cells = {heading: cell.partition(" ")[0] for heading, cell in zip(headings, row, strict=False)}
    assert cells["Adj %"] == f"{100 * best['win_rate']:.1f}"
    assert cells["Win %"] == f"{100 * best['raw_win_rate']:.1f}"
    page.click(".last")
    assert re.search(r"wins: (0|100)%", page.inner_text(".chance"))
    assert "the cards gave" in page.inner_text(".told")
    page.select_option(".view", "0")
    assert page.is_hidden(".chance") and "the cards gave" not in page.inner_text(".told")


def test_a_store_of_the_first_format_is_adjusted_and_left_as_it_is(desk):
    (desk.path / "old").mkdir()
    file = shutil.copy(DATA / "built-ins-1.db", desk.path / "old" / "arena.db")
    assert rank(desk, "--luck", "adjusted", folder="old")["luck"] == "adjusted"
    assert file.read_bytes() == (DATA / "built-ins-1.db").read_bytes()


@pytest.mark.parametrize("ranking", ["converged", "online"])
def test_a_bot_that_forfeits_every_game_has_exactly_nothing(desk, ranking):
    desk.write("broken.py", "from arena import Bot\nclass B(Bot):\n    def play(s, v): 1 / 0\n")
    desk.config("builtin:hoyle", "broken.py", games=40, luck="adjusted", ranking=ranking)
    assert [(row["bot"], row["win_rate"]) for row in desk.run()["ranking"]] == [
        ("hoyle", 1),
        ("broken", 0),
    ]


def test_settling_goes_by_the_adjusted_scores(desk):
    desk.config("builtin:hoyle", "builtin:greedy", games=20, luck="adjusted")
    standings = desk.run("--until-settled")
    assert standings["settled"] and standings["ranking"][0]["bot"] == "hoyle"
    assert not rank(desk, "--luck", "raw")["settled"]


@pytest.mark.slow
def test_a_duel_is_decided_sooner_and_the_same_with_any_workers(desk):
    def duel(*flags):
        bots = "builtin:hoyle", "builtin:greedy", "--seed", "1", "--move", "10"
        return desk.arena("duel", *bots, *flags)

    raw = json.loads(duel("--format", "json").stdout)
    reused = json.loads(duel("--format", "json", "--luck", "adjusted").stdout)
    flags = "--format", "json", "--luck", "adjusted", "--workers", "1", "--fresh"
    assert json.loads(duel(*flags).stdout) == reused
    assert reused["verdict"] == "better" and reused["games"] < raw["games"]
    pairs = reused["pairs"]
    assert reused["raw_win_rate"] == (pairs["won"] + pairs["split"] / 2) / sum(pairs.values())
    assert reused["win_rate"] != reused["raw_win_rate"] and "raw_win_rate" not in raw
    text = duel("--luck", "adjusted").stdout
    assert "adjusted for luck" in text and "Real wins" in text


@pytest.mark.slow
def test_a_duel_sees_it_from_the_new_bots_side_and_finds_no_difference_in_twins(desk):
    flags = "--luck", "adjusted", "--format", "json", "--move", "10", "--seed", "1"
    worse = desk.arena("duel", "builtin:greedy", "builtin:hoyle", *flags, status=3)
    assert json.loads(worse.stdout)["win_rate"] < 0.5
    twins = desk.arena("duel", "builtin:hoyle", "builtin:hoyle", *flags, status=3)
    assert json.loads(twins.stdout)["verdict"] == "no difference"


def test_a_duel_of_slow_bots_suggests_the_flag(desk):
    desk.write("slow.py", SLOW)
    duel = "duel", "slow.py", "builtin:hoyle", "--games", "2", "--move", "10", "--seed", "1"
    assert "--luck adjusted" in desk.arena(*duel, status=4).stderr
    assert "--luck" not in desk.arena(*duel, "--luck", "raw", status=4).stderr


def test_another_word_is_refused(desk):
    desk.config(*BOTS, luck="adjustd")
    assert "adjusted" in desk.arena("run", "cup.yaml", status=2).stderr
