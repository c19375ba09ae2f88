import json
import os
import resource
import signal
import sqlite3
import time
from contextlib import closing, suppress
from functools import partial
from random import Random

import psutil
import pytest

from tests.helpers import BOLD, slow_cases, wait_for

BAD = [
    "orphans",
    "twice",
    "hang",
    "flood",
    "raise",
    "endless",
    "stubborn",
    "memory",
    "binary",
    "close-input",
]


def stored(desk):
    address = f"{(desk.path / 'results/cup/arena.db').as_uri()}?mode=rw"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute("SELECT count(*) FROM games").fetchone()[0]
    return 0


def test_ctrl_c_stops_in_the_middle_of_a_slow_move(desk):
    bots = "builtin:greedy", "builtin:hoyle", desk.misbehaving("stubborn")
    desk.config(*bots, limits={"move": 100}, workers=3, sandbox="auto")  # one for each pairing
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    running = desk.start("run", "cup.yaml", start_new_session=True, preexec_fn=heed)
    wait_for(lambda: stored(desk))
    os.killpg(running.pid, signal.SIGINT)
    out, err = running.communicate(timeout=30)
    assert running.returncode == 130
    assert "hoyle" in out and "run the same command again" in err and "Traceback" not in err
    assert not desk.processes()
    assert "This tournament is unfinished" in desk.arena("rank", "results/cup").stdout
    assert json.loads((desk.path / "results/cup/ranking.json").read_text())["unfinished"]
    desk.config(*bots[:2], limits={"move": 100}, sandbox="auto")
    assert "unfinished" not in desk.run()


@pytest.mark.parametrize("sandbox", ["auto", *slow_cases("off")])
@pytest.mark.parametrize("kill", [os.kill, *slow_cases(os.killpg)])
def test_nothing_outlives_a_killed_arena(desk, sandbox, kill):
    bots = desk.misbehaving("children", every=20), desk.misbehaving("stubborn", every=200)
    desk.config(*bots, games=1000, limits={"move": 100}, sandbox=sandbox, workers=2)
    running = desk.start("run", "cup.yaml", start_new_session=True)
    wait_for(lambda: len(desk.processes()) > 20)
    kill(running.pid, signal.SIGKILL)
    wait_for(lambda: not desk.processes(), seconds=20)
    assert not list((desk.path / ".tmp").iterdir())


def test_slow_games_are_stored_one_by_one(desk):
    desk.config("builtin:hoyle", desk.misbehaving("slow", seconds=0.1), games=20, workers=2)
    desk.start("run", "cup.yaml")
    assert wait_for(lambda: stored(desk)) < 4


@pytest.mark.slow
def test_a_killed_worker_is_replaced(desk):
    desk.config("builtin:hoyle", desk.misbehaving("slow", seconds=0.001), games=100, workers=2)
    desk.run("--out", "clean")
    running = desk.start("run", "cup.yaml")
    wait_for(lambda: stored(desk))
    arena = psutil.Process(running.pid)
    next(child for child in arena.children() if child.cmdline() == arena.cmdline()).kill()
    running.communicate(timeout=120)
    assert (running.returncode, desk.export()) == (0, desk.export("clean"))
    assert "ended with status -9" in (desk.path / "results/cup/arena.log").read_text()
    wait_for(lambda: not desk.processes(), seconds=20)


@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_a_store_that_opens(desk):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    desk.config("builtin:hoyle", "builtin:random", games=2000)
    assert (
        "the disk is full" in desk.arena("run", "cup.yaml", status=1, preexec_fn=small_disk).stderr
    )
    assert 0 < len(desk.games()) < 2000
    assert desk.run()["games"] == 2000


@pytest.mark.slow
def test_soak(desk):
    """SOAK=full runs the long form: 20 bots, half of them bad, and 20 kills."""
    size, kills, every = (10, 20, 1000) if os.environ.get("SOAK") == "full" else (4, 5, 150)
    games = 22
    modes = BAD[:size]
    desk.write("bold.py", BOLD)
    kinds = "builtin:hoyle", "builtin:greedy", "builtin:random", "bold.py"
    honest = [{"name": f"honest{n}", "path": kinds[n % 4]} for n in range(size)]
    bad = [desk.misbehaving(mode, every=every) for mode in modes]
    limits = {"move": 1, "memory": "200MB"}
    desk.config(*honest, *bad, games=games, limits=limits, workers=2, sandbox="auto")
    began = time.monotonic()
    desk.run("--out", "clean")
    share, rng = (time.monotonic() - began) / kills, Random(1)

    for number in range(kills):
        before = stored(desk)
        running = desk.start("run", "cup.yaml", start_new_session=True)
        if number % 2:  # the others may come while it is still starting
            wait_for(lambda before=before: stored(desk) > before)
        time.sleep(rng.uniform(0, share / 2))
        rng.choice([os.kill, os.killpg])(running.pid, signal.SIGKILL)
        assert running.wait() == -signal.SIGKILL
    assert 0 < stored(desk) < (total := size * (2 * size - 1) * games)
    standings = desk.run()

    assert stored(desk) == len({game["id"] for game in desk.games()}) == total
    assert desk.export() == desk.export("clean")
    assert {row["bot"] for row in standings["ranking"] if row["faults"]} == set(modes)
    wait_for(lambda: not desk.processes(), seconds=20)
