"""People at card tables against the expert, on a real ladder that is playing.

    python -m benchmarks.table [--tables 30] [--seconds 25] [--pause 2]

The ladder's pace is taken before the tables open, while they are played at, and after they close.
A person whose game ends starts another, so the pace also pays for starting bots.
"""

import argparse
import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from random import Random
from statistics import mean, median, quantiles
from time import perf_counter, sleep
from typing import Any

from arena.ladder.registry.registry import Registry
from benchmarks.ladder import FOLDER, fast_bots, pace, ranking, served, wait_for

HOUSE_BOTS = 60  # enough to keep the ladder playing throughout


class Person:
    """An entrant who plays the expert, with random taps."""

    def __init__(self, address: str, token: str) -> None:
        self._address = address
        self._headers = {"Authorization": f"Bearer {token}"}
        self._rng = Random(token)
        page = self._request("GET", "/play")
        (self._expert,) = re.findall(r'data-opponent="(\d+)"><bdi>expert<', page)
        self._state = self._open_table()

    def play(self, seconds: float, pause: float) -> list[float]:
        """How long each real choice waited for its answer. A forced tap asks the bot nothing."""
        waits = []
        end = perf_counter() + seconds
        sleep(self._rng.uniform(0, pause))
        while perf_counter() < end:
            if self._state["prompt"]["kind"] == "over":
                self._state = self._open_table()
            legal = self._state["prompt"].get("legal", ["next"])
            move = {"stop": self._state["stop"], "action": self._rng.choice(legal)}
            began = perf_counter()
            self._state = json.loads(self._request("POST", f"{self._path}/moves", move))
            if len(legal) > 1:
                waits.append(perf_counter() - began)
            assert "forfeit" not in self._state["prompt"]["question"], self._state["prompt"]
            sleep(self._rng.uniform(0.5 * pause, 1.5 * pause))
        return waits

    def leave(self) -> None:
        self._request("DELETE", self._path)

    @property
    def _path(self) -> str:
        return f"/api/tables/{self._state['id']}"

    def _open_table(self) -> Any:
        return json.loads(self._request("POST", "/api/tables", {"opponent": self._expert}))

    def _request(self, method: str, path: str, body: object = None) -> str:
        with closing(HTTPConnection(self._address, timeout=120)) as connection:
            connection.request(method, path, json.dumps(body) if body else None, self._headers)
            response = connection.getresponse()
            text = response.read().decode()
        assert response.status == 200, text
        return text


def measure(tables: int, seconds: float, pause: float) -> None:
    bots = [*fast_bots(HOUSE_BOTS), "builtin:expert"]
    with served(bots=bots) as (_, address), ThreadPoolExecutor(tables) as threads:
        wait_for(lambda: all(row["games"] for row in ranking(address).values()))
        with closing(Registry(FOLDER)) as registry:
            tokens = [registry.people.join(f"person {n}") for n in range(tables)]
        before = pace(lambda: sleep(seconds / 3))
        with ThreadPoolExecutor(4) as arrivals:
            people = list(arrivals.map(lambda token: Person(address, token), tokens))
        waits: list[float] = []

        def play() -> None:
            for own_waits in threads.map(lambda person: person.play(seconds, pause), people):
                waits.extend(1000 * wait for wait in own_waits)

        with_tables = pace(play)
        list(threads.map(Person.leave, people))
        after = pace(lambda: sleep(seconds / 3))
    print(
        f"from a tap to the expert's answer, {len(waits)} taps at {tables} tables: half within "
        f"{median(waits):.0f} ms, 95% within {quantiles(waits, n=20)[-1]:.0f} ms (target 300)\n"
        f"games a second with those tables, against none: {with_tables:.0f} / the mean of "
        f"{before:.0f} and {after:.0f} = {with_tables / mean([before, after]):.2f} (target ≥ 0.7)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=25, help="of play at the tables")
    parser.add_argument("--pause", type=float, default=2, help="seconds between a person's taps")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(arguments.tables, arguments.seconds, arguments.pause)


if __name__ == "__main__":
    main()
