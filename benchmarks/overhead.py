"""The arena's own cost, as ratios within one run.

    python -m benchmarks.overhead [--fastchess PATH] [--other PATH] [--only PART]

Timings that are compared take turns, and each ratio is the median of its rounds.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from threading import Thread
from time import perf_counter, sleep
from typing import Any

import psutil

from arena.game.match.pairing import Pairing
from arena.game.match.played import Played, Series
from arena.players.hosting.commands import command_line
from arena.players.hosting.machine import cores
from arena.tournament.results.store import Store

BOTS = Path(__file__).resolve().with_name("bots")
ARENA = str(Path(sys.executable).with_name("arena"))
HELLO = b'{"type":"hello","rules":{},"options":{}}\n'
ENV = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}


@dataclass
class Usage:
    seconds: float
    megabytes: float  # the most that the arena's main process and its workers held together
    requests: int = 0

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def timed(*command: str, given: bytes = b"") -> float:
    began = perf_counter()
    subprocess.run(command, input=given, capture_output=True, check=True, env=ENV)
    return perf_counter() - began


def watched(*command: str) -> Usage:
    began, peak = perf_counter(), [0]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=ENV)

    def watch() -> None:
        while process.is_running():
            with suppress(psutil.Error):
                peak.append(sum(p.memory_info().rss for p in [process, *process.children()]))
            sleep(0.2)

    Thread(target=watch, daemon=True).start()
    assert process.wait() == 0, command
    return Usage(perf_counter() - began, max(peak) / 1e6)


def tournament(
    games: int,
    bot: str = "by_hand.py",
    bots: int = 2,
    think: float = 0,
    stateless: bool = False,
    arena: str = ARENA,
    **more: Any,
) -> Usage:
    """`arena run` from start to exit, into the folder results/cup."""
    path = bot if bot.startswith("builtin:") else str(BOTS / bot)
    entry = {"path": path, "options": {"think": think, "stateless": stateless}}
    field = [entry | {"name": f"bot{number}"} for number in range(bots)]
    config = {"games": games, "seed": 1, "sandbox": "required", "bots": field}
    Path("cup.yaml").write_text(json.dumps(config | more))
    shutil.rmtree("results", ignore_errors=True)
    usage = watched(arena, "run", "cup.yaml", "--strict")
    with closing(Store(Path("results/cup"))) as store:
        usage.requests = sum(store.clock(player).moves for player in store.field)
    return usage


def _ping_pong(lines: list[bytes], requests: int, core: int | None) -> float:
    if core is not None:
        os.sched_setaffinity(0, {core})
    command = [sys.executable, str(BOTS / "by_hand.py")]
    bots = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENV)
        for _ in range(2)
    ]
    pipes = [(bot.stdin.fileno(), bot.stdout.fileno()) for bot in bots if bot.stdin and bot.stdout]
    for to_bot, from_bot in pipes:
        os.write(to_bot, HELLO)
        os.read(from_bot, 4096)
    began = perf_counter()
    for line, (to_bot, from_bot) in islice(zip(cycle(lines), cycle(pipes)), requests):
        os.write(to_bot, line)
        os.read(from_bot, 4096)
    seconds = perf_counter() - began
    for bot in bots:
        bot.communicate()
    return requests / seconds


def bare_loop(pinned: bool = False) -> float:
    """Requests a second with no game at all. They are those of the last tournament."""
    with closing(Store(Path("results/cup"))) as store:
        asked = [
            d.request
            for record in store.records(store.pairings(store.field)[0], 0, 50)
            for d in record.decisions()
        ]
    lines = [
        json.dumps(request | {"id": 1}, separators=(",", ":")).encode() + b"\n" for request in asked
    ]
    places = sorted(os.sched_getaffinity(0)) if pinned else [None] * cores()
    with ProcessPoolExecutor(cores()) as pool:
        return sum(pool.map(_ping_pong, [lines] * cores(), [150_000] * cores(), places))


def fastchess(binary: str) -> float:
    """Moves a second."""
    engine = "-engine", f"cmd={sys.executable}", f"args={BOTS / 'uci.py'}"
    Path("games.pgn").unlink(missing_ok=True)
    seconds = timed(
        *(binary, *engine, "name=a", *engine, "name=b", "-each", "st=1", "-rounds", "1500"),
        *("-concurrency", str(cores()), "-pgnout", "file=games.pgn"),
    )
    tags = [line for line in Path("games.pgn").read_text().splitlines() if "[PlyCount" in line]
    return sum(int(tag.split('"')[1]) for tag in tags) / seconds


def show(what: str, target: str, tops: Sequence[float], bottoms: Sequence[float]) -> None:
    ratios = [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
    spread = f"{min(ratios):.2f}–{max(ratios):.2f}; " * (len(ratios) > 1)
    figures = f"{spread}{median(tops):,.5g} against {median(bottoms):,.5g}"
    print(f"{what}: {median(ratios):.2f} (target {target}; {figures})", flush=True)


def in_turns(rounds: int, *measures: Callable[[], float]) -> list[tuple[float, ...]]:
    return list(zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True))


def throughput(chess: str | None) -> None:
    flying, sdk_flying, singly, bare, pinned, sdk, unboxed, *others = in_turns(
        3,
        lambda: tournament(40_000, stateless=True).rate,
        lambda: tournament(40_000, "by_sdk_stateless.py").rate,
        lambda: tournament(20_000).rate,
        bare_loop,
        lambda: bare_loop(pinned=True),
        lambda: tournament(20_000, "by_sdk.py").rate,
        lambda: tournament(20_000, sandbox="off").rate,
        *([lambda: fastchess(chess)] if chess else []),
    )
    show("stateless bots against the bare loop, requests a second", "≥ 0.9", flying, bare)
    show("the same with the SDK", "≥ 1.2", sdk_flying, bare)
    show("the first, with the bare loop pinned to cores as the workers are", "none", flying, pinned)
    show("bots that are not stateless against the bare loop", "≥ 0.40", singly, bare)
    show("such an SDK bot against one by hand", "≥ 0.85", sdk, singly)
    show("sandbox on against off", "≥ 0.9", singly, unboxed)
    for moves in others:
        show("stateless bots against fastchess", "≥ 4", flying, moves)
        show("other bots against fastchess", "> 1", singly, moves)


def against(other: str | None) -> None:
    """This arena against another install of it."""
    if not other:
        return
    for what, measure in (
        ("ordinary bots", partial(tournament, 4000)),
        ("ordinary SDK bots", partial(tournament, 4000, "by_sdk.py")),
        ("stateless bots", partial(tournament, 8000, stateless=True)),
    ):
        rounds = [(measure().rate, measure(arena=other).rate) for _ in range(5)]
        show(f"{what} against the other arena", "≥ 1", *zip(*rounds, strict=True))


def thinking() -> None:
    flying, singly = in_turns(
        3,
        lambda: tournament(6000, "builtin:expert").rate,
        lambda: tournament(6000, "expert_singly.py").rate,
    )
    show("expert in flight against singly, requests a second", "≥ 2.5", flying, singly)
    two, one = in_turns(
        3,
        lambda: tournament(1000, think=0.001, workers=2).rate,
        lambda: tournament(1000, think=0.001, workers=1).rate,
    )
    show("two workers against one, thinking for 1 ms", "≥ 1.8", two, one)


def starts() -> None:
    launch = command_line([str(BOTS / "by_sdk.py")], BOTS)
    python, sdk, helped = in_turns(
        40,
        lambda: timed(sys.executable, "-c", "import json, random"),
        lambda: timed(*launch, given=HELLO),
        lambda: timed(ARENA, "--help"),
    )
    show("starting an SDK bot against Python, seconds", "≤ 2", sdk, python)
    show("arena --help against Python, seconds", "≤ 8", helped, python)


def scale() -> None:
    yardstick = median(tournament(2000).seconds for _ in range(3))
    small, large = (tournament(games, stateless=True) for games in (100_000, 1_000_000))
    show("1,000,000 games against 100,000, seconds", "≤ 11", [large.seconds], [small.seconds])
    show("the same, megabytes", "≤ 1.5", [large.megabytes], [small.megabytes])
    size = Path("results/cup/arena.db").stat().st_size
    print(f"the store: {size / 1e6:.0f} bytes a game (target ≤ 400)")
    for command in ("rank", "results/cup"), ("run", "cup.yaml"):
        seconds = median(timed(ARENA, *command) for _ in range(3))
        show(
            f"arena {command[0]} on them against playing 2,000, seconds",
            "≤ 1",
            [seconds],
            [yardstick],
        )
    print(
        f"arena export of them: {watched(ARENA, 'export', 'results/cup').megabytes:.0f} megabytes"
    )


def crowd() -> None:
    """The store is filled with copies of one game, won as made-up strengths have it."""
    yardstick = median(tournament(2000).seconds for _ in range(3))
    rng = Random(1)
    with closing(Store(Path("results/cup"), writing=True)) as store:
        game = next(store.records(store.pairings(store.field)[0])).played
        entry = store.entries[store.field[0]]
        store.rank([replace(entry, name=f"team{n:03}") for n in range(1000)], store.settings)
        strength = {player: rng.lognormvariate(0, 0.5) for player in store.field}

        def series(pairing: Pairing) -> Series:
            odds = [[strength[player] for player in pairing.seated(number)] for number in (0, 1)]
            winners = [rng.choices((0, 1), weights)[0] for weights in odds]
            return Series(pairing, [Played(n, winners[n], game.packed) for n in (0, 1)])

        store.add((series(Pairing(*two)) for two in combinations(store.field, 2)), [])
    usage = watched(ARENA, "rank", "results/cup")
    show(
        "arena rank on 1,000 bots against playing 2,000 games", "≤ 3", [usage.seconds], [yardstick]
    )
    print(f"the same: {usage.megabytes:.0f} megabytes (target < 300)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fastchess", type=os.path.abspath, help="the path to its binary")
    parser.add_argument("--other", type=os.path.abspath, help="another install's arena command")
    parts: dict[str, Callable[[], None]] = {"throughput": lambda: throughput(arguments.fastchess)}
    parts["other"] = lambda: against(arguments.other)
    parts |= {part.__name__: part for part in (thinking, starts, scale, crowd)}
    parser.add_argument("--only", choices=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, part in parts.items():
            if arguments.only in (None, name):
                part()


if __name__ == "__main__":
    main()
