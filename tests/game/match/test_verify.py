import io
import json

import pytest

from arena.game.match.verify import verify
from tests.helpers import DATA

BOOK = (DATA / "published-hands.jsonl").read_text()


def problems(data):
    return list(verify(io.BufferedReader(io.BytesIO(data))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_published_hands_are_correct(encoding):
    assert problems((BOOK + "\n").replace("\n", "\r\n").encode(encoding)) == [None] * 3


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (
            '[0, "JC"]',
            '[0, "8D"]',
            "hand 1, step 3: seat 0 played 8D, but must beat the TC with JC",
        ),
        ('[0, "JC"]', '[1, "JC"]', "step 3: it is the turn of seat 0"),
        ('"TH"]]', '"TH"], [0, "TH"]]', "step 12: the hand is over"),
        ('"score": [3, 3]}', '"score": [3, 4]}', "score after step 11: the record has [3, 4]"),
        ('"score": [3, 3], ', '"score": [4, 3], ', "final score"),
        ('"winner": null', '"winner": 1', "winner: the record has 1"),
        ("QD TD TC", "QD QD TC", "deck: QD is there twice"),
        ('"target": 5', '"goal": 5', "rules: got an unexpected keyword argument 'goal'"),
        ('"format": 1', '"format": 2', "reads format 1, not 2"),
        ('"hands"', '"hand"', "not a game record"),
    ],
)
def test_one_change_is_found_and_named(right, wrong, words):
    record = BOOK.splitlines()[2]
    assert right in record
    assert words in problems(record.replace(right, wrong).encode())[0]


def test_the_command_accepts_an_export_with_forfeits_and_exits_1_on_a_wrong_one(cup):
    games = cup.games()
    assert any(game["forfeit"] for game in games)
    games[4]["winner"] ^= 1
    told = cup.arena("verify", "-", typed="\n".join(map(json.dumps, games)), status=1).stdout
    assert f"line 5, game {games[4]['id']}, winner" in told
    assert told.endswith("360 records checked: 1 wrong.\n")


def test_a_line_past_the_limit_is_refused_and_the_next_is_read():
    found = problems(b"[" * (3 << 20) + b"\n" + BOOK.splitlines()[0].encode() + b"\nnonsense")
    assert "over the limit of 1 MB" in found[0] and found[1] is None and "line 3" in found[2]


def test_a_double_and_a_pair_with_other_decks_are_named(cup):
    games = [game for game in cup.games() if game["hands"]]
    a, b, other_a, other_b = games[:4]

    def found(*records):
        return problems("\n".join(map(json.dumps, records)).encode())

    assert "it is there twice, first on line 1" in found(a, b, a)[2]
    forged = other_b | {"id": b["id"]}
    assert f"hand 1, deck: it differs from that of {a['id']} on line 1" in found(a, forged)[1]
    another_tournament = other_a | {"id": a["id"]}, forged
    assert found(a, b, *another_tournament) == [None] * 4
