"""A real ladder on loopback, while it plays.

    python -m benchmarks.ladder [--only placing|crowd] [--seconds 60] [--games 1000000] [--pause 1]

The crowd's past games are copies of one game, won as made-up strengths have it, 20 to a pairing.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median, quantiles
from time import perf_counter, sleep
from typing import Any, NamedTuple

import psutil

from arena.config.ladder import Quota
from arena.ladder.client import Client
from arena.ladder.registry.registry import Registry
from arena.ladder.status import PLACED
from arena.match.pairing import Pairing
from arena.match.played import Played, Series
from arena.results.store import Store
from benchmarks.overhead import ARENA, BOTS, ENV, tournament

ENTRANTS, VERSIONS, READERS = 200, 10, 50
FOLDER = Path("results/live")


@contextmanager
def running(*arguments: str, **config: Any) -> Iterator[psutil.Popen]:
    Path("live.yaml").write_text(json.dumps(config))
    with psutil.Popen([ARENA, *arguments], stdout=subprocess.PIPE, text=True, env=ENV) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def served(**config: Any) -> Iterator[tuple[psutil.Popen, str]]:
    with running("serve", "live.yaml", "--port", "0", **config) as process:
        (address,) = re.findall(r"http://(\S+)", process.stdout.readline())
        yield process, address


def fast_bots(bots: int) -> list[dict[str, str]]:
    return [{"name": f"bot{n}", "path": str(BOTS / "by_hand.py")} for n in range(bots)]


def ranking(address: str) -> dict[str, Any]:
    with closing(HTTPConnection(address)) as connection:
        connection.request("GET", "/api/v1/ranking")
        return {row["bot"]: row for row in json.load(connection.getresponse())["ranking"]}


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        sleep(0.2)


def upload(address: str, name: str) -> tuple[float, float, float]:
    """Seconds until the verdict, a provisional rank, and a firm one."""
    with closing(Registry(FOLDER)) as registry:
        token = registry.people.invite([name])[name]
    Path("new.py").write_text(f"{(BOTS / 'by_sdk.py').read_text()}# {name}\n")
    began = perf_counter()
    found = Client(f"http://{address}", token).submit(Path("new.py"), lambda note: None)
    assert found["status"] == "accepted", found
    verdict = perf_counter() - began
    wait_for(lambda: ranking(address).get(name, {}).get("games"))
    ranked = perf_counter() - began
    wait_for(lambda: not PLACED.lacks(*map(ranking(address)[name].get, ("sigma", "games"))))
    return verdict, ranked, perf_counter() - began


def placing() -> None:
    with served(bots=fast_bots(60)) as (_, address):
        wait_for(lambda: all(row["games"] for row in ranking(address).values()))
        times = [upload(address, f"entrant {letter}") for letter in "abcde"]
    stages = "a verdict", "a provisional rank (target < 30 s)", "a firm rating"
    for stage, seconds in zip(stages, zip(*times, strict=True), strict=True):
        print(f"from an upload to {stage}: {median(seconds):.1f} s, at worst {max(seconds):.1f}")


def fill(games: int) -> None:
    """A ladder of 200 entrants with ten versions each."""
    tournament(200)
    Path("results/cup").rename(FOLDER)
    rng, quota = Random(1), Quota(VERSIONS, "day")
    with closing(Store(FOLDER, writing=True)) as store, closing(Registry(FOLDER, True)) as registry:
        game = next(store.records(store.pairings(store.field)[0])).played
        model, players = store.entries[store.field[0]], []
        move = store.clock(store.field[0]).mean or 0  # matchmaking goes by a bot's known pace
        registry.people.invite(f"team{n:03}" for n in range(ENTRANTS))
        for number in range(VERSIONS):
            for entrant in registry.snapshot().entrants.values():
                entry = replace(model, name=entrant.key, options={"version": number})
                added = registry.versions.add(entrant, "bot.py", BytesIO(), quota)
                registry.versions.judge(registry.snapshot().versions[added], "", entry)
                players.append(store.enter(entry))
        strength = {player: rng.lognormvariate(0, 0.3) for player in players}

        def series(pairing: Pairing) -> Series:
            odds = ([strength[player] for player in pairing.seated(n)] for n in range(20))
            winners = (rng.choices((0, 1), weights)[0] for weights in odds)
            played = Series(pairing, [Played(n, won, game.packed) for n, won in enumerate(winners)])
            for clock in played.clocks:
                clock.add_batch(280 * move, 280)
            return played

        pairings: set[Pairing] = set()
        while 20 * len(pairings) < games:  # versions meet those of about their own time
            one = rng.randrange(len(players))
            other = players[(one + rng.randrange(1, ENTRANTS)) % len(players)]
            pairings.add(Pairing.of(players[one], other))
        store.add(map(series, sorted(pairings)), [True])
        store.rank([], replace(store.settings, count_retired=True))
    with closing(sqlite3.connect(FOLDER / "arena.db")) as db, db:  # the two that made the model
        for table, column in ("games", "first"), ("habits", "bot"), ("clocks", "player"):
            db.execute(f"DELETE FROM {table} WHERE {column} IN (1, 2)")
        db.execute("DELETE FROM players WHERE id IN (1, 2)")


def stored_games() -> int:
    with suppress(sqlite3.OperationalError):
        address = f"file:{FOLDER}/arena.db?mode=ro"
        with closing(sqlite3.connect(address, 60, uri=True)) as db:
            return int(db.execute("SELECT count(*) FROM games").fetchone()[0])
    return 0


def pace(meanwhile: Callable[[], None]) -> float:
    """Games a second, from when the first new ones are stored."""
    before = stored_games()
    while stored_games() == before:
        sleep(1)
    before, began = stored_games(), perf_counter()
    meanwhile()
    return (stored_games() - before) / (perf_counter() - began)


def read(address: str, seconds: float, pause: float, seed: int) -> list[float | None]:
    """How long each whole ranking page took. None is an error."""
    end, waits = perf_counter() + seconds, list[float | None]()
    sleep(Random(seed).random() * pause)
    with closing(HTTPConnection(address, timeout=30)) as connection:
        while (began := perf_counter()) < end:
            try:
                connection.request("GET", "/")
                is_whole = connection.getresponse().read().count(b'id="bot-') == ENTRANTS
            except (OSError, HTTPException):
                is_whole = False
                connection.close()
            waits.append(perf_counter() - began if is_whole else None)
            sleep(pause)
    return waits


class Load(NamedTuple):
    pace: float
    waits: list[float | None]
    megabytes: float  # the most that the server's processes held together, without the bots


def under_load(games: int, seconds: float, pause: float) -> Load:
    fill(games)
    waits, sizes = list[float | None](), []
    with served(bots=[]) as (server, address), ThreadPoolExecutor(READERS) as threads:

        def browse() -> None:
            readers = [threads.submit(read, address, seconds, pause, n) for n in range(READERS)]
            while not all(reader.done() for reader in readers):
                with suppress(psutil.Error):
                    sizes.append(sum(p.memory_info().rss for p in [server, *server.children()]))
                sleep(0.5)
            waits.extend(wait for reader in readers for wait in reader.result())

        ranking(address)
        return Load(pace(browse), waits, max(sizes) / 1e6)


def crowd(games: int, seconds: float, pause: float) -> None:
    small, large = (under_load(number, seconds, pause) for number in (games // 10, games))
    shutil.rmtree("results")
    with running("run", "live.yaml", bots=fast_bots(ENTRANTS), sandbox="required"):
        alone = pace(lambda: sleep(seconds))
    waits = [1000 * wait for wait in large.waits if wait is not None]
    print(
        f"the ranking page, {len(large.waits) / seconds:.0f} a second: half within "
        f"{median(waits):.0f} ms, 95% within {quantiles(waits, n=20)[-1]:.0f} ms (target 200), "
        f"{large.waits.count(None)} errors\n"
        f"games a second against arena run: {large.pace:.0f} / {alone:.0f} = "
        f"{large.pace / alone:.2f} (target ≥ 0.6)\n"
        f"megabytes at {games:,} games against {games // 10:,}: {large.megabytes:.0f} / "
        f"{small.megabytes:.0f} = {large.megabytes / small.megabytes:.2f} (target ≤ 1.5)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["placing", "crowd"])
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=60, help="of reading")
    parser.add_argument("--pause", type=float, default=1, help="seconds between a reader's pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if arguments.only != "crowd":
            placing()
        if arguments.only != "placing":
            crowd(arguments.games, arguments.seconds, arguments.pause)


if __name__ == "__main__":
    main()
