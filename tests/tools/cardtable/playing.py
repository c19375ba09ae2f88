"""A person at a table, by its routes, and what they may know."""

import re

from arena import Game, Rules

TALKER = """\
from arena import Bot

print("imported")

class Talker(Bot):
    def __init__(self):
        print("made")

    def play(self, view):
        print("I hold", *view.hand, *"!" * 5000 * (len(view.hand) == 4))
        return super().play(view)

    def hand_over(self, view):
        sum(range(2_000_000))
        print("the score is", *view.score)
"""

# It varies its choices, so that there are exchanges, refusals and concealed kings.
VARIED = """\
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"type": "ready"}), flush=True)
    elif message["type"] == "act":
        action = message["legal"][message["seed"] % len(message["legal"])]
        print(json.dumps({"id": message["id"], "action": action}), flush=True)
"""


class Sitter:
    """Opens a table with an HTTP client, and keeps its latest state."""

    def __init__(self, client, opponent="bot", **opening):
        self.client = client
        self.state = self._read(client.post("/api/tables", json={"opponent": opponent, **opening}))
        self.address = f"/api/tables/{self.state['id']}"

    @property
    def prompt(self):
        return self.state["prompt"]

    def get(self, what=""):
        return self._read(self.client.get(self.address + what))

    def move(self, action=None):
        action = action or self.prompt.get("legal", ["next"])[0]
        move = {"stop": self.state["stop"], "action": action}
        self.state = self._read(self.client.post(f"{self.address}/moves", json=move))

    def play_until(self, *kinds):
        while self.prompt["kind"] not in (*kinds, "over"):
            self.move()
        return self

    @staticmethod
    def _read(response):
        assert response.status_code == 200, response.text
        return response.json()


def views_at_stops(record, seat):
    """From an exported record: this seat's view at each of its turns, and at each hand's end."""
    decks = [hand["deck"] for hand in record["hands"]]
    game = Game(Rules(**record["rules"]), decks=decks.__getitem__, dealer=0)
    for written in record["hands"]:
        hand = game.hand
        for actor, action in written["actions"]:
            if actor == seat:
                yield hand.view(seat)
            game.apply(action)
        yield hand.view(seat)


def cards_in(text):
    return set(re.findall("[789TAJQK][CDHS]", text))
