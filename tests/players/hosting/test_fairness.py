"""Honest bots that need 60% of their time, among bad neighbours and on a busy machine."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from arena.players.hosting.machine import SHOWS_PROCESSES, cores
from arena.players.hosting.meter import Allowance, Meter, OffTurnMonitor, is_past_hard_cap
from arena.players.hosting.spawner import Spawner
from tests.helpers import DATA, PLAIN, by_name, need, need_sandbox, wait_for

SPIN = "import time\nend = time.time() + 280\nwhile time.time() < end: pass"
LIMITS = {"move": "100ms", "memory": "200MB", "total_memory": "300MB", "processes": 30}


@pytest.fixture(autouse=True)
def linux():
    need("the accounts that Linux keeps", SHOWS_PROCESSES)


def neighbour(desk, mode, **options):
    desk.write("neighbour.py", (DATA / "neighbour.py").read_bytes())
    options, env = {"mode": mode, **options}, {"DESK": str(desk.path)}
    return {"name": mode, "path": "neighbour.py", "options": options, "env": env}


def faults(standings):
    return {row["bot"]: row["faults"] for row in standings["ranking"] if row["faults"]}


def forfeits(desk):
    return {
        (game["bots"][lost["seat"]], lost["kind"], lost["detail"])
        for game in desk.games()
        if (lost := game["forfeit"])
    }


@contextmanager
def busy_machine():
    others = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(min(2 * cores(), 16))]
    try:
        yield
    finally:
        for process in others:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_soak_a_busy_machine_and_bad_neighbours_give_the_export_of_a_quiet_run(desk):
    need_sandbox()
    modes = "honest", "learner", "busy-child", "busy-thread", "forker", "hoarder", "sore-loser"
    bots = [neighbour(desk, mode) for mode in modes]
    desk.config(*bots, "builtin:hoyle", challengers=["honest"], games=4, limits=LIMITS)
    quiet = desk.run("--out", "quiet", "--workers", 1)
    with busy_machine():
        busy = desk.run("--workers", 3)
    assert set(faults(quiet)) == set(faults(busy)) == {"forker", "hoarder"}
    assert desk.export() == desk.export("quiet")


@pytest.mark.slow
def test_a_bot_that_sleeps_within_its_time_is_not_charged_for_the_arenas_stalls(desk):
    napper = desk.misbehaving("slow", seconds=0.07)
    desk.config(napper, "builtin:greedy", games=4, limits={"move": "100ms"})
    arena = desk.start("run", "cup.yaml", "--strict")
    wait_for(lambda: desk.running("misbehave.py"))
    while arena.poll() is None:  # so it gets a moment of a core now and then, as under overload
        arena.send_signal(signal.SIGSTOP)
        time.sleep(0.025)
        arena.send_signal(signal.SIGCONT)
        time.sleep(0.0005)
    assert arena.returncode == 0, arena.communicate()


def test_a_start_that_the_arena_was_too_late_to_see_is_not_charged_to_a_move(desk, monkeypatch):
    ready = desk.path / "ready"
    start = f"import time\nwhile time.process_time() < 0.3: pass\nopen({str(ready)!r}, 'w')\n"
    think = "time.sleep(0.14 if message['id'] == 1 else 0); print(json.dumps({\"id\""
    desk.write("heavy.py", "import json\n" + start + PLAIN.replace('print(json.dumps({"id"', think))
    spawn = Spawner.start

    def late(spawner, entry):
        process = spawn(spawner, entry)
        if entry.name == "heavy":
            wait_for(ready.exists)
            ready.unlink()
        return process

    monkeypatch.setattr(Spawner, "start", late)
    desk.config("heavy.py", "builtin:greedy", games=2, limits={"move": "200ms"}, sandbox="off")
    assert not faults(desk.run())


@pytest.mark.parametrize(("load", "is_late"), [(0.5, True), (16, False)])
def test_the_cap_on_a_moves_wall_time_grows_with_the_load(monkeypatch, load, is_late):
    monkeypatch.setattr(os, "getloadavg", lambda: (load * cores(), 0, 0))
    assert [is_past_hard_cap(wall, limit=1) for wall in (14, 16, 300)] == [False, is_late, True]


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["off", "required"])
def test_a_bot_and_its_children_are_bounded_together(desk, sandbox):
    if sandbox == "required":
        need_sandbox()
    bots = [neighbour(desk, mode) for mode in ("forker", "threader", "hoarder", "sharer")]
    limits = LIMITS | {"move": "10s"}
    desk.config(*bots, "builtin:hoyle", challengers=["hoyle"], limits=limits, sandbox=sandbox)
    desk.run()
    too_many = "it ran more than 30 processes and threads (limits.processes)"
    assert forfeits(desk) == {
        ("forker", "crash", too_many),
        ("threader", "crash", too_many),
        ("hoarder", "crash", "its processes held more than 300 MB (limits.total_memory)"),
    }
    assert not desk.processes()


def test_every_way_of_spending_time_is_charged(desk):
    modes = "sleeper", "chatty", "delegator", "relay", "crowd", "slow-learner"
    bots = [neighbour(desk, mode) for mode in modes]
    desk.config(*bots, "builtin:hoyle", challengers=["hoyle"], games=2, limits=LIMITS)
    desk.run()
    assert forfeits(desk) == {(mode, "timeout", "it did not answer within 0.1 s") for mode in modes}


@pytest.mark.parametrize("mode", ["busy-child", "busy-thread"])
def test_nobody_computes_through_the_opponents_turn(desk, mode):
    thinker = desk.misbehaving("slow", seconds=0.5, every=5)
    desk.config(neighbour(desk, mode, tell=True), thinker, games=2, workers=1)
    rows = by_name(desk.run("--strict"))
    moves = sum(
        game["bots"][seat] == "slow"
        for game in desk.games()
        for hand in game["hands"]
        for seat, _ in hand["actions"]
    )
    offered = rows["slow"]["move_seconds"] * moves
    computed = max(map(float, desk.log(mode).split()))
    assert offered > 1 and computed < offered / 2


def test_the_debt_from_before_a_pause_is_bounded_and_that_from_waking_up_is_not():
    def computes(seconds):
        before = psutil.Process(bot.pid).cpu_times().user
        wait_for(lambda: psutil.Process(bot.pid).cpu_times().user > before + seconds)

    bot = subprocess.Popen([sys.executable, "-c", SPIN], start_new_session=True)
    try:
        meter = Meter(bot.pid, Allowance(10, 1 << 30), OffTurnMonitor(move_limit=0.1))
        computes(0.2)
        meter.check_off_turn()
        assert meter.paused and 0.05 <= meter.resume() < 0.1
        meter.check_off_turn()
        bot.send_signal(signal.SIGCONT)  # as a timer of its own could
        computes(0.2)
        assert meter.resume() > 0.2
    finally:
        bot.kill()
        bot.wait()


@pytest.mark.slow
def test_the_end_of_one_game_never_costs_the_next_whatever_the_workers(desk):
    desk.write("plain.py", PLAIN)
    bots = neighbour(desk, "sore-loser"), neighbour(desk, "brooder"), "plain.py"
    desk.config(*bots, games=6, limits=LIMITS)
    assert not faults(desk.run("--workers", 1)) and "cannot bear it" in desk.log("sore-loser")
    desk.run("--workers", 3, "--out", "three")
    assert desk.export() == desk.export("three")


def test_a_bot_with_stored_games_is_not_dropped_for_one_slow_start(desk):
    slow = desk.write("slow-once", "")
    once = f"import os, time\nif os.path.exists({str(slow)!r}):\n"
    desk.write("moody.py", f"{once}    os.remove({str(slow)!r})\n    time.sleep(60)\n{PLAIN}")
    slow.unlink()
    for games in 2, 4:
        desk.config("moody.py", "builtin:hoyle", games=games, limits={"startup": 2}, sandbox="off")
        assert desk.run("--strict")["games"] == games
        assert not slow.exists()
        slow.touch()
