import csv
import json

import pytest
from wcwidth import wcswidth

from arena.tournament.stats.ratings import online
from tests.helpers import PLAIN, by_name

NAMES = [
    "007",
    "1e5",
    "=SUM(A1)",
    "[red]a|*b*<i>",
    "../../out",
    "\x1b[2Jx",
    "東京のボット",
    "long" * 12,
]


def rank(desk, *flags):
    return desk.arena("rank", "results/cup", *flags).stdout


def test_text_stays_text(desk):
    desk.write("plain.py", "import sys; print('hi', file=sys.stderr)\n" + PLAIN)
    desk.config(*({"name": name, "path": "plain.py"} for name in NAMES), games=2, name="../cup")
    desk.run("--out", "results/cup")
    table = rank(desk, "--elo")
    rows = [line for line in table.split("\n\n")[0].splitlines() if line.endswith(("s", "Move"))]
    assert len(rows) == 9 and len(set(map(wcswidth, rows))) == 1
    assert max(map(wcswidth, (table + rank(desk, "--cross")).splitlines())) <= 80
    assert " 007 " in table and " 1e5 " in table and "\x1b" not in table
    assert r"\[red\]a\|\*b\*&lt;i&gt;" in rank(desk, "--format", "markdown")
    for flags in [], ["--cross"], ["--bot", "007"]:
        cells = {
            cell
            for row in csv.reader(rank(desk, "--format", "csv", *flags).splitlines())
            for cell in row
        }
        assert "'=SUM(A1)" in cells and not any(cell.startswith("=") for cell in cells)
    assert len(list((desk.path / "results/cup/logs").glob("*.log"))) == len(NAMES)
    assert [path.name for path in (desk.path / "results").iterdir()] == ["cup"]


def test_every_format_agrees_with_the_games(cup):
    games, rows = cup.games(), by_name(json.loads(rank(cup, "--format", "json")))
    assert rows == by_name(cup.standings)
    sheet = {
        row["bot"]: row
        for row in csv.DictReader(rank(cup, "--format", "csv", "--elo").splitlines())
    }
    for bot, row in rows.items():
        assert (
            row["wins"]
            == int(sheet[bot]["wins"])
            == sum(g["bots"][g["winner"]] == bot for g in games)
        )
        assert row["faults"] == sum(
            g["bots"][g["forfeit"]["seat"]] == bot for g in games if g["forfeit"]
        )
        assert row["win_rate_interval"][0] < row["win_rate"] < row["win_rate_interval"][1]
        assert row["rating"] == pytest.approx(row["mu"] - 3 * row["sigma"], abs=0.001)
        assert f"{row['rating']:.2f}" in rank(cup)
    assert float(sheet["hoyle"]["elo"]) > 0 > float(sheet["random"]["elo"])


def test_a_profile_agrees_with_the_games(cup):
    profile = json.loads(rank(cup, "--bot", "hoyle", "--format", "json"))
    games = [game for game in cup.games() if "hoyle" in game["bots"]]
    openings, dealt = [], []
    for game in games:
        seat, before = game["bots"].index("hoyle"), 0
        for index, hand in enumerate(game["hands"][: -1 if game["forfeit"] else None]):
            if index % 2 == seat:
                dealt.append(hand["score"][seat] - before)
            else:
                openings += hand["actions"][:1]
            before = hand["score"][seat]
    figures = profile["figures"]
    assert figures["stand_rate"] == sum(action == "stand" for _, action in openings) / len(openings)
    assert figures["points_as_dealer"] == sum(dealt) / len(dealt)
    assert 0 < figures["move_median"] <= figures["move_p99"] <= figures["move_worst"]
    won = sum(g["bots"][g["winner"]] == "hoyle" for g in games if "random" in g["bots"])
    assert profile["opponents"]["random"] == {"wins": won, "games": 60}
    assert "crash" in rank(cup, "--bot", "fragile")
    assert (
        'Did you mean "hoyle"?'
        in cup.arena("rank", "results/cup", "--bot", "hoile", status=2).stderr
    )


def test_the_online_ranking_is_one_pass_in_the_order_of_the_export(desk):
    desk.config("builtin:hoyle", "builtin:greedy", "builtin:random", ranking="online", games=10)
    rows = by_name(desk.run())
    names = list(rows)
    games = [
        [names.index(g["bots"][seat]) for seat in (g["winner"], 1 - g["winner"])]
        for g in desk.games()
    ]
    assert [row["mu"] for row in rows.values()] == pytest.approx(online(3, games)[0], abs=1e-3)
