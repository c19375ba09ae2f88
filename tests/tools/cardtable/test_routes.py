import json
import re

import httpx
import psutil
import pytest

from arena import make_view
from arena.game.engine.hand import Hand
from arena.game.engine.rules import PRESETS, Rules
from arena.game.master.player import favourite
from arena.search import action_values
from arena.tools.cardtable.lessons import new_lessons
from arena.tools.cardtable.prompts import decision
from arena.tools.cardtable.tables import TableLimits
from tests.helpers import wait_for
from tests.tools.cardtable.playing import TALKER, VARIED, Sitter, views_at_stops

# Seat 1 is the elder, and seat 0 holds the king of trumps.
DEALT = "7C8C9CTCAC" + "KH7H7S8S9S" + "8H"


def bots_running():
    return list(filter(is_the_bot, psutil.Process().children(recursive=True)))


def is_the_bot(process):
    try:
        return process.name().startswith("python") and "./rival.py" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def test_a_move_that_is_sent_twice_counts_once_and_an_illegal_one_not_at_all(local):
    person = Sitter(local().client, position=f"1_{DEALT}")
    moves = f"{person.address}/moves"
    refused = person.client.post(moves, json={"stop": 0, "action": "KH"})
    assert refused.status_code == 400 and "must say stand or propose" in refused.text
    assert person.get() == person.state
    first, again = (person.client.post(moves, json={"stop": 0, "action": "stand"}) for _ in "12")
    assert first.json() == again.json() == person.get() != person.state
    stale = person.client.post(moves, json={"stop": 0, "action": "propose"})
    assert stale.status_code == 409 and "another tab" in stale.text
    assert person.client.get(f"{person.address}/hint?stop=0").status_code == 409
    assert person.get() == first.json()
    for body, status in (b"\xff{", 400), (b'{"stop": "0"}', 400), (b" " * 70_000, 413):
        assert person.client.post(moves, content=body).status_code == status


def test_hidden_cards_wait_until_the_game_is_over(local):
    person = Sitter(local().client)
    other_seat = {"opponent": "bot", "other_seat_of": person.state["id"]}
    assert person.client.post("/api/tables", json=other_seat).status_code == 409
    for what in "/review", "/record":
        assert person.client.get(person.address + what).status_code == 409


def test_a_concealed_king_leaves_no_trace(local):
    client = local().client
    concealed = Sitter(client, position=f"1_{DEALT}.stand.conceal").state
    not_held = Sitter(client, position=f"1_{DEALT.replace('KH', 'QH')}.stand").state
    assert concealed | {"id": ""} == not_held | {"id": ""}


def test_hints_and_costs_follow_the_master_from_the_persons_view(local):
    person = Sitter(local().client)
    hints = []
    chosen = []
    while person.prompt["kind"] != "over":
        hint = f"/hint?stop={person.state['stop']}"
        if person.prompt["kind"] == "next":
            assert person.client.get(person.address + hint).status_code == 409
            person.move()
            continue
        hints.append(person.get(hint))
        chosen.append(min(hints[-1]["chances"], key=hints[-1]["chances"].get))
        person.move(chosen[-1])
    stops = views_at_stops(person.get("/record"), person.state["seat"])
    views = [view for view in stops if view.legal]
    assert hints == [{"choice": favourite(v), "chances": action_values(v)} for v in views]
    decisions = zip(hints, chosen, strict=True)
    costs = [hint["chances"][hint["choice"]] - hint["chances"][one] for hint, one in decisions]
    costliest = person.get("/review")["costliest"]
    assert [found["cost"] for found in costliest] == sorted(costs, reverse=True)[:3]


def test_an_author_reads_what_their_bot_printed_once_the_hand_is_over(local):
    person = Sitter(local(TALKER).client, position=f"0_{DEALT}.stand.declare")
    assert person.state["prints"] == [{"when": "As it started", "text": "imported\nmade\n"}]
    while person.prompt["kind"] != "next":
        assert "I hold" not in json.dumps(person.state)
        person.move()
    _, first, long, *_ = person.state["prints"]
    assert first == {"when": "{1} led [AC]", "text": "I hold 7C 8C 9C TC AC\n"}
    assert long["text"].startswith("I hold 7C")
    assert long["text"].endswith("\n[Cut after 8,000 characters.]")

    shown = []
    while True:
        shown += person.state["prints"]
        theirs, its = person.state["frames"][-1]["score"]
        last = {"when": "When the hand was over", "text": f"the score is {its} {theirs}\n"}
        assert person.state["prints"][-1] == last
        assert json.dumps(person.state["prints"]).count("the score is") == 1
        if person.prompt["kind"] == "over":
            break
        person.move()
        assert person.state["prints"] == [] or person.prompt["kind"] == "over"
        person.play_until("next")
    in_review = person.get("/review")["replay"]["prints"]
    assert [one["text"] for one in in_review] == [one["text"] for one in shown]


@pytest.mark.parametrize(
    ("change", "told", "words"),
    [
        (("action = ", "action = 1 / 0 or "), "crashed", "ZeroDivisionError"),
        (("action = ", "action = 'KK' or "), "made an illegal move", 'said "kk"'),
        (("import json", "import absent, json"), "crashed", "absent"),
    ],
)
def test_a_fault_ends_the_game_with_its_reason(local, desk, change, told, words):
    person = Sitter(local(VARIED.replace(*change)).client).play_until()
    assert person.prompt["won"] and told in person.prompt["question"]
    assert words in person.prompt["words"] + person.prompt["log"]
    assert person.get("/review")["replay"]["fault"]
    desk.arena("verify", desk.write("game.jsonl", json.dumps(person.get("/record"))))
    assert not bots_running()


