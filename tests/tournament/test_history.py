"""Old games stay in reach, and a folder's current games can be played again."""

import json
import sqlite3
from contextlib import closing

import pytest

from arena.tournament.loading import load_config
from tests.helpers import BOLD, DATA, PLAIN, Desk

OPTIONS = {"word": "1e3", "yes": "oN", "odd": "é\xa0😀", "rate": 1e-07, "deep": [{"a": None}]}
MARKS = [{"mark": "1.0", "against": "rival.py", "wins": "1%"}]


def listed(desk, *flags, folder="results/cup"):
    return json.loads(desk.arena("games", folder, "--format", "json", *flags).stdout)


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A folder in which a bot and the yardstick were edited, and whose pairings differ in size."""
    desk = Desk(tmp_path_factory.mktemp("edited"))
    desk.write("bold.py", BOLD)
    desk.write("rival.py", PLAIN)
    plain = {"name": "Zoë: 1", "path": "in/plain.py", "env": {"A": "007"}}
    desk.write("in/plain.py", PLAIN)
    desk.config("bold.py", "builtin:greedy", plain, games=6, marks=MARKS, seed=None)
    desk.run()
    desk.first = listed(desk, "--bot", "bold")
    desk.first_replay = desk.arena("replay", "results/cup", desk.first[0]["id"]).stdout
    desk.write("bold.py", BOLD.replace("max", "min"))
    desk.write("rival.py", PLAIN + "# edited")
    desk.config("bold.py", "builtin:greedy", plain, games=2, marks=MARKS, seed=None)
    desk.run()
    return desk


@pytest.mark.slow
def test_an_earlier_versions_ids_keep_working(edited):
    old = edited.first[0]["id"]
    assert edited.arena("replay", "results/cup", old).stdout == edited.first_replay
    assert old not in edited.arena("games", "results/cup").stdout
    table = edited.arena("games", "results/cup", "--all-versions", "--bot", "bold").stdout
    assert table.count("bold (v1)") == 12 and len(table.splitlines()) == 1 + 12 + 4
    everything = listed(edited, "--all-versions")
    assert all(game in everything for game in edited.first + listed(edited))


def test_debug_asks_the_version_that_played_or_todays(edited):
    flags = "--all-versions", "--decisions", "--bot", "bold"
    rows = map(json.loads, edited.arena("export", "results/cup", *flags).stdout.splitlines())
    old = {game["id"] for game in edited.first}
    row = next(
        row
        for row in rows
        if row["game"] in old and row["phase"] == "play" and len({c[0] for c in row["legal"]}) > 1
    )
    command = "debug", "results/cup", row["game"], "--step", row["step"]
    then = edited.arena(*command)
    assert f"Now:         {row['action']}" in then.stdout and "add --bot PATH" in then.stderr
    assert f"Now:         {row['action']}" not in edited.arena(*command, "--bot", "bold.py").stdout


def test_the_games_behind_a_mark_agree_with_its_row(edited):
    rows = json.loads(edited.arena("marks", "results/cup", "--format", "json").stdout)
    for row in rows:
        (evidence,) = row["evidence"]
        own = "--marks", "--bot", row["entrant"]
        assert len(listed(edited, *own)) == evidence["games"] > 0
        assert len(listed(edited, *own, "--result", "won")) == evidence["wins"]
    games = listed(edited, "--marks", "--opponent", "rival")
    assert "yardstick/rival" in edited.arena("replay", "results/cup", games[-1]["id"]).stdout
    edited.write("marks.jsonl", edited.arena("export", "results/cup", "--marks").stdout)
    assert f"{len(games)} records checked: all" in edited.arena("verify", "marks.jsonl").stdout
    assert not any("yardstick/rival" in game["bots"] for game in listed(edited, "--all-versions"))


def test_the_exported_config_repeats_the_games_though_a_bot_has_changed_since(edited):
    edited.write("in/plain.py", BOLD)
    config = edited.arena("export", "results/cup", "--config").stdout
    edited.write("in/plain.py", PLAIN)
    assert "path: bold.py" in config and "path: results/cup/bots/" in config
    edited.write("again.yaml", config)
    assert "new decks" not in edited.arena("run", "again.yaml", "--workers", "inline").stderr
    assert edited.export("results/again") == edited.export()
    marks = [edited.arena("export", f"results/{n}", "--marks").stdout for n in ("cup", "again")]
    assert marks[0] == marks[1]


def test_the_exported_config_keeps_options_and_keeps_strangers_in_the_sandbox(desk):
    desk.write("in/plain.py", PLAIN)
    desk.write("own.py", PLAIN)
    desk.config("in/*", {"path": "own.py", "options": OPTIONS}, games=2, sandbox="auto")
    desk.write("cup.yaml", (desk.path / "cup.yaml").read_text().replace("\xa0", r"\_"))
    desk.run()
    desk.write("own.py", PLAIN + "# edited")
    assert "arena export results/cup --config" in desk.arena("run", "cup.yaml").stderr
    again = load_config(
        desk.write("b.yaml", desk.arena("export", "results/cup", "--config").stdout)
    )
    assert (again.bots[0].options, again.sandbox) == (OPTIONS, "required")


def test_versions_that_share_their_ids_in_format_1_are_told_apart(desk):
    file = desk.write("results/cup/arena.db", (DATA / "format-1.db").read_bytes())
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("CREATE TEMP TABLE old AS SELECT * FROM bots WHERE name = 'hoyle'")
        (hoyle,) = db.execute("SELECT id FROM old").fetchone()
        db.execute("UPDATE old SET id = 99, version = 'earlier', ranked = 0")
        db.execute("INSERT INTO bots SELECT * FROM old")
        for table in "games", "faults":
            db.execute(f"CREATE TEMP TABLE its AS SELECT * FROM {table} WHERE second = {hoyle}")
            db.execute("UPDATE its SET second = 99")
            db.execute(f"INSERT INTO {table} SELECT * FROM its")
            db.execute("DROP TABLE its")
    games = listed(desk, "--all-versions")
    assert len({game["id"] for game in games}) == len(games) > len(listed(desk))
    old = next(game["id"] for game in games if "earlier" in game["versions"])
    assert f"Game {old}" in desk.arena("replay", "results/cup", old).stdout
    shared = next(game["id"] for game in listed(desk, "--bot", "hoyle"))
    assert f"It is now {old}." in desk.arena("replay", "results/cup", shared).stderr


def test_a_pairing_can_have_its_own_number_of_games(desk):
    bots = "builtin:greedy", "builtin:hoyle", "builtin:random"
    desk.config(*bots, pairings=[{"bots": ["hoyle", "gready"], "games": 2}, {"bots": "hoyle"}])
    told = desk.arena("run", "cup.yaml", status=2).stderr
    assert 'no bot is called "gready"' in told and "write a pairing as" in told
    desk.config(*bots, games=2, pairings=[{"bots": ["hoyle", "greedy"], "games": 0}])
    desk.run("--until-settled", "--max-games", 8)
    assert all("random" in game["bots"] for game in listed(desk))
