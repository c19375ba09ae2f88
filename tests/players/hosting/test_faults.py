import signal
import sqlite3

import psutil
import pytest

from tests.helpers import PLAIN, by_name, need_sandbox, slow_cases, wait_for

FAULTS = {
    "hang": "timeout",
    "stubborn": "timeout",
    "binary": "timeout",
    "flood-log": "timeout",
    "close-input": "timeout",
    "close-output": "crash",
    "raise": "crash",
    "exit": "crash",
    "orphans": "crash",
    "memory": "crash",
    "illegal": "illegal",
    "nested": "illegal",
    "no-id": "protocol",
    "twice": "protocol",
    "flood": "protocol",
    "endless": "protocol",
    "noise": None,
    "chatty": None,
    "children": None,
}


@pytest.mark.parametrize("sandbox", ["required", *slow_cases("off")])
def test_every_misdeed_costs_only_its_own_bot(desk, sandbox):
    expected = dict(FAULTS)
    if sandbox == "required":
        need_sandbox()
        expected["close-output"] = "timeout"  # bubblewrap holds the pipe open
    bots = [desk.misbehaving(mode, every=6 if mode == "children" else 1) for mode in FAULTS]
    limits = {"move": "1s", "memory": "200MB"}
    desk.config(
        "builtin:hoyle", *bots, challengers=["hoyle"], games=2, limits=limits, sandbox=sandbox
    )
    summary = desk.arena("run", "cup.yaml", "--strict", status=1).stdout

    found = {}
    for game in desk.games():
        seat = 1 - game["bots"].index("hoyle")
        found.setdefault(game["bots"][seat], set()).add(game["forfeit"] and game["forfeit"]["kind"])
        assert not game["forfeit"] or (game["forfeit"]["seat"], game["winner"]) == (seat, 1 - seat)
    assert found == {mode: {kind} for mode, kind in expected.items()}
    assert (
        "raise forfeited 2 games (2 crash): misbehave.py, line 23: ValueError: planted" in summary
    )
    assert "it reached the memory limit" in summary
    assert "Its log: results/cup/logs/raise.log" in summary
    assert not desk.processes()
    assert not list((desk.path / ".tmp").iterdir())

    logs = desk.path / "results/cup/logs"
    assert (logs / "chatty.log").stat().st_size < 1.01 * 2**20
    assert "\\xff\\xfe" in (noise := (logs / "noise.log").read_text()) and "\x1b" not in noise
    assert "raise lost game" in (desk.path / "results/cup/arena.log").read_text()
    query = "SELECT request, log FROM faults WHERE detail LIKE '%planted'"
    request, log = sqlite3.connect(desk.path / "results/cup/arena.db").execute(query).fetchone()
    assert '"legal":' in request and "Traceback" in log


def test_five_faults_in_a_row_skip_the_rest_of_the_block(desk):
    desk.config("builtin:hoyle", desk.misbehaving("raise"), games=8)
    desk.run()
    desk.config("builtin:hoyle", desk.misbehaving("raise"), games=26)
    desk.run()
    kinds = [game["forfeit"]["kind"] for game in desk.games()]
    assert kinds == ["crash"] * 5 + ["skipped"] * 15 + ["crash"] * 5 + ["skipped"]


def test_a_bot_that_never_reads_runs_out_of_time(desk):
    desk.write("deaf.py", 'import time\nprint(\'{"type":"ready"}\')\ntime.sleep(60)')
    deaf = {"path": "deaf.py", "options": {"more than a pipe holds": "x" * 200_000}}
    desk.config("builtin:hoyle", "builtin:greedy", deaf, limits={"startup": 3})
    reason = "it did not answer the greeting within 3 s"
    assert desk.run()["left_out"] == [{"bot": "deaf", "reason": reason}]


def test_bots_that_cannot_start_are_left_out(desk):
    desk.write("broken.py", "from arena import Bot\n\nclass (Bot):\n")
    desk.write("lonely.py", "import helper\n")
    desk.write("mute.py", "import time; time.sleep(60)")
    desk.config(
        "broken.py",
        "lonely.py",
        "mute.py",
        "builtin:hoyle",
        "builtin:greedy",
        limits={"startup": 3},
    )
    standings = desk.run()
    reasons = {out["bot"]: out["reason"] for out in standings["left_out"]}
    assert reasons["broken"] == "broken.py, line 3: SyntaxError: invalid syntax"
    assert (
        "No module named 'helper'" in reasons["lonely"] and "must be a folder" in reasons["lonely"]
    )
    assert reasons["mute"] == "it did not answer the greeting within 3 s"
    assert (standings["games"], len(standings["ranking"])) == (4, 2)

    desk.config("broken.py", "builtin:hoyle", limits={"startup": 3})
    assert "fewer than two bots can play" in desk.arena("run", "cup.yaml", status=1).stderr


def test_starting_is_not_charged_to_the_first_move(desk):
    desk.config(
        "builtin:hoyle", desk.misbehaving("noise", startup=1.5), limits={"move": 1}, games=2
    )
    assert by_name(desk.run())["noise"]["faults"] == 0


@pytest.mark.slow
def test_a_stopped_arena_blames_nobody(desk):
    desk.config(
        "builtin:hoyle",
        desk.misbehaving("slow", seconds=0.03),
        limits={"move": 1},
        games=8,
        workers=2,
    )
    arena = desk.start("run", "cup.yaml")
    wait_for(lambda: desk.running("misbehave.py") >= 2)
    stopped = [psutil.Process(arena.pid), *psutil.Process(arena.pid).children()]
    for _ in range(2):
        for sign, seconds in (signal.SIGSTOP, 1.5), (signal.SIGCONT, 0.2):
            for process in stopped:
                process.send_signal(sign)
            psutil.wait_procs(stopped[:1], seconds)
    assert arena.poll() is None  # or it was never stopped in a move
    arena.communicate()
    assert [game["forfeit"] for game in desk.games()] == [None] * 8


def test_more_workers_than_cores_gets_a_warning(desk):
    desk.write("plain.py", PLAIN)
    desk.config("plain.py", "plain.py", workers=999)
    assert "more workers (999) than cores" in desk.arena("run", "cup.yaml").stderr
