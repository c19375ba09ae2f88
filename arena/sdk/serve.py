"""The loop that speaks the protocol for a `Bot`."""

import json
from typing import BinaryIO

from arena.engine.actions import spell
from arena.engine.cards import BIT
from arena.engine.rules import Rules
from arena.engine.view import View
from arena.sdk.bot import Bot, decide


def serve(kind: type[Bot], requests: BinaryIO, replies: BinaryIO) -> None:
    hello = json.loads(requests.readline())
    bot = kind.__new__(kind)
    bot.options = hello["options"]
    bot.rules = rules = Rules(**hello["rules"])
    kind.__init__(bot)
    ready = {"type": "ready", "events": kind.hand_over is not Bot.hand_over}
    replies.write(json.dumps(ready).encode() + b"\n")

    decode = json.JSONDecoder().raw_decode
    for line in requests:
        message = decode(line.decode())[0]
        if message["type"] == "act":
            action = decide(bot, View(message, rules))
            is_card = isinstance(action, str) and action in BIT
            text = f'"{action}"' if is_card else json.dumps(spell(action))
            replies.write(f'{{"id":{message["id"]},"action":{text}}}\n'.encode())
        elif message["type"] == "hand_over":
            bot.hand_over(View(message, rules))
