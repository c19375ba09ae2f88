"""The references: public bots that entrants are compared with, built-in ones and starters.

They are the arena's own code, so they answer in the arena's processes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from arena import bots
from arena.game.engine.cards import Card
from arena.game.engine.view import View
from arena.game.match.table import Question
from arena.players.hosting.host import Host
from arena.sdk.bot import Bot, answerer, create
from arena.sdk.loader import find_bot
from arena.tournament.workers.jobs import Job

BUILT_IN = tuple(f"builtin:{file.stem}" for file in bots.FILES)
STARTERS = "starter:python", "starter:javascript", "starter:java"


class _JavascriptStarter(Bot):
    """Plays as the starters in JavaScript, C++ and Rust do. A test holds it to them."""

    def propose(self, view: View) -> bool:
        return sum(card.suit == view.trump for card in view.hand) < 2

    accept = propose

    def discard(self, view: View) -> str:
        spare = [cards for cards in view.legal if view.trump not in cards and "K" not in cards]
        return str(spare[-1] if spare else view.legal[0])

    def play(self, view: View) -> Card:
        cards: list[Card] = sorted(view.legal, key=lambda card: card.rank)
        return cards[0] if view.lead else cards[-1]


class _JavaStarter(_JavascriptStarter):
    """Of cards of one rank it leads the first, and not the last."""

    def play(self, view: View) -> Card:
        choose = min if view.lead else max
        card: Card = choose(view.legal, key=lambda card: card.rank)
        return card


def actions_of(reference: str, questions: Sequence[Question]) -> list[str]:
    rules = questions[0].hand.rules
    answer = answerer(create(_class_of(reference), {}, rules))
    actions = answer([View(question.request, rules) for question in questions])
    pairs = zip(questions, actions, strict=True)
    return [question.hand.check(action) for question, action in pairs]


def _class_of(reference: str) -> type[Bot]:
    match reference.split(":"):
        case "starter", "python":
            return find_bot(import_module("arena.tools.starters.python.bot"))
        case "starter", "javascript":
            return _JavascriptStarter
        case "starter", "java":
            return _JavaStarter
    return find_bot(import_module(reference.replace("builtin:", "arena.bots.")))


@dataclass
class ReferenceJob(Job[list[str]]):
    """Put a few questions to a reference. The first is number `start` of all the positions."""

    reference: str
    start: int
    questions: Sequence[Question]

    def run(self, host: Host) -> list[str]:
        return actions_of(self.reference, self.questions)

    @property
    def title(self) -> str:
        return self.reference
