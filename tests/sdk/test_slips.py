"""What people naturally write about a card or a view comes out right, or fails loudly."""

import json
import pickle

import numpy as np
import pytest

from arena import Card, ConfigError, Rank, View, ask, load_bot, make_view
from arena.sdk.slips import NEVER_TRUE, find_slips

BOT = """\
from arena import Bot

POINTS = dict(zip("JQK", [1, 2, 3]))

class Mine(Bot):
    COURTS = {{"J", "Q", "K"}}

    def play(self, view):
        card = view.legal[0]
        rank = card.rank
        return card if {} else view.legal[-1]
"""


def slips(source):
    variables = {"__name__": "bot"}
    exec(compile(source, "bot.py", "exec"), variables)
    return find_slips(variables["Mine"], {"bot.py": source})


def refusals(source):
    return [slip for slip in slips(source) if slip.startswith(NEVER_TRUE)]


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
        'card.rank not in set("KQ")',
        "rank in self.COURTS",
        "POINTS.get(card.rank, 0)",
        '{"K": 1}.get(rank)',
        '"K" in {c.rank for c in view.hand}',
        'Counter(c.rank for c in view.hand)["K"]',
        'card.rank == "13"',
        'card.suit == "hearts"',
        'view.trump in ("h", "d")',
        'view.dealer == "me"',
        "view.king == True",
        'view.phase == "lead"',
        'view.lead == "10H"',
        "max(view.hand, key=lambda c: POINTS.get(c.rank, 0))",
    ],
)
def test_what_would_be_false_in_silence_is_found(test):
    (slip,) = slips(BOT.format(test))
    assert slip.startswith(f"{NEVER_TRUE}bot.py, line 11")


HELPERS = """
    def worth(self, card):
        return POINTS.get(card.rank, 0)

def is_dealer(view):
    return view.dealer == "me"

def is_heart(card):
    return card.suit == "hearts"
"""


@pytest.mark.parametrize(
    "use", ["max(view.legal, key=self.worth)", "is_dealer(view)", "is_heart(view.turned)"]
)
def test_the_view_and_its_cards_are_followed_into_helpers(use):
    assert len(refusals(BOT.format(use) + HELPERS)) == 1


@pytest.mark.parametrize(
    "test",
    [
        "True",  # the helpers are never called
        'view.dealer == "me" or view.dealer is True',
        'view.king != True and view.king != "me"',
        "is_dealer(view) or view.dealer",
        "is_dealer(self.options.window)",
        'any(view.dealer == "me" for view in self.windows)',
        'self.options.tailor.suit == "grey"',
        "is_heart(self.convert(card))",
        'rank in ("K", 14) and rank in {"K", 14}',
        "POINTS.get(rank, POINTS.get(rank.letter))",
        "POINTS.get(rank, POINTS.get(card[0]))",
        "(POINTS[rank] if isinstance(rank, str) else 0)",
        "POINTS.update({14: 3}) is None and POINTS.get(rank)",
        "self.fill(self.COURTS) and rank in self.COURTS",
    ],
)
def test_a_bot_that_may_be_right_is_not_refused(test):
    assert not refusals(BOT.format(test) + HELPERS)


def test_a_card_of_unknown_origin_gets_a_warning():
    (slip,) = slips(BOT.format('self.best(view).rank in {"K"}'))
    assert slip.startswith("a test may never be true: bot.py, line 11")


@pytest.mark.parametrize(
    "test",
    [
        '"K" in [c.rank for c in view.hand] or "K" in {c[0] for c in view.hand}',
        'card.rank in ("K", "Q") or card.rank == "K"',
        "card[0] in self.COURTS or POINTS.get(rank.letter)",
        'card.rank in {13, 14} or {"total": 0}.get(rank)',
        'view.phase in ("play", "lead") or view.king == "me" or view.dealer == True',
        'view.trump in "HD" and view.lead == "TH"',
    ],
)
def test_what_can_be_true_is_left_alone(test):
    assert not slips(BOT.format(test))


def test_a_bots_own_cards_may_have_letters():
    own = 'from collections import namedtuple\nOwn = namedtuple("Own", "rank suit")\n'
    assert not slips(own + BOT.format('Own(*card).rank in {"K"} or Own(*card).suit == "hearts"'))


def test_a_view_from_a_pickle_has_its_cards():
    view = make_view("8H QH KH 7C TS", turned="8S")
    stored = View.__new__(View)
    stored.__setstate__(
        (None, {"fields": view.fields, "rules": view.rules, "_salt": 1, "_rng": None})
    )
    for copy in stored, pickle.loads(pickle.dumps(view)):
        assert (copy.trump, copy.hand) == ("S", view.hand)


def test_a_new_bot_with_a_slip_is_refused(desk):
    desk.write("mine/points.py", BOT.format("POINTS.get(rank)"))
    desk.write("mine/bot.py", "from points import Mine\n\nclass Main(Mine): ...\n")
    told = desk.arena("check", "mine", "--sandbox", "off", status=1).stdout
    assert "FAIL  a test is never true: points.py, line 11" in told
    with pytest.raises(ConfigError, match="never finds a rank"):
        load_bot(desk.path / "mine/points.py")


def test_a_notebooks_cells_are_read(desk):
    cell = {"cell_type": "code", "metadata": {}, "source": BOT.format("POINTS.get(rank)")}
    desk.write("mine.ipynb", json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    told = desk.arena("check", "mine.ipynb", "--sandbox", "off", status=1).stdout
    assert "FAIL  a test is never true: cell 1, line 11" in told
