"""Games in flight must give just what one game at a time gives."""

import json
import time
from contextlib import closing

import pytest

from arena.game.match.pairing import Pairing
from arena.players.hosting.host import Host
from arena.tournament.loading import load_config
from arena.tournament.opening import running, setup_for
from arena.tournament.runner import Watcher
from arena.tournament.workers.blocks import Block
from arena.tournament.workers.referee import Referee
from tests.helpers import BOLD, PLAIN

MODES = {"raise": 150, "exit": 400, "illegal": 150, "twice": 150, "no-id": 400, "noise": 50}
STATELESS = BOLD.replace("(Bot):\n", "(Bot):\n    stateless = True\n")
COUNTING = """\
from arena import Bot

class Net(Bot):
    stateless = True

    def act_many(self, views):
        print(len(views))
        return [view.legal[-1] for view in views]
"""


def field(desk, stateless):
    """Cheating, crashing, hopeless and hanging bots, beside an honest one."""
    bots = [desk.misbehaving(mode, every=n, stateless=stateless) for mode, n in MODES.items()]
    bots.append(desk.misbehaving("illegal", "hopeless", every=9, stateless=stateless))
    bots.append(desk.misbehaving("hang", every=250, stateless=stateless))
    bots.append(desk.misbehaving("none", "honest", every=1 << 31, stateless=stateless))
    desk.config(*bots, challengers=["honest"], games=40, limits={"move": "500ms"})


def batches(desk, name):
    return [int(line) for line in desk.log(name).split()]


def exported_singly(desk):
    field(desk, stateless=False)
    desk.run("--out", "singly", "--workers", 2)
    kinds = {(game["forfeit"] or {}).get("kind") for game in desk.games("singly")}
    assert kinds == {None, "crash", "illegal", "protocol", "timeout", "skipped"}
    assert "requests at once" not in desk.log("honest", "singly")
    return desk.export("singly")


def exported_from_flights(desk, folder, *flags):
    field(desk, stateless=True)
    desk.run("--out", folder, *flags)
    assert "requests at once" in desk.log("honest", folder)
    return desk.export(folder)


@pytest.mark.slow
@pytest.mark.parametrize("stateless", [False, True])
def test_a_large_field_gives_the_same_export_when_two_workers_share_each_block(desk, stateless):
    honest = [desk.misbehaving("none", f"bot{n}", every=1 << 31, stateless=True) for n in range(6)]
    hopeless = desk.misbehaving("illegal", "hopeless", every=12, stateless=stateless)
    desk.config(*honest, hopeless, games=20)
    desk.run("--out", "whole")
    desk.run("--workers", 2)
    assert desk.export() == desk.export("whole")
    kinds = {(game["forfeit"] or {}).get("kind") for game in desk.games()}
    assert kinds == {None, "illegal", "skipped"}


def test_a_process_is_ended_if_its_flight_has_begun_games_that_are_dropped(desk):
    desk.write("honest.py", STATELESS)
    config = load_config(desk.config("honest.py", desk.misbehaving("illegal", stateless=True)))
    with running(config, desk.path / "out", Watcher()) as tournament:
        bots = {tournament.store.enter(entry): entry for entry in config.bots}
        pairing = Pairing.of(*bots)
        with closing(Host(setup_for(config, desk.path / "out"))) as host:
            host.paces = {entry.version: 1e-4 for entry in config.bots}
            honest = host.conversation(bots[pairing.first], 0).process
            referee = Referee(host, pairing, bots, tournament.store.settings.deal_source)
            assert referee.play([Block(pairing, range(0, 20, 2))], time.monotonic() + 600) == []
            assert [game.number for game in referee.series.games] == [0, 2, 4]
            assert honest.status is not None


def test_the_export_is_that_of_one_game_at_a_time_anywhere_and_whatever_goes_wrong(desk, cluster):
    address, worker = cluster
    worker("far")
    expected = exported_singly(desk)
    assert exported_from_flights(desk, "inline") == expected
    assert exported_from_flights(desk, "four", "--workers", 4) == expected
    assert exported_from_flights(desk, "dask", "--cluster", address) == expected


def test_act_many_gets_batches_only_against_a_stateless_opponent(desk):
    desk.write("net.py", COUNTING)
    desk.write("plain.py", PLAIN)
    desk.config("net.py", "plain.py", games=100)
    desk.run("--strict")
    assert set(batches(desk, "net")) == {1}
    desk.config("net.py", "builtin:greedy", games=100)
    desk.run("--strict", "--fresh")
    assert max(batches(desk, "net")) >= 5


@pytest.mark.parametrize(
    "rest",
    ["class Heir(Net): pass", "    def hand_over(self, view): pass"],
    ids=["not inherited", "cancelled by events"],
)
def test_a_bot_that_does_not_declare_it_is_asked_singly(desk, rest):
    desk.write("net.py", f"{COUNTING}\n{rest}\n")
    desk.config("net.py", "builtin:greedy", games=100)
    desk.run("--strict")
    assert set(batches(desk, "net")) == {1}


def test_a_method_that_overrides_act_many_is_obeyed(desk):
    heir = "class Heir(Net):\n    stateless = True\n    def propose(self, view): return False\n"
    desk.write("net.py", COUNTING + heir)
    desk.config("net.py", "builtin:greedy", games=40)
    desk.run("--strict")
    said = {
        action
        for game in desk.games()
        for hand in game["hands"]
        for seat, action in hand["actions"]
        if game["bots"][seat] == "net"
    }
    assert {"stand", "accept"} <= said and not {"propose", "refuse"} & said


@pytest.mark.slow
def test_a_batch_that_is_late_costs_no_game_and_buys_no_time(desk):
    pause = "import time\n" + COUNTING.replace("print(len(views))", "time.sleep({})")
    desk.write("crowded.py", pause.format("0.4 * (len(views) > 1)"))
    desk.write("ponderer.py", pause.format("0.4 * any(v.seed % 200 == 0 for v in views)"))
    bots = "crowded.py", "ponderer.py", "builtin:greedy"
    desk.config(*bots, challengers=["greedy"], games=60, limits={"move": "200ms"})
    faults = {row["bot"]: row["faults"] for row in desk.run()["ranking"]}
    assert faults["crowded"] == faults["greedy"] == 0 < faults["ponderer"]
    for game in desk.games():
        if game["forfeit"]:
            asked = desk.arena("debug", "results/cup", game["id"], "--request").stdout
            assert json.loads(asked.splitlines()[1])["seed"] % 200 == 0


@pytest.mark.slow
def test_check_tests_the_claim_and_suggests_it(desk):
    def check(source, status=0):
        desk.write("bot.py", source)
        return desk.arena("check", "bot.py", "--move", "30s", status=status).stdout

    assert "add `stateless = True`" in check(BOLD)
    assert "many of its games are played at once" in check(STATELESS)
    forgetful = "import random\n" + STATELESS.replace("card.rank)", "random.random())")
    assert "says that it is stateless, but the same request got" in check(forgetful, status=1)
    muddled = COUNTING.replace("view.legal[-1]", "view.legal[len(views) > 1]")
    assert "answers otherwise when requests come together" in check(muddled, status=1)
    assert "one action for each view" in check(COUNTING.replace("in views]", "in views[:1]]"), 1)
