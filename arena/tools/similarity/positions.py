"""The positions that every version in a results folder is asked, on which sensible bots differ.

They follow from the folder's seed, so a bot cannot know them in advance.

They are the arena's own code, so they answer in the arena's processes.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module

from arena import bots
from arena.game.engine.cards import Card
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.game.match import driver
from arena.game.match.deals import Deals
from arena.game.match.driver import Seat
from arena.game.match.habits import kind_of
from arena.game.match.table import Question, Table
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


FORMAT = 1  # raise it when the positions change, since kept answers are then to other questions
POSITIONS = 400

_PANEL = "builtin:expert", "builtin:hoyle", "builtin:greedy", "starter:javascript"
# No kind may be so common that one shared rule of thumb makes two bots alike. Sensible bots seldom
# differ in their discards and answers, so those say little.
_QUOTAS = {
    "stand or propose": 135,
    "refuse or accept": 115,
    "lead": 130,
    "discard": 10,
    "answer": 10,
}
_GAMES_AT_ONCE = 25
_MAX_GAMES = 1000
_TAG = "0" * 12


@lru_cache(maxsize=2)
def positions(rules: Rules, seed: str) -> tuple[Question, ...]:
    """In a random order, so that any first few are a fair sample."""
    panel = _Panel()
    for start in range(0, _MAX_GAMES, _GAMES_AT_ONCE):
        pairs = range(start, start + _GAMES_AT_ONCE)
        # No pairing has a key of one word, so these decks are dealt in no game.
        tables = [Table(rules, Deals(seed, ("positions",), pair), (_TAG, _TAG)) for pair in pairs]
        driver.play_together(tables, [panel, panel])
        if all(len(panel.disputed[kind]) >= quota for kind, quota in _QUOTAS.items()):
            break
    chosen = [found for kind, quota in _QUOTAS.items() for found in panel.disputed[kind][:quota]]
    chosen += panel.disputed["lead"][_QUOTAS["lead"] :]  # under rules that make a kind rare
    return tuple(sorted(chosen[:POSITIONS], key=lambda question: question.request["seed"]))


class _Panel(Seat):
    """Several bots in one seat. One of them moves, and the questions that part them are kept."""

    def __init__(self) -> None:
        self.disputed: dict[str, list[Question]] = defaultdict(list)  # by kind

    def act(self, question: Question) -> str:
        return self.act_many([question])[0]

    def act_many(self, questions: Sequence[Question]) -> list[str]:
        by_question = zip(*(actions_of(member, questions) for member in _PANEL), strict=True)
        moves = []
        for question, actions in zip(questions, by_question, strict=True):
            if len(set(actions)) > 1:
                hand = question.hand.copy()
                self.disputed[kind_of(hand)].append(Question(hand, question.request))
            moves.append(actions[question.request["seed"] % len(actions)])
        return moves