def test_playing_on_keeps_the_cards_that_were_shown_and_deals_the_rest_anew(local, desk):
    client = local(seed=None, rules="{target: 1}").client
    position = f"1_{DEALT}KCQC.propose.accept.7C-8C"
    records = [Sitter(client, position=position).play_until().get("/record") for _ in range(2)]
    one, other = (record["hands"][0] for record in records)
    assert one["deck"] != other["deck"]
    assert one["deck"].replace(" ", "").startswith(f"{DEALT}KCQC")
    assert one["actions"][:3] == [[1, "propose"], [0, "accept"], [1, "7C 8C"]]


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ("1_7C", "not written as a replay writes one"),
        (f"1_{DEALT}7C", "7C is there twice"),
        (f"1_{DEALT}.accept", "must say stand or propose"),
        (f"1_{DEALT}_{DEALT}", "hand 1 is not played to its end"),
        (f"1_{DEALT}_{DEALT}.stand", "hand 2 has actions while it is not in play"),
        (f"1_{DEALT}.stand.declare", "the game is over there"),
    ],
)
def test_a_position_that_cannot_be_played_is_refused(desk, position, words):
    flags = "--browser", "--no-open", "--rules", "{target: 1}", "--from", position
    assert words in desk.arena("play", "builtin:greedy", *flags, status=2).stderr


def test_a_bot_is_paused_and_yields_and_an_idle_table_closes(local):
    server = local(limits=TableLimits(per_visitor=1, total=1, idle_minutes=15))
    person = Sitter(server.client)
    (bot,) = bots_running()
    wait_for(lambda: bot.status() == psutil.STATUS_STOPPED)
    assert bot.nice() >= 5
    server.tables.close_idle()
    assert person.get() == person.state

    server.tables.limits = TableLimits(per_visitor=1, total=1, idle_minutes=0)
    server.tables.close_idle()
    assert server.client.get(person.address).status_code == 410
    wait_for(lambda: not is_the_bot(bot))


def test_idle_tables_close_by_themselves(local):
    server = local(limits=TableLimits(per_visitor=1, total=1, idle_minutes=0.01))
    opened = server.client.post("/api/tables", json={"opponent": "bot"})
    assert opened.status_code in (200, 410)  # a slow start may outlast the table
    wait_for(lambda: not bots_running())


def test_the_local_server_answers_only_its_own_page(local):
    client = local().client
    opening = {"opponent": "bot"}
    for headers in (
        {"Host": "elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/api/tables", json=opening, headers=headers).status_code == 403
        assert client.get("/api/tables/x", headers=headers).status_code == 403
    assert client.get("/play", headers={"Host": "elsewhere.test"}).status_code == 403
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_the_command_serves_a_table_and_leaves_nothing_running(desk):
    desk.write("rival.py", VARIED)
    assert "go with --browser" in desk.arena("play", "rival.py", "--no-open", status=2).stderr
    server = desk.start("play", "rival.py", "--browser", "--no-open", "--port", 0)
    url, port = re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline()).group(0, 1)
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        assert Sitter(client).prompt["legal"]
    taken = desk.arena("play", "rival.py", "--browser", "--port", port, status=1)
    assert "Choose another --port" in taken.stderr
    server.terminate()
    assert "Traceback" not in server.communicate(timeout=60)[1] and server.returncode == 0
    wait_for(lambda: not desk.processes())
    assert not list((desk.path / ".tmp").iterdir())


def test_a_card_that_may_not_be_played_has_its_reason():
    refusals = decision(make_view("AH QH 7S 8C 9C", "8S", lead="JH"))["refusals"]
    assert refusals["AH"] == (
        "You must beat [JH] when you can: play [QH]. The ace ranks below the jack."
    )
    assert refusals["7S"] == "You hold hearts, so you must follow suit: play [QH]."
    refusals = decision(make_view("AH QH 7S 8C 9C", "8S", lead="JD"))["refusals"]
    assert refusals["QH"] == "You have no diamonds, so you must trump: play [7S]."


@pytest.mark.parametrize(
    ("preset", "taught", "not_taught"),
    [
        (
            "standard",
            ["Standing makes you vulnerable", "must trump", "except with a vole"],
            "An el",
        ),
        ("casual", ["An elder who wins with no exchange", "play any card"], "must trump"),
        ("additive", ["even on top of a vole"], "except with a vole"),
        ("no bonus", ["Here that costs nothing"], "extra point"),
    ],
)
def test_lessons_follow_the_rules_in_force_and_come_once(preset, taught, not_taught):
    deck = re.findall("..", DEALT)
    deck += [rank + suit for rank in "789TAJQK" for suit in "CDHS" if rank + suit not in deck]
    hand = Hand(deck, PRESETS.get(preset, Rules(bonus="none")))
    lessons = {}
    while True:
        new = new_lessons(hand, 1, lessons) if hand.turn == 1 or hand.over else {}
        assert len(new) <= 2 and not new.keys() & lessons.keys()
        lessons |= new
        if hand.over:
            break
        hand.apply(hand.legal[0])
    text = " ".join(lessons.values())
    assert all(words in text for words in [*taught, "The ace is low", "The first to 5 points"])
    assert not_taught not in text
