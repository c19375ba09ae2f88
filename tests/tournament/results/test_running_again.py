import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.tournament.results.folder import claimed
from tests.helpers import BOLD, PLAIN, by_name, wait_for

BOTS = "builtin:hoyle", "builtin:random"


def played(desk):
    """How many games this run plays."""
    lines = desk.arena("run", "cup.yaml").stderr.splitlines()
    return next((int(line.split("/")[0]) for line in reversed(lines) if "games/s" in line), 0)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_what_is_missing_is_played(desk):
    desk.write("bold.py", BOLD)
    desk.config(*BOTS, games=6, seed=None)
    assert (played(desk), played(desk)) == (6, 0)
    before = desk.export()
    desk.config(*BOTS, "bold.py", games=30, seed=None)
    assert played(desk) == 84
    assert set(before.splitlines()) < set(desk.export().splitlines())
    query = "SELECT value FROM settings WHERE key = 'seed'"
    seed = (
        sqlite3.connect(desk.path / "results/cup/arena.db").execute(query).fetchone()[0].strip('"')
    )
    assert len(seed) == 32
    desk.config(*BOTS, "bold.py", games=30, seed=seed)
    desk.run("--out", "at-once")
    assert desk.export("at-once") == desk.export()


@pytest.mark.slow
def test_a_changed_or_removed_bots_games_leave_the_ranking_but_stay_stored(desk):
    desk.write("mine.py", BOLD)
    desk.config(*BOTS, "mine.py")
    assert played(desk) == 12
    first = desk.export()
    desk.write("mine.py", PLAIN)
    assert (played(desk), len(desk.games())) == (8, 12)
    desk.config(*BOTS, {"path": "mine.py", "options": {"depth": 2}})
    assert played(desk) == 8
    desk.config(*BOTS)
    assert set(by_name(desk.run())) == {"hoyle", "random"} and len(desk.games()) == 4
    desk.write("mine.py", BOLD)
    desk.config(*BOTS, "mine.py")
    assert (played(desk), desk.export()) == (0, first)


def test_changed_settings_are_refused_and_fresh_deletes_nothing(desk):
    desk.config(*BOTS)
    desk.run()
    first = desk.export()
    desk.config(*BOTS, seed=2, rules={"target": 7}, limits={"move": 2})
    refusal = desk.arena("run", "cup.yaml", status=2).stderr
    for words in "rules.target was 5 and is now 7", "limits.move was 10.0 and is now 2.0", "seed":
        assert words in refusal
    desk.run("--fresh")
    desk.run("--fresh")
    assert desk.export("results/cup.old-1") == first != desk.export("results/cup.old-2")


@pytest.mark.parametrize("kind", ["newer", "other files", "other database", "no database"])
def test_what_is_not_ours_is_refused_untouched(desk, kind):
    desk.config(*BOTS)
    folder = desk.path / "results/cup"
    if kind == "newer":
        desk.run()
    desk.write(f"results/cup/{'arena.db' if kind == 'no database' else 'thesis.tex'}", "mine " * 99)
    if kind in ("newer", "other database"):
        sqlite3.connect(folder / "arena.db").execute("PRAGMA user_version = 3").connection.close()
    before = snapshot(desk.path)
    for flags in [], ["--fresh"]:
        assert "left as it is" in desk.arena("run", "cup.yaml", *flags, status=2).stderr
    desk.arena("rank", folder, status=2)
    assert snapshot(desk.path) == before


def test_a_second_run_is_refused_but_rank_works_and_an_edit_changes_nothing(desk):
    slow = desk.misbehaving("slow", seconds=0.01)
    desk.config("builtin:hoyle", slow, games=1000)
    running = desk.start("run", "cup.yaml")
    wait_for(lambda: desk.running("misbehave.py"))
    desk.write("misbehave.py", "raise SystemExit")
    for flags in [], ["--fresh"]:
        assert "another run is using" in desk.arena("run", "cup.yaml", *flags, status=1).stderr
    wait_for(lambda: "No games" not in desk.arena("rank", "results/cup").stdout)
    assert running.poll() is None
    assert not any(game["forfeit"] for game in desk.games())


def test_a_run_that_fails_leaves_the_ranking_as_it_was(desk):
    desk.config(*BOTS)
    desk.run()
    before = desk.export(), desk.arena("rank", "results/cup").stdout
    desk.write("bad.py", "raise SystemExit")
    flags = "--out", "results/cup", "--move", "10s"
    failed = desk.arena("duel", "bad.py", "builtin:hoyle", *flags, status=1)
    assert "fewer than two bots" in failed.stderr
    assert (desk.export(), desk.arena("rank", "results/cup").stdout) == before


def test_an_empty_seed_is_no_seed(desk):
    desk.config(*BOTS, seed="")
    assert (played(desk), played(desk)) == (4, 0)


def test_two_threads_cannot_both_claim_a_folder(tmp_path):
    def claim():
        with claimed(tmp_path):
            pass

    with ThreadPoolExecutor() as thread:
        with claimed(tmp_path):
            assert "another run is using" in str(thread.submit(claim).exception())
        assert thread.submit(claim).exception() is None
