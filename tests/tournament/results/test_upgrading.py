"""What a release stored opens whole, and a run goes on from it."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from arena import bots
from arena.players.submissions import built_in
from arena.players.submissions.intake import HandedIn, take
from arena.tournament.results import schema
from tests.helpers import DATA

BUILT_IN = [f"builtin:{name}" for name in ("expert", "greedy", "hoyle", "random", "sampler")]

# The process is killed as SQLite begins the first statement that holds these words.
KILLED = """\
import os, sys
from pathlib import Path
from arena.tournament.results import database, store

def connect(*arguments, connect=database.connect, **more):
    db = connect(*arguments, **more)
    db.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
    db.set_trace_callback(lambda statement: sys.argv[2] in statement and os.kill(os.getpid(), 9))
    return db

database.connect = connect
store.Store(Path(sys.argv[1]), writing=True)
"""


def released(desk, name):
    return desk.write("results/cup/arena.db", (DATA / f"{name}.db").read_bytes())


def format_of(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_reading_gives_all_of_format_1_and_changes_nothing(desk):
    file = released(desk, "format-1")
    assert desk.export() == (DATA / "format-1.jsonl").read_text()
    assert "hoyle" in desk.arena("rank", "results/cup").stdout
    assert "fragile" in desk.arena("games", "results/cup").stdout
    desk.arena("report", "results/cup")
    assert format_of(file) == 1 and file.read_bytes() == (DATA / "format-1.db").read_bytes()


def test_a_run_replays_nothing_and_goes_on_as_the_release_would_have(desk):
    file = released(desk, "built-ins-1")
    before = desk.export()
    desk.config(*BUILT_IN, games=2, seed="released")
    assert "games/s" not in desk.arena("run", "cup.yaml").stderr
    assert (format_of(file), desk.export()) == (schema.FORMAT, before)

    desk.config("builtin:greedy", "builtin:hoyle", "builtin:random", games=6, seed="released")
    assert "12/12 games" in desk.arena("run", "cup.yaml").stderr
    assert desk.export() == (DATA / "built-ins-1.jsonl").read_text()


@pytest.mark.slow
def test_built_in_bots_that_keep_their_versions_play_the_same_games(desk):
    released(desk, "built-ins-1")
    desk.config(*BUILT_IN, games=2, seed="released")
    desk.run("--out", "anew")
    assert desk.export("anew") == desk.export()


@pytest.mark.parametrize("words", ["CREATE TABLE games", "INTO faults", "DROP TABLE old_habits"])
def test_a_migration_that_is_killed_leaves_format_1_whole(desk, words):
    file = released(desk, "format-1")
    assert subprocess.run([sys.executable, "-c", KILLED, file.parent, words]).returncode == -9
    assert (desk.export(), format_of(file)) == ((DATA / "format-1.jsonl").read_text(), 1)
    subprocess.run([sys.executable, "-c", KILLED, file.parent, "never"], check=True)
    assert (desk.export(), format_of(file)) == ((DATA / "format-1.jsonl").read_text(), 2)


def test_new_weights_make_a_new_version(tmp_path, monkeypatch):
    def versions():
        return {file.stem: take(HandedIn.at(file)).entry.version for file in bots.FILES}

    before = versions()
    shutil.copytree(built_in.PACKAGE / "game", tmp_path / "game")
    monkeypatch.setattr(built_in, "PACKAGE", tmp_path)
    assert versions() == before
    for name, changed in ("expert", {"expert", "searcher"}), ("master", {"master"}):
        before = versions()
        with (tmp_path / "game" / name / "weights.npz").open("ab") as weights:
            weights.write(b"retrained")
        assert dict(versions().items() - before.items()).keys() == changed


def test_the_same_flags_lead_a_duel_to_the_folder_that_the_release_chose(desk):
    flags = "--games", 2, "--seed", 5, "--move", "2s"
    desk.arena("duel", "builtin:hoyle", "builtin:random", *flags, status=4)
    assert [folder.name for folder in desk.path.glob("results/*")] == ["hoyle-vs-random-38fe"]
