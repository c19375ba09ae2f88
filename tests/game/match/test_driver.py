"""The driver, the table and the record of a game, with seats in this process."""

import io
import json
from itertools import islice

import pytest

from arena.game.engine.hand import IllegalAction
from arena.game.engine.rules import Rules
from arena.game.match import driver
from arena.game.match.deals import DealSource
from arena.game.match.driver import Seat
from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import FaultKind, Forfeit, unpack
from arena.game.match.records import KINDS, Record, kind_of
from arena.game.match.table import Table
from arena.game.match.verify import verify

PAIRING = Pairing(Player("a"), Player("b"))
SOURCE = DealSource("1")
RULES = Rules(target=3)
NUMBER = 3  # so "b" has seat 0
TAGS = SOURCE.tag("b"), SOURCE.tag("a")


class Noting(Seat):
    """It chooses by the request's seed, and keeps all that it hears."""

    def __init__(self, wants_events=False):
        self.wants_events = wants_events
        self.heard = []
        self.steps = []
        self.ended = 0

    def act(self, question):
        self.heard.append(question.request)
        self.steps.append(question.step)
        legal = question.request["legal"]
        return legal[question.request["seed"] % len(legal)]

    def tell(self, events):
        self.heard += events

    def end_game(self):
        self.ended += 1


