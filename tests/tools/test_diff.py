import json
from contextlib import closing
from random import Random

import pytest

from arena import Hand, ask, winning_chance
from arena.game.engine.cards import DECK, bits
from arena.tools.diff.job import _shuffled
from arena.tournament.results.lookup import find_games
from arena.tournament.results.store import Store
from benchmarks.bots.versioned import Versioned
from tests.helpers import PLAIN, ROOT, need
from tests.players.submissions.handing_in import JAVASCRIPT

SHY = """
from arena.bots.hoyle import Hoyle

class Shy(Hoyle):
    stateless = True

    def declare_king(self, view):
        return view.score != (0, 0)
"""

INLINE = "--seed", 1, "--workers", "inline"


def diff(desk, *arguments):
    return json.loads(desk.arena("diff", *arguments, "--seed", 1, "--format", "json").stdout)


@pytest.mark.slow
def test_a_change_is_found_priced_and_shown(desk):
    desk.write("shy.py", SHY)
    found = diff(desk, "shy.py", "builtin:hoyle", "--workers", 1, "--out", "one")
    assert found["games"] == 200 and 0.98 < found["agreement"] < 1
    [change] = found["differences"]
    assert (change["kind"], change["change"], change["gain"]) == ("king", "conceals", found["gain"])
    # The first point of a game is worth about 13 points of its chance.
    assert 0.11 < -found["gain"] * found["games"] / change["count"] < 0.16
    assert found["gain_interval"][0] < found["gain"] < found["gain_interval"][1] < 0
    debug = change["example"]["debug"].split()[1:]
    shown = desk.arena(*debug, "--bot", "builtin:hoyle").stdout
    assert "In the game: conceal\nNow:         declare" in shown

    assert diff(desk, "shy.py", "builtin:hoyle", "--workers", 2, "--out", "one") == found
    told = desk.arena("diff", "builtin:hoyle", "shy.py", "--seed", 1, "--out", "one").stdout
    assert "hoyle seems better than shy" in told and "This is an estimate" in told
    assert "Where it declares (declare, not conceal)" in told


def test_a_port_to_another_language_is_the_same_bot(desk):
    need("node")
    desk.write("plain.py", PLAIN)
    desk.write("ported.js", JAVASCRIPT)
    found = diff(desk, "ported.js", "plain.py", "--games", 10)
    assert (found["agreement"], found["gain_interval"], found["differences"]) == (1, [0, 0], [])


@pytest.mark.slow
def test_faults_are_named_and_not_priced(desk):
    desk.write("plain.py", PLAIN)
    fragile = 'message["legal"][-1 if message["id"] % 30 else 99]'
    desk.write("fragile.py", PLAIN.replace('message["legal"][0]', fragile))
    told = desk.arena("diff", "plain.py", "fragile.py", "--games", 4, *INLINE).stdout
    assert told.startswith("Faults left ") and "plain and fragile agree in 0.0% of " in told
    assert "part too often" in told
    assert told.count("Where it ") == told.count("  better\n") + told.count("  worse\n")
    assert "within noise" in told
    desk.write("broken.py", PLAIN.replace('message["legal"][0]', "1 / 0"))
    told = desk.arena("diff", "broken.py", "plain.py", "--games", 2, *INLINE, status=1)
    assert "no position in common" in told.stderr


@pytest.mark.slow
def test_a_difference_that_faults_hide_is_not_taken_for_none(desk):
    desk.write("plain.py", PLAIN)
    fragile = 'message["legal"][-1] if message["phase"] != "play" else "nothing"'
    desk.write("fragile.py", PLAIN.replace('message["legal"][0]', fragile))
    command = "plain.py", "fragile.py", "--games", 2, "--workers", "inline"
    assert diff(desk, *command)["coverage"] == 0
    told = desk.arena("diff", *command, "--seed", 1).stdout
    assert "mend the faults first" in told and "clearly better" not in told


def test_in_the_tricks_the_old_bot_plays_on_with_its_own_habits(desk):
    """Both lead low in one trick. No built-in rule does so, and a stand-in gets the sign wrong."""
    path = str(ROOT / "benchmarks/bots/versioned.py")
    old = {"stand": 30, "refuse": 30, "conceal": 99, "lead_low": 2, "answer_high": 0}
    versions = {"new": old | {"lead_low": 1}, "old": old}
    bots = [
        json.dumps({"name": name, "path": path, "options": versions[name]}) for name in versions
    ]
    found = diff(desk, *bots, "--games", 6, "--out", "low")

    by_old = Versioned.with_options(**old)
    total = 0
    with closing(Store(desk.path / "low")) as store:
        for record in find_games(store):
            for _, player, hand, _, action in record.decisions():
                if player.name == "new":
                    total += chance_after(hand, action, by_old)
                    total -= chance_after(hand, ask(by_old, hand.view()), by_old)
    assert found["gain"] == pytest.approx(total / 6) != 0


def chance_after(hand, action, bot):
    rest = hand.copy()
    rest.apply(action)
    while not rest.over:
        rest.apply(ask(bot, rest.view()))
    score = rest.score[hand.turn], rest.score[1 - hand.turn]
    return winning_chance(score, hand.turn != hand.dealer)


@pytest.mark.parametrize(("actions", "redealt"), [((), True), (("propose",), False)])
def test_only_cards_that_nobody_has_acted_on_are_shuffled(actions, redealt):
    hand = Hand(DECK)
    for action in actions:
        hand.apply(action)
    other = _shuffled(hand, Random(1))
    assert other.view() == hand.view() and other.held[1] == hand.held[1]
    assert other.stock != hand.stock and (other.held[0] != hand.held[0]) == redealt
    assert other.held[0] | bits(other.stock) == hand.held[0] | bits(hand.stock)
