"""The loop that speaks the protocol for a `Bot`."""

import json
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from typing import Any, BinaryIO

from arena.game.engine.actions import spell
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.sdk.bot import Bot, answerer, create, is_stateless, wants_events


def serve(kind: type[Bot], requests: BufferedReader, replies: BinaryIO) -> None:
    hello = json.loads(requests.readline())
    rules = Rules(**hello["rules"])
    bot = create(kind, hello["options"], rules)
    ready = {"type": "ready", "events": wants_events(kind), "stateless": is_stateless(kind)}
    replies.write(json.dumps(ready).encode() + b"\n")

    answer = answerer(bot)
    for messages in _batches(requests):
        views = []
        for message in messages:
            if message["type"] == "act":
                views.append(View(message, rules))
            elif message["type"] == "hand_over":
                bot.hand_over(View(message, rules))
        replies.write("".join(map(_reply, views, answer(views))).encode())


def _batches(requests: BufferedReader) -> Iterator[list[dict[str, Any]]]:
    """The messages that are there at once: for a stateless bot, those of many games."""
    decode = json.JSONDecoder().raw_decode
    rest = b""
    for data in iter(partial(requests.read1, 1 << 16), b""):
        lines, _, rest = (rest + data).rpartition(b"\n")
        yield decode("[" + lines.decode().replace("\n", ",") + "]")[0]


def _reply(view: View, action: object) -> str:
    fields = view.fields
    plain = isinstance(action, str) and action in fields["legal"]
    text = f'"{action}"' if plain else json.dumps(spell(action))
    return f'{{"id":{fields["id"]},"action":{text}}}\n'
