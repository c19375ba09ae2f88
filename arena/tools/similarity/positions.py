"""The positions that every version in a results folder is asked, on which sensible bots differ.

They follow from the folder's seed, so a bot cannot know them in advance.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from arena.game.engine.rules import Rules
from arena.game.match import driver
from arena.game.match.deals import Deals
from arena.game.match.driver import Seat
from arena.game.match.records import kind_of
from arena.game.match.table import Question, Table
from arena.tools.similarity.references import actions_of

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
    """The questions, in a random order, so that any first few are a fair sample."""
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
    """Several bots in one seat. One moves, and the questions on which they differ are kept."""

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
