"""What people naturally write about a card or a view comes out right, or fails loudly."""

import json
import pickle
import sys

import numpy as np
import pytest

from arena import Card, ConfigError, Rank, View, ask, load_bot, make_view
from arena.sdk.loader import MISSPELT, describe
from arena.sdk.never_true import NEVER_TRUE, find_never_true_tests

BOT = """\
from collections import Counter
from arena import Bot
POINTS = dict(zip("JQK", [1, 2, 3]))

class Mine(Bot):
    COURTS = {{"J", "Q", "K"}}

    def play(self, view):
        card = view.legal[0]
        rank = card.rank
        return card if {} else view.legal[-1]
"""


@pytest.fixture(autouse=True)
def time_enough_on_a_busy_machine(monkeypatch):
    monkeypatch.setattr("arena.sdk.never_true._SECONDS", 60)


def warnings_for(source):
    variables = {"__name__": "bot"}
    exec(compile(source, "bot.py", "exec"), variables)
    return find_never_true_tests(variables["Mine"], {"bot.py": source})


def test_a_rank_equals_its_letter():
    king = Card("KH").rank
    for word in "K", "k", "king", "King", 14, 14.0, Rank.KING:
        assert (king == word, word == king, king != word) == (True, True, False)
        assert Rank(word) is king
    for other in "Q", "KH", "", 13, None, Rank.QUEEN:
        assert (king == other, king != other) == (False, True)
    assert king in ("K", "Q") and king.letter in "KQ"
    assert Card("TH").rank == "10" and Card("10H").rank == "T"


def test_a_rank_is_still_a_number():
    king = Card("KH").rank
    assert ({14: "x"}[king], king - 7, list(range(15))[king]) == ("x", 7, 14)
    assert (str(king), repr(king)) == ("14", "<Rank.KING: 14>")
    assert json.dumps({king: king}) == '{"14": 14}'
    assert (king == np.array([king, 7])).tolist() == [True, False]
    assert pickle.loads(b"carena.engine.cards\nRank\n(I14\ntR.") is king


@pytest.mark.parametrize("test", ['rank in "KQ"', 'rank >= "J"', "POINTS[rank]", 'rank + "H"'])
def test_an_error_for_a_letter_has_the_way_out(test):
    variables = {}
    exec(BOT.format(test), variables)
    with pytest.raises((TypeError, KeyError), match=r"card\.rank\.letter"):
        ask(variables["Mine"](), make_view("8H QH KH 7C TS", turned="8S"))


@pytest.mark.parametrize(
    "test",
    [
        'card.rank in {"K", "Q"}',
        'card.rank in {"7", "8"} or {14: 0}.get(card.rank)',
        "dict(K=8, Q=7).get(card.rank, 0)",
        "self.COURTS & {c.rank for c in view.hand}",
        'Counter(c.rank for c in view.hand)["K"]',
        'str(card.rank) in "KQ"',
        'str(card.rank) in "9TA"',
        'card.rank.name in ("K", "Q")',
        'card.suit == "hearts"',
        'view.trump in ("h", "d")',
        'view.dealer == "me"',
        "view.ended_by == True",
    ],
)
def test_what_would_be_false_in_silence_is_found(test):
    (warning,) = warnings_for(BOT.format(test))
    assert warning.startswith(f"{NEVER_TRUE}bot.py, line 11")


@pytest.mark.parametrize(
    "test",
    [
        'view.dealer is True or view.dealer == "me"',
        'view.trump == "H" or view.trump == "hearts"',
        'card.rank in {"K", "Q"} or card.rank in {13, 14}',
        "POINTS.get(card.rank, POINTS.get(card.rank.letter))",
        "(POINTS[rank] if isinstance(rank, str) else rank > 11)",
        '"K" in [c.rank for c in view.hand] or "K" in {c[0] for c in view.hand}',
        "card == min(view.legal, key=lambda c: (c.suit, c.rank))",
        'str(card.rank) in ("13", "14")',
        '__import__("os").getpid() % 2',
    ],
)
def test_a_right_bot_is_not_refused(test):
    assert not warnings_for(BOT.format(test))


def test_the_trials_leave_no_trace(tmp_path, capfd):
    file = tmp_path / "learnt"
    assert not warnings_for(BOT.format(f"print(rank, flush=True) or open({str(file)!r}, 'w')"))
    assert not file.exists() and capfd.readouterr() == ("", "")


def test_a_bot_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr("arena.sdk.never_true._SECONDS", 0.05)
    assert not warnings_for(BOT.format("rank in self.COURTS or sum(iter(int, 1))"))


@pytest.mark.parametrize(
    "helper",
    [
        "def discards(self, view): ...",
        "def king(self): ...",
        "def respond(self, view): ...\ndef train(bot, view): bot.respond(view)",
    ],
)
def test_a_helper_is_not_taken_for_a_misspelt_method(tmp_path, helper):
    (tmp_path / "bot.py").write_text(f"from arena import Bot\nclass Mine(Bot):\n    {helper}\n")
    about = describe(sys.modules[type(load_bot(tmp_path / "bot.py")).__module__], []).decode()
    assert "never calls" in about and MISSPELT not in about


def test_a_bots_own_cards_may_have_letters():
    own = 'from collections import namedtuple\nOwn = namedtuple("Own", "rank suit")\n'
    assert not warnings_for(
        own + BOT.format('Own(*card).rank in {"K"} or Own(*card).suit == "hearts"')
    )


def test_a_view_from_a_pickle_has_its_cards():
    view = make_view("8H QH KH 7C TS", turned="8S")
    stored = View.__new__(View)
    stored.__setstate__(
        (None, {"fields": view.fields, "rules": view.rules, "_salt": 1, "_rng": None})
    )
    for copy in stored, pickle.loads(pickle.dumps(view)):
        assert (copy.trump, copy.hand) == ("S", view.hand)


def test_a_new_bot_with_a_slip_is_refused(desk):
    desk.write("mine/points.py", BOT.format("POINTS.get(card.rank)"))
    desk.write("mine/bot.py", "from points import Mine\n\nclass Main(Mine): ...\n")
    told = desk.arena("check", "mine", "--sandbox", "off", status=1).stdout
    assert "FAIL  a test is never true: points.py, line 11" in told
    with pytest.raises(ConfigError, match=r"card\.rank\.letter"):
        load_bot(desk.path / "mine/points.py")
    desk.config("mine", "builtin:random", "builtin:hoyle", games=2)
    (left_out,) = desk.run()["left_out"]
    assert "points.py, line 11" in left_out["reason"]


def test_a_notebooks_cells_are_read(desk):
    cell = {"cell_type": "code", "metadata": {}, "source": BOT.format("POINTS.get(card.rank)")}
    desk.write("mine.ipynb", json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    told = desk.arena("check", "mine.ipynb", "--sandbox", "off", status=1).stdout
    assert "FAIL  a test is never true: cell 1, line 11" in told
