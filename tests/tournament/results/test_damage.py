"""Damage is always noticed and named, and what is sound can be saved."""

import json
import random
import subprocess

import pytest

from arena.errors import ArenaError
from arena.tournament.results.salvage import readable_records
from tests.helpers import ARENA, DATA


@pytest.fixture
def whole(cup):
    return (cup.path / "results/cup/arena.db").read_bytes()


def put(desk, content):
    desk.write("results/cup/arena.lock", "")
    return desk.write("results/cup/arena.db", bytes(content)).parent


def read(folder):
    games = []
    try:
        games.extend(json.dumps(record.as_json()) for record in readable_records(folder))
    except ArenaError as error:
        return games, str(error)
    return games, None


def test_a_store_that_was_cut_is_refused_saved_and_moved_aside(desk, cup, whole):
    put(desk, whole[:-1000])
    desk.config("builtin:hoyle", "builtin:random")
    for command in ("rank", "results/cup"), ("report", "results/cup"), ("run", "cup.yaml"):
        assert "results/cup/arena.db is damaged" in desk.arena(*command, status=1).stderr
    saved = desk.arena("export", "results/cup", status=1)
    games = saved.stdout.splitlines()
    assert len(games) > 300 and set(games) <= set(cup.export().splitlines())
    assert f"{len(games)} games could be read" in saved.stderr
    assert desk.run("--fresh")["games"] == 4
    assert (desk.path / "results/cup.old-1/arena.db").read_bytes() == whole[:-1000]


def test_one_changed_byte_never_changes_a_result_unnoticed(desk, whole):
    games, _ = read(put(desk, whole))
    rng, noticed = random.Random(1), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for place in [16, 18, 60, 68, 100, 103, *rng.sample(used, 25)]:
        changed = bytearray(whole)
        changed[place] ^= 1 << rng.randrange(8)
        found, error = read(put(desk, changed))
        assert set(found) <= set(games) if error else found == games, place
        noticed += bool(error)
    assert noticed > 20


def test_a_store_in_format_1_that_was_cut_is_noticed_too(desk):
    put(desk, (DATA / "format-1.db").read_bytes()[:-1000])
    assert "is damaged" in desk.arena("rank", "results/cup", status=1).stderr


@pytest.mark.parametrize(
    ("redirection", "words"),
    [(">&-", "standard output is closed"), (">/dev/full", "cannot write to standard output")],
)
def test_an_export_that_cannot_be_written_says_so(cup, redirection, words):
    command = ["sh", "-c", f'"$0" export results/cup {redirection}', *ARENA]
    result = subprocess.run(command, cwd=cup.path, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert words in result.stderr
