"""A real ladder on loopback, while it plays.

    python -m benchmarks.ladder [--only placing|uploads|disk|crowd] [--seconds 30] [--games 1000000]

placing  a newcomer's firm rating among 60 quick bots, without and with 3 that think for 0.9 s
uploads  the answer to an upload while 50 visitors load bots' pages
disk     the folder after 200 uploads of a bot that is built, by two entrants while play is paused
crowd    the ranking page, the pace and the memory while 50 visitors load that page

The crowd's past games are copies of one game, won as made-up strengths have it, 20 to a pairing.
"""

import argparse
import json
import re
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, closing, contextmanager, suppress
from dataclasses import asdict, replace
from http.client import HTTPConnection, HTTPException
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median, quantiles
from time import perf_counter, sleep
from typing import Any, NamedTuple
from zipfile import ZipFile

import httpx
import psutil

from arena.game.match.pairing import Pairing
from arena.game.match.played import Played, Series
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import Status
from arena.ladder.service.storage import SWEEP_EVERY
from arena.ladder.status import FIRM
from arena.players.entry import Entry
from arena.players.hosting.spawner import folders_of
from arena.tournament.results.store import Store
from benchmarks.overhead import ARENA, BOTS, ENV, tournament

ENTRANTS = 200
VERSIONS = 10
READERS = 50
FOLDER = Path("results/live")
Waits = list[float | None]  # seconds, or None for an error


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


def fast_bots(bots: int) -> list[dict[str, Any]]:
    return [{"name": f"bot{n}", "path": str(BOTS / "by_hand.py")} for n in range(bots)]


def ranking(address: str) -> dict[str, Any]:
    with closing(HTTPConnection(address)) as connection:
        connection.request("GET", "/api/v1/ranking")
        return {row["bot"]: row for row in json.load(connection.getresponse())["ranking"]}


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        sleep(0.1)


def invited(address: str, name: str) -> httpx.Client:
    with closing(Registry(FOLDER)) as registry:
        token = registry.people.join(name)
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=f"http://{address}", headers=headers, timeout=120, trust_env=False)


def send(entrant: httpx.Client, content: bytes, name: str = "bot.py") -> int:
    """The id of the upload."""
    answer = entrant.post("/api/v1/submissions", files={"file": (name, content)})
    return int(answer.raise_for_status().json()["id"])


def wait_for_acceptance(entrant: httpx.Client, upload: int) -> None:
    def status() -> str:
        return str(entrant.get(f"/api/v1/submissions/{upload}").json()["status"])

    wait_for(lambda: status() != "queued")
    assert status() == "accepted"


def a_bot(comment: object) -> bytes:
    return f"{(BOTS / 'by_sdk.py').read_text()}# {comment}\n".encode()


def is_firm(row: dict[str, Any]) -> bool:
    return not FIRM.games_needed(row["sigma"], row["games"])


def newcomer(address: str, name: str) -> tuple[float, float, float]:
    """Seconds from its upload until the verdict, a provisional rank, and a firm one."""
    with closing(invited(address, name)) as entrant:
        began = perf_counter()
        wait_for_acceptance(entrant, send(entrant, a_bot(name)))
    verdict = perf_counter() - began
    wait_for(lambda: ranking(address).get(name, {}).get("games"))
    ranked = perf_counter() - began
    wait_for(lambda: is_firm(ranking(address)[name]))
    return verdict, ranked, perf_counter() - began


