"""Bots that need more memory than the machine has. Only the kernel's figures are made up."""

from types import SimpleNamespace

import pytest

from arena.players.hosting import machine
from arena.players.hosting.host import Usage
from arena.tournament.workers import memory
from arena.tournament.workers.memory import MemoryGate
from tests.helpers import PLAIN, by_name

VICTIM = """\
import os, signal
from arena import Bot

class Victim(Bot):
    def play(self, view):
        with open(self.options["kills"], "a") as kills:
            if kills.tell() < self.options["times"]:
                print(end="x", file=kills, flush=True)
                os.kill(os.getpid(), signal.SIGKILL)
        return super().play(view)
"""


def job(*versions, processes_per_bot=2):
    entries = [SimpleNamespace(version=version) for version in versions]
    return SimpleNamespace(entries=entries, processes_per_bot=processes_per_bot)


@pytest.fixture
def gate(monkeypatch):
    """With 3,600 free, where worker 0 has begun a pairing of bots that take 500 each."""
    monkeypatch.setattr(machine, "free_memory", lambda: 3600)
    gate = MemoryGate(first_guess=1)
    gate.finish(0, Usage(0, {"a": 500, "b": 500, "small": 10}))
    gate.add(0, job("a", "b"))
    assert gate.has_room_for(0)
    gate.begin(0)
    return gate


def test_a_job_waits_while_its_bots_do_not_fit_beside_the_others(gate):
    gate.add(1, job("a", "small", "b"))
    gate.add(2, job("small"))
    assert [gate.has_room_for(1), gate.has_room_for(2), gate.next_alone()] == [False, True, None]
    gate.finish(0, Usage())
    assert gate.has_room_for(1)


def test_half_a_block_needs_half_the_memory(gate):
    gate.add(1, job("a", "small", processes_per_bot=1))
    gate.add(2, job("a", "small"))
    assert [gate.has_room_for(1), gate.has_room_for(2)] == [True, False]


def test_a_worker_goes_on_with_the_bots_it_has_until_another_has_waited_long(gate, monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 1600)
    gate.add(1, job("a", "b"))
    gate.finish(0, Usage(2000))
    gate.add(0, job("a", "b"))
    assert [gate.has_room_for(0), gate.has_room_for(1)] == [True, False]
    monkeypatch.setattr(memory, "_PATIENCE", 0)
    assert [gate.has_room_for(0), gate.next_alone()] == [False, 1]


@pytest.mark.parametrize(("workers", "times", "faults"), [(2, 1, 0), ("inline", 1, 0), (2, 999, 2)])
def test_a_bot_killed_for_memory_is_blamed_only_if_it_was_alone(
    desk, monkeypatch, workers, times, faults
):
    kills = desk.write("kills", "")
    monkeypatch.setattr(machine, "memory_kills", lambda: kills.stat().st_size)
    desk.write("victim.py", VICTIM)
    victim = {"path": "victim.py", "options": {"kills": str(kills), "times": times}}
    desk.config(victim, "builtin:random", games=2, workers=workers, sandbox="off")
    row = by_name(desk.run())["victim"]
    assert (row["games"], row["faults"]) == (2, faults)
    assert kills.read_text()


def test_a_cluster_stops_when_memory_runs_out_twice_and_blames_nobody(desk, cluster):
    address, worker = cluster
    kills = desk.write("kills", "")
    counter = f"""\
        import os
        from arena.players.hosting import machine
        machine.memory_kills = lambda: os.path.getsize({str(kills)!r})
        """
    worker("small", "--preload", str(desk.write("counter.py", counter)))
    desk.write("victim.py", VICTIM)
    victim = {"path": "victim.py", "options": {"kills": str(kills), "times": 3}}
    desk.config(victim, "builtin:random", games=2, sandbox="off")
    stopped = desk.arena("run", "cup.yaml", "--cluster", address, status=1)
    assert "ran out of memory twice while it ran random and victim" in stopped.stderr
    row = by_name(desk.run("--cluster", address))["victim"]
    assert (row["games"], row["faults"]) == (2, 0)


def test_a_pairing_keeps_its_four_processes_on_a_host_that_has_room_for_fewer(desk, monkeypatch):
    monkeypatch.setattr(machine, "free_files", lambda: 0)
    desk.write("bot.py", f"import sys\nprint('started', file=sys.stderr)\n{PLAIN}")
    desk.config({"name": "a", "path": "bot.py"}, {"name": "b", "path": "bot.py"}, games=10)
    desk.run("--strict")
    starts = sum(desk.log(name).count("started") for name in "ab")
    assert starts == 4 + 1  # the first bot made way while the second was tried
