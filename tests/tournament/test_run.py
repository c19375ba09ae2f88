import json
import re
from collections import Counter
from resource import RLIMIT_NOFILE, setrlimit

import pexpect
import pytest

import arena
from arena.tournament import opening
from arena.tournament.workers import local
from tests.helpers import ARENA, BOLD, PLAIN, by_name, slow_cases

FIELD = "builtin:hoyle", "builtin:random", "bold.py", "plain.py"


@pytest.fixture
def desk(desk):
    desk.write("bold.py", BOLD)
    desk.write("plain.py", PLAIN)
    return desk


@pytest.mark.parametrize("rules", ["standard", *slow_cases("casual", "additive")])
def test_one_seed_gives_one_export_whatever_the_workers_and_the_order(desk, rules):
    desk.config(*FIELD, games=44, rules=rules)
    standings = desk.run("--workers", 1, "--strict")
    desk.config(*reversed(FIELD), games=44, rules=rules)
    desk.run("--workers", 4, "--out", "other")
    assert (export := desk.export()) == desk.export("other")
    assert len(export.splitlines()) == standings["games"] == 6 * 44
    assert "264 records checked: all correct" in desk.arena("verify", "-", typed=export).stdout


def test_two_copies_of_random_split_every_pair(desk):
    desk.config("builtin:random", "builtin:random", games=100)
    assert [row["rank"] for row in desk.run()["ranking"]] == [1, 1]
    games = desk.games()
    for one, mirror in zip(games[::2], games[1::2], strict=True):
        assert (one["hands"], one["bots"]) == (mirror["hands"], mirror["bots"][::-1])
    assert len({game["hands"][0]["deck"] for game in games}) == 50


@pytest.mark.slow
def test_hoyle_beats_greedy_and_greedy_beats_random_beyond_doubt(desk):
    desk.config("builtin:hoyle", "builtin:greedy", "builtin:random", games=2000)
    ranges = [(row["bot"], row["rank_range"]) for row in desk.run()["ranking"]]
    assert ranges == [("hoyle", [1, 1]), ("greedy", [2, 2]), ("random", [3, 3])]
    cross = json.loads(desk.arena("rank", "results/cup", "--cross", "--format", "json").stdout)[
        "cross"
    ]
    assert (
        min(cross["hoyle"]["greedy"]["wins"], cross["greedy"]["random"]["wins"]) > 1000 + 4 * 22.4
    )


def test_a_gauntlet_plays_only_the_challengers_pairings(desk):
    desk.config(*FIELD, format="gauntlet", challengers=["bold"])
    games = {name: row["games"] for name, row in by_name(desk.run()).items()}
    assert games == {"bold": 12, "hoyle": 4, "random": 4, "plain": 4}


SPY = """\
import json, os, sys
me = os.urandom(8).hex()
for line in sys.stdin:
    m = json.loads(line)
    assert "very-secret" not in line + str(os.environ) + str(sys.argv)
    if m["type"] == "hello":
        print('{"type":"ready"}')
        continue
    assert len(m["legal"]) > 1 and 0 <= m["seed"] < 2**31
    print(me, end="", file=sys.stderr)
    if m["score"] == [0, 0] and not m["exchanges"] and m["phase"] == "propose":
        print(" elder", *m["hand"], m["turned"], end="", file=sys.stderr)
    print(file=sys.stderr)
    print(json.dumps({"id": m["id"], "action": m["legal"][0]}))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("others", "games"), [(2, 200), (20, 20)])
def test_no_process_sees_a_deck_twice(desk, others, games):
    desk.write("spy.py", SPY)
    opponents = [{"name": f"bot{number}", "path": "plain.py"} for number in range(others)]
    opponents[0]["name"] = "zed"  # so that the spy is a pairing's first player, and its second
    desk.config("spy.py", *opponents, challengers=["spy"], games=games, seed="very-secret")
    desk.run("--strict", "--workers", 2)
    (steps,) = (desk.path / "results/cup/logs/versions").glob("spy.*.steps")
    printed = dict(map(json.loads, steps.read_text().split("\n")[1:]))
    pairs_seen = [
        (id[:-1], "".join(by_step.values()).split()[0]) for id, by_step in printed.items()
    ]
    assert len(set(pairs_seen)) == len(pairs_seen) == others * games
    assert len({process for _, process in pairs_seen}) <= 4  # two in each of two workers
    deals = re.findall("elder .*", desk.log("spy"))
    assert len(set(deals)) == len(deals) > 150


@pytest.mark.slow
def test_processes_stay_alive_as_far_as_the_limit_on_open_files_allows(desk):
    desk.write("bot.py", f"import sys\nprint('started', file=sys.stderr)\n{PLAIN}")
    names = [f"bot{number}" for number in range(10)]
    desk.config(*({"name": name, "path": "bot.py"} for name in names), games=2, sandbox="off")

    def run(folder, **more):
        desk.arena("run", "cup.yaml", "--strict", "--out", folder, **more)
        return sum(desk.log(name, folder).count("started") for name in names)

    assert run("roomy") == 20
    assert 20 < run("tight", preexec_fn=lambda: setrlimit(RLIMIT_NOFILE, (64, 64))) < 70
    assert desk.export("tight") == desk.export("roomy")


@pytest.mark.parametrize("forks", [True, False])
def test_from_python_with_forked_or_spawned_workers(desk, monkeypatch, forks):
    for module in opening, local:
        monkeypatch.setattr(module, "FORKS", forks)
    standings = arena.run(desk.config(*FIELD, sandbox="off"), out=desk.path / "out", workers=1)
    saved = json.loads((desk.path / "out/ranking.json").read_text())
    assert [row.bot for row in standings.ranking] == list(by_name(saved))
    assert standings.games == 24
    assert "worker-0: started" in (desk.path / "out/arena.log").read_text()
    assert "| hoyle " in (desk.path / "out/ranking.md").read_text()


@pytest.mark.slow
def test_a_terminal_gets_a_bar_and_a_pipe_gets_lines(desk):
    desk.config("plain.py", desk.misbehaving("slow", seconds=0.002), games=100)
    env = desk.env | {"TERM": "xterm"}
    shown = (
        pexpect.spawn(ARENA[0], [*ARENA[1:], "run", "cup.yaml"], cwd=desk.path, env=env, timeout=60)
        .read()
        .decode()
    )
    assert "━" in shown and " games/s, 0:00:" in shown
    piped = desk.arena("run", "cup.yaml", "--fresh").stderr
    assert "100/100 games, " in piped and "\x1b" not in piped


@pytest.mark.slow
def test_until_settled_spends_games_only_on_contenders(desk):
    desk.config("builtin:hoyle", "builtin:greedy", "builtin:random", "plain.py", games=40)
    assert not desk.run()["settled"]
    capped = desk.arena("run", "cup.yaml", "--until-settled", "--max-games", 240)
    assert "Settling stops at its limit of 240 games." in capped.stderr
    assert 240 < desk.run("--until-settled", "--max-games", 400)["games"] <= 400
    standings = desk.run("--until-settled")
    assert standings["settled"] and standings["ranking"][0]["bot"] == "hoyle"
    sizes = Counter(tuple(sorted(game["bots"])) for game in desk.games())
    assert sizes["plain", "random"] < sizes["greedy", "hoyle"]
    assert desk.run("--until-settled") == standings == desk.run()
    desk.config("builtin:hoyle", "builtin:random", "plain.py", games=40)
    assert by_name(desk.run("--until-settled")).keys() == {"hoyle", "random", "plain"}