def placing_among(slow_bots: int) -> float:
    """The median of the seconds until a firm rating. It goes on in the same folder.

    The slow bots are one version, so the ladder knows their pace once one has played a game.
    """
    quick = fast_bots(60)
    slow: list[dict[str, Any]] = [
        {"name": f"slow{n}", "path": str(BOTS / "by_hand.py"), "options": {"think": 0.9}}
        for n in range(slow_bots)
    ]
    with served(bots=quick + slow, limits={"move": 2}) as (_, address):

        def has_warmed_up() -> bool:
            rows = ranking(address)
            is_known = not slow or any(rows[bot["name"]]["games"] for bot in slow)
            return is_known and all(is_firm(rows[bot["name"]]) for bot in quick)

        wait_for(has_warmed_up)
        times = [newcomer(address, f"entrant {slow_bots}{letter}") for letter in "abc"]
    print(f"among 60 quick bots and {slow_bots} slow ones, from an upload to")
    stages = "a verdict", "a provisional rank (target < 30 s)", "a firm rating"
    for stage, seconds in zip(stages, zip(*times, strict=True), strict=True):
        print(f"  {stage}: {median(seconds):.1f} s, at worst {max(seconds):.1f}", flush=True)
    return median(firm for *_, firm in times)


def placing() -> None:
    without = placing_among(0)
    print(f"with slow bots against without: {placing_among(3) / without:.2f} (target ≤ 3)")


def built_bot(number: int) -> bytes:
    """An archive of 20 kB, whose build makes 5 MB."""
    build = "head -c 5000000 /dev/urandom > table.bin"
    archive = BytesIO()
    with ZipFile(archive, "w") as files:
        files.writestr("bot.yaml", f"build: {build}\ncommand: python3 bot.py\n")
        files.writestr("bot.py", (BOTS / "by_hand.py").read_text())
        files.writestr("weights.bin", Random(number).randbytes(20_000))
    return archive.getvalue()


def bytes_in(path: Path) -> int:
    files = [path, *path.rglob("*")]
    return sum(file.stat().st_size for file in files if file.is_file() and not file.is_symlink())


def disk(uploads: int) -> None:
    """An entrant's uploads are checked one at a time, so it takes two to use two cores."""
    with ExitStack() as stack:
        _, address = stack.enter_context(served(bots=fast_bots(2), ladder={"uploads": "1000/day"}))
        registry = stack.enter_context(closing(Registry(FOLDER)))
        registry.settings.pause(True)
        entrants = [stack.enter_context(closing(invited(address, name))) for name in ("Ada", "Bo")]
        for number in range(uploads):
            send(entrants[number % 2], built_bot(number), "bot.zip")
        wait_for(lambda: not registry.snapshot().queue)
        sleep(2 * SWEEP_EVERY + 2)  # a version's files outlast one sweep
        snapshot = registry.snapshot()
    assert all(version.status is Status.ACCEPTED for version in snapshot.versions.values())
    playing = snapshot.playing.values()
    folders = {folder for entry in playing for folder in folders_of(FOLDER / "bots", entry)}
    builds = sum(map(bytes_in, folders))
    sent = bytes_in(FOLDER / "uploads")
    games = bytes_in(FOLDER / "arena.db")
    whole = bytes_in(FOLDER)
    print(
        f"after {uploads} uploads the folder has {whole / 1e6:.1f} MB: uploads {sent / 1e6:.1f}, "
        f"games {games / 1e6:.1f}, playing builds {builds / 1e6:.1f}\n"
        f"without those builds, against uploads and games: "
        f"{(whole - builds) / (sent + games):.2f} (target ≤ 2)"
    )


def add_playing_version(registry: Registry, entrant: int, number: int, entry: Entry) -> None:
    """Write its rows directly. An upload and its verdict would read the whole registry twice."""
    version = registry.insert(
        "versions",
        entrant=entrant,
        number=number,
        uploaded=0,
        file="bot.py",
        status=Status.ACCEPTED,
        entry=json.dumps(asdict(entry)),
    )
    registry.update("entrants", entrant, active=version)


