"""The arena's side of the conversation with one bot process."""

import reprlib
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from msgspec.json import Encoder, encode

from arena.engine.hand import Hand, IllegalAction
from arena.engine.rules import Rules
from arena.hosting.entry import Entry, Limits
from arena.hosting.talking.process import Fault, Process
from arena.match.played import FaultKind
from arena.match.table import Message, Table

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
    def __init__(self, process: Process, move_limit: float) -> None:
        self.process = process
        self.wants_events = False
        self.stateless = False
        # From the last events of a game until its next answer, a fault may be their doing.
        self.may_blame_an_earlier_game = False
        self._asked = 0
        self._move_limit = move_limit
        self._stale: int | None = None

    def greet(self, greeting: Message, seconds: float) -> None:
        ready = self.process.exchange(
            encode(greeting) + b"\n", b"ready", lambda line: line.get("type") == "ready", seconds
        )
        self.wants_events = ready.get("events") is True
        self.stateless = ready.get("stateless") is True and not self.wants_events

    def new_game(self) -> None:
        """A second answer to the last request of one game must not cost the next game."""
        self._stale = self._asked or None

    def end_game(self, table: Table, seat: int) -> None:
        """Send the events that no request of this game will follow."""
        if self.wants_events and (events := table.events(seat)):
            self.process.send(self._lines(events))
            self.may_blame_an_earlier_game = True

    def move(self, table: Table) -> float:
        """Take the bot's turn at a table, and say how long it took.

        Events wait for the request that follows them, so that they are handled on its own clock.
        """
        events = table.events(table.hand.turn) if self.wants_events else ()
        self.process.step = table.steps + 1
        table.answer(self.ask(table.hand, table.request(), events))
        return self.process.took

    def take_printed(self) -> dict[int, bytes]:
        """By step, for the game that has just ended."""
        process = self.process
        printed, process.printed, process.step = process.printed, {}, 0
        return printed

    def ask(self, hand: Hand, request: Message, events: Sequence[Message] = ()) -> str:
        """A legal action, or a `Fault` that carries the request."""
        earlier = self._lines(events) if events else b""
        self._asked = request["id"] = self._asked + 1
        line = encode(request)
        try:
            reply = self.process.exchange(
                earlier + line + b"\n", b"action", self._is_reply, self._move_limit
            )
            action = self._legal_action(reply, self._asked, hand)
        except Fault as fault:
            fault.request = line.decode()
            raise
        self.may_blame_an_earlier_game = False
        return action

    def move_many(self, tables: Sequence[Table]) -> float:
        """As `move`, at every table within the time for one. After a `Fault` none has moved."""
        hands, requests = [table.hand for table in tables], [table.request() for table in tables]
        for table, action in zip(tables, self.ask_many(hands, requests), strict=True):
            table.answer(action)
        return self.process.took

    def ask_many(self, hands: Sequence[Hand], requests: Sequence[Message]) -> list[str]:
        """The first request is sent again at the end.

        That brings out a second answer to any other, and a bot that is not stateless after all.
        """
        hands, requests = [*hands, hands[0]], [*requests, requests[0].copy()]
        self.new_game()
        first = self._asked + 1
        for number, request in enumerate(requests, first):
            request["id"] = number
        self._asked += len(requests)
        replies: list[Message] = []

        def is_last(message: Message) -> bool | None:
            if not self._is_reply(message):
                return False
            replies.append(message)
            return len(replies) == len(requests) or None

        self.process.exchange(_encode_lines(requests), b"action", is_last, self._move_limit)
        actions = list(map(self._legal_action, replies, count(first), hands))
        if actions.pop() != actions[0]:
            raise Fault(FaultKind.PROTOCOL, "the same request got two answers")
        return actions

    def _lines(self, events: Sequence[Message]) -> bytes:
        return _encode_lines([event | {"id": self._asked} for event in events])

    def _is_reply(self, message: Message) -> bool:
        return "action" in message and (self._stale is None or message.get("id") != self._stale)

    def _legal_action(self, reply: dict[str, Any], number: int, hand: Hand) -> str:
        if reply.get("id") != number or reply["id"] is True:
            wrong = "the id of another request" if type(reply.get("id")) is int else "no numeric id"
            self.process.log(f"The reply to request {number}: {reprlib.repr(reply)}\n".encode())
            raise Fault(FaultKind.PROTOCOL, f"its reply had {wrong}")
        action = reply["action"]
        if type(action) is str and action in hand.legal:
            return action
        try:
            return hand.check(action)
        except IllegalAction as error:
            raise Fault(FaultKind.ILLEGAL, f"it {error}") from None