def new_table(pair=NUMBER // 2, **more):
    return Table(RULES, SOURCE.deals(PAIRING, pair), TAGS, **more)


def played_table(seats=None, **more):
    table = new_table(**more)
    driver.play(table, seats or [Noting(), Noting()])
    return table


def test_a_seat_gets_its_own_seeds_its_opponents_tag_and_no_forced_step():
    seats = [Noting(), Noting()]
    played_table(seats)
    for number, seat in enumerate(seats):
        seeds = islice(SOURCE.deals(PAIRING, 1).seeds(number), len(seat.heard))
        assert [request["seed"] for request in seat.heard] == list(seeds)
        assert {request["opponent"] for request in seat.heard} == {TAGS[1 - number]}
        assert min(len(request["legal"]) for request in seat.heard) > 1
        assert seat.ended == 1


def test_each_hand_is_told_once_and_before_the_next_request():
    seats = [Noting(wants_events=True), Noting(wants_events=True)]
    table = played_table(seats)
    for number, seat in enumerate(seats):
        events = [message for message in seat.heard if message["type"] == "hand_over"]
        assert len(events) == len(table.game.hands) > 1
        assert [event["game_over"] for event in events] == [False] * (len(events) - 1) + [True]
        assert {(event["seed"], event["opponent"]) for event in events} == {(0, TAGS[1 - number])}
        mine, theirs = map(sum, zip(*(event["points"] for event in events), strict=True))
        assert (mine, theirs) == (table.hand.score[number], table.hand.score[1 - number])
        assert seat.heard[seat.heard.index(events[0]) + 1]["type"] == "act"


def test_a_game_that_waits_for_a_person_is_the_same_game():
    table = new_table()
    seats = [None, Noting()]
    driver.play(table, seats)
    while table.hand.legal:
        question = table.question()
        with pytest.raises(IllegalAction):
            table.answer("nonsense")
        assert table.hand.turn == 0 and table.question() is question
        table.answer(Noting().act(question).swapcase())
        driver.play(table, seats)
    assert table.played(NUMBER) == played_table().played(NUMBER)
    assert seats[1].ended == 1


def test_games_played_together_are_those_played_singly():
    tables = [new_table(pair) for pair in range(3)]
    driver.play_together(tables, [Noting(), Noting()])
    singly = [played_table(pair=pair).played(0) for pair in range(3)]
    assert [table.played(0) for table in tables] == singly


def test_one_hand_can_be_played_with_either_dealer():
    table = played_table(one_hand=True, dealer=1)
    assert table.hand is table.game.hands[0]
    assert table.hand.over and table.hand.dealer == 1


def test_a_record_gives_the_steps_and_the_requests_again():
    seats = [Noting(), Noting()]
    watched = []
    table = played_table(seats, watch=watched.append)
    record = Record(PAIRING, table.played(NUMBER), RULES, SOURCE)
    assert (record.bots, record.score) == (("b", "a"), table.hand.score)

    def facts(steps):
        return [(step.number, step.before.held, step.action, step.after.held) for step in steps]

    assert facts(step for _, steps in record.hands() for step in steps) == facts(watched)
    assert [step.number for step in watched] == list(range(1, table.steps + 1))
    assert all(step.action in step.before.legal for step in watched)
    for player, seat in zip(record.players, seats, strict=True):
        own = [decision for decision in record.decisions() if decision.player == player]
        assert [decision.question.request for decision in own] == seat.heard
        assert [decision.step for decision in own] == seat.steps
        assert all(decision.action == watched[decision.step - 1].action for decision in own)
        assert all(decision.hand.legal == decision.request["legal"] for decision in own)
    kinds = [kind_of(step.before) for step in watched]
    assert kinds[0] == "stand or propose" and kinds[-2:] == ["lead", "answer"]
    assert set(kinds) <= set(KINDS)


def exported(played):
    record = json.dumps(Record(PAIRING, played, RULES, SOURCE).as_json())
    assert list(verify(io.BufferedReader(io.BytesIO(record.encode())))) == [None]
    return json.loads(record)


def test_the_export_of_a_game():
    table = played_table()
    record = exported(table.played(NUMBER))
    assert (record["format"], record["id"]) == (1, PAIRING.game_id(NUMBER))
    assert (record["bots"], record["pair"], record["forfeit"]) == (["b", "a"], 1, None)
    assert record["winner"] == table.game.winner


@pytest.mark.parametrize("request_text", ["", "{}"])
def test_a_forfeit_is_the_other_seats_win_and_keeps_the_play_so_far(request_text):
    table = new_table()
    table.answer("propose")
    played = table.played(NUMBER, Forfeit(0, FaultKind.TIMEOUT, "late", request_text))
    assert played.winner == 1
    assert [hand.actions for hand in unpack(played.packed)] == [[(1, "propose")]]
    assert exported(played)["forfeit"] == {"seat": 0, "kind": "timeout", "detail": "late"}
    actions = [decision.action for decision in Record(PAIRING, played, RULES, SOURCE).decisions()]
    assert actions == (["propose", None] if request_text else ["propose"])
    assert exported(played._replace(packed=b""))["score"] == [0, 0]


def test_seat_1_can_forfeit_too():
    played = new_table().played(NUMBER, Forfeit(1, FaultKind.CRASH, "oops"))
    assert exported(played)["winner"] == 0


def problem_with(record):
    (problem,) = verify(io.BufferedReader(io.BytesIO(json.dumps(record).encode())))
    return problem


def test_verify_judges_by_the_records_rules_and_names_a_wrong_ending():
    whole = exported(played_table().played(NUMBER))
    begun = exported(new_table().played(NUMBER, Forfeit(1, FaultKind.CRASH, "oops")))
    for record, words in [
        (whole | {"hands": whole["hands"] + begun["hands"]}, "it is dealt, but the game is over"),
        (begun | {"hands": begun["hands"] * 2}, "the hand before it is unfinished"),
        (whole | {"forfeit": begun["forfeit"]}, "forfeit: the game was over"),
        (begun | {"forfeit": {"seat": 1, "kind": "sulk"}}, '"sulk" is no kind of fault'),
        (begun | {"start_score": [0, 3]}, "a game cannot start at [0, 3]"),
        (begun | {"hands": [begun["hands"][0] | {"deck": "7C"}]}, "hand 1, deck: a deck has 32"),
    ]:
        problem = problem_with(record)
        assert problem.startswith(f"line 1, game {whole['id']}, ") and words in problem