def fill(games: int) -> None:
    """A ladder of 200 entrants with ten versions each."""
    tournament(200)
    Path("results/cup").rename(FOLDER)
    rng = Random(1)
    with closing(Store(FOLDER, writing=True)) as store, closing(Registry(FOLDER, True)) as registry:
        game = next(store.records(store.pairings(store.field)[0])).played
        model = store.entries[store.field[0]]
        players = []
        move = store.clock(store.field[0]).mean or 0  # matchmaking goes by a bot's known pace
        for n in range(ENTRANTS):
            registry.people.join(f"team{n:03}")
        with registry.transaction() as snapshot:
            for number in range(1, VERSIONS + 1):
                for entrant in snapshot.entrants.values():
                    entry = replace(model, name=entrant.key, options={"version": number})
                    add_playing_version(registry, entrant.id, number, entry)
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
    before = stored_games()
    began = perf_counter()
    meanwhile()
    return (stored_games() - before) / (perf_counter() - began)


def read(address: str, seconds: float, pause: float, seed: int, of_bots: bool = False) -> Waits:
    """Load the ranking again and again, or the pages of bots."""
    rng = Random(seed)
    end = perf_counter() + seconds
    waits: Waits = []
    sleep(rng.random() * pause)
    with closing(HTTPConnection(address, timeout=30)) as connection:
        while perf_counter() < end:
            began = perf_counter()
            try:
                connection.request("GET", f"/bots/{rng.randint(1, ENTRANTS)}" if of_bots else "/")
                response = connection.getresponse()
                page = response.read()
                has_all = of_bots or page.count(b'id="bot-') == ENTRANTS
                is_whole = response.status == 200 and has_all
            except (OSError, HTTPException):
                is_whole = False
                connection.close()
            waits.append(perf_counter() - began if is_whole else None)
            sleep(pause)
    return waits


def summary(waits: Waits) -> str:
    times = [1000 * wait for wait in waits if wait is not None]
    return (
        f"half within {median(times):.0f} ms, 95% within {quantiles(times, n=20)[-1]:.0f} ms, "
        f"{waits.count(None)} errors in {len(waits)}"
    )


def uploads_in_a_crowd(games: int, seconds: float) -> None:
    """The visitors do not pause."""
    fill(games)
    answers: Waits = []
    with (
        served(bots=[], ladder={"uploads": "1000/day"}) as (_, address),
        closing(invited(address, "Ada")) as entrant,
        ThreadPoolExecutor(READERS) as threads,
    ):
        ranking(address)
        readers = [threads.submit(read, address, seconds, 0, n, True) for n in range(READERS)]
        while not any(reader.done() for reader in readers):
            sleep(0.5)
            began = perf_counter()
            send(entrant, a_bot(len(answers)))
            answers.append(perf_counter() - began)
        pages = [wait for reader in readers for wait in reader.result()]
    print(f"bots' pages at {games:,} games: {summary(pages)}")
    print(f"an upload's answer meanwhile: {summary(answers)} (target: 95% within 1000 ms)")


class Load(NamedTuple):
    pace: float
    waits: Waits
    megabytes: float  # the most that the server's processes held together, without the bots


def under_load(games: int, seconds: float, pause: float) -> Load:
    fill(games)
    waits: Waits = []
    sizes = []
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
    print(
        f"the ranking page: {summary(large.waits)} (target: 95% within 200 ms)\n"
        f"games a second against arena run: {large.pace:.0f} / {alone:.0f} = "
        f"{large.pace / alone:.2f} (target ≥ 0.6)\n"
        f"megabytes at {games:,} games against {games // 10:,}: {large.megabytes:.0f} / "
        f"{small.megabytes:.0f} = {large.megabytes / small.megabytes:.2f} (target ≤ 1.5)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["placing", "uploads", "disk", "crowd"])
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=30, help="of reading")
    parser.add_argument("--pause", type=float, default=1, help="seconds between rankings")
    parser.add_argument("--uploads", type=int, default=200)
    given = parser.parse_args()
    benchmarks: dict[str, Callable[[], None]] = {
        "placing": placing,
        "uploads": lambda: uploads_in_a_crowd(given.games, given.seconds),
        "disk": lambda: disk(given.uploads),
        "crowd": lambda: crowd(given.games, given.seconds, given.pause),
    }
    for name in [given.only] if given.only else benchmarks:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            benchmarks[name]()


if __name__ == "__main__":
    main()
