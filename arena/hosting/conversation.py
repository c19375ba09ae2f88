"""The arena's side of the conversation with one bot process."""

import reprlib
from dataclasses import asdict
from typing import Any

from msgspec.json import encode

from arena.engine.rules import Rules
from arena.hosting.entry import Entry, Limits
from arena.hosting.process import Fault, Process

PROTOCOL = 1


def hello(entry: Entry, rules: Rules, limits: Limits) -> dict[str, Any]:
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
        self.asked = 0
        self._move_limit = move_limit
        self._stale: int | None = None

    def greet(self, greeting: dict[str, Any], seconds: float) -> None:
        ready = self.process.exchange(
            encode(greeting) + b"\n", b"ready", lambda line: line.get("type") == "ready", seconds
        )
        self.wants_events = ready.get("events") is True

    def new_game(self) -> None:
        """A second answer to the last request of one game must not cost the next game."""
        self._stale = self.asked or None

    def tell(self, message: dict[str, Any]) -> None:
        self.process.send(encode(message) + b"\n")

    def ask(self, request: dict[str, Any]) -> object:
        """The bot's action, just as it wrote it."""
        self.asked = request["id"] = self.asked + 1
        reply = self.process.exchange(
            encode(request) + b"\n", b"action", self._is_reply, self._move_limit
        )
        if reply.get("id") != self.asked or reply["id"] is True:
            wrong = "the id of another request" if type(reply.get("id")) is int else "no numeric id"
            self.process.log(f"The reply to request {self.asked}: {reprlib.repr(reply)}\n".encode())
            raise Fault("protocol", f"its reply had {wrong}")
        return reply["action"]

    def _is_reply(self, message: dict[str, Any]) -> bool:
        return "action" in message and (self._stale is None or message.get("id") != self._stale)
