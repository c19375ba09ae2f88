"""The arena's side of the protocol, with one bot process."""

import reprlib
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count

from msgspec.json import Encoder, encode

from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import Rules
from arena.game.match.played import FaultKind
from arena.game.match.table import Message, Question
from arena.players.entry import Entry, Limits
from arena.players.hosting.process import CHATTER, LAST_REPLY, REPLY, Fault, Process, Reading

PROTOCOL = 1
_encode_lines = Encoder().encode_lines


def hello(entry: Entry, rules: Rules, limits: Limits) -> Message:
    return {
        "type": "hello",
        "protocol": PROTOCOL,
        "rules": asdict(rules),
        "limits": {"move": limits.move},
        "options": entry.options,
    }


class Conversation:
    """Turns questions into requests, and replies into legal actions or a `Fault`."""

    def __init__(self, process: Process, move_limit: float) -> None:
        self.process = process
        self.wants_events = False
        self.stateless = False
        # True from a game's last events until the next answer: they may be what it faults on.
        self.may_blame_an_earlier_game = False
        self._move_limit = move_limit
        self._last_id = 0
        self._stale_id: int | None = None
        self._unsent_events = b""

    def greet(self, greeting: Message, seconds: float) -> None:
        def classify(message: Message) -> Reading:
            return LAST_REPLY if message.get("type") == "ready" else CHATTER

        ready = self.process.exchange(encode(greeting) + b"\n", b"ready", classify, seconds)
        self.wants_events = ready.get("events") is True
        self.stateless = ready.get("stateless") is True and not self.wants_events

    def new_game(self) -> None:
        """Ignore a second reply to the last request, so that it cannot cost the next game."""
        self._stale_id = self._last_id or None

    def tell(self, events: Sequence[Message]) -> None:
        """Keep events for the next request, so that the bot handles them on its own clock."""
        self._unsent_events += _encode_lines([event | {"id": self._last_id} for event in events])

    def tell_now(self, event: Message) -> None:
        """Have the bot handle an event at once, so that its output is not the next request's."""
        self.tell([event])
        self.process.run_until_idle(self._take_events(), self._move_limit)

    def end_game(self) -> None:
        """Send the events that no request of this game will follow."""
        if self._unsent_events:
            self.process.send(self._take_events())
            self.may_blame_an_earlier_game = True

    def ask(self, question: Question) -> str:
        """A legal action, or a `Fault` that carries the request."""
        self._last_id += 1
        question.request["id"] = self._last_id
        line = encode(question.request)
        data = line + b"\n"
        if self._unsent_events:
            data = self._take_events() + data
        self.process.step = question.step
        try:
            reply = self.process.exchange(data, b"action", self._classify, self._move_limit)
            action = self._legal_action(reply, self._last_id, question.hand)
        except Fault as fault:
            fault.request = line.decode()
            raise
        self.may_blame_an_earlier_game = False
        return action

    def ask_many(self, questions: Sequence[Question]) -> list[str]:
        """A legal action for each question, all within the time for one move.

        The first request is sent again at the end. That shows up a bot which replies twice, and
        one that is not stateless after all.
        """
        hands = [question.hand for question in questions]
        requests = [question.request for question in questions]
        hands.append(hands[0])
        requests.append(requests[0].copy())
        self.new_game()
        first_id = self._last_id + 1
        for request_id, request in enumerate(requests, first_id):
            request["id"] = request_id
        self._last_id += len(requests)
        replies: list[Message] = []

        def collect(message: Message) -> Reading:
            if self._classify(message) is CHATTER:
                return CHATTER
            replies.append(message)
            return LAST_REPLY if len(replies) == len(requests) else REPLY

        self.process.exchange(_encode_lines(requests), b"action", collect, self._move_limit)
        actions = list(map(self._legal_action, replies, count(first_id), hands))
        if actions.pop() != actions[0]:
            raise Fault(FaultKind.PROTOCOL, "the same request got two answers")
        return actions

    def _take_events(self) -> bytes:
        events = self._unsent_events
        self._unsent_events = b""
        return events

    def _classify(self, message: Message) -> Reading:
        is_stale = self._stale_id is not None and message.get("id") == self._stale_id
        return LAST_REPLY if "action" in message and not is_stale else CHATTER

    def _legal_action(self, reply: Message, request_id: int, hand: Hand) -> str:
        if reply.get("id") != request_id or reply["id"] is True:
            wrong = "the id of another request" if type(reply.get("id")) is int else "no numeric id"
            self.process.log(f"The reply to request {request_id}: {reprlib.repr(reply)}\n".encode())
            raise Fault(FaultKind.PROTOCOL, f"its reply had {wrong}")
        action = reply["action"]
        if type(action) is str and action in hand.legal:
            return action
        try:
            return hand.check(action)
        except IllegalAction as error:
            raise Fault(FaultKind.ILLEGAL, f"it {error}") from None
