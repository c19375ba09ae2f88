"""The review of a finished game: its replay, with the person's costliest decisions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.game.engine.hand import Hand
from arena.game.master.player import favourite
from arena.game.match.records import Record
from arena.report import story
from arena.report.frames import game_data
from arena.search import action_values
from arena.tools.cardtable.game import LiveGame

_MAX_SHOWN = 3
_MIN_COST = 0.005  # a smaller one would be shown as 0%


class CostlyDecision(NamedTuple):
    cost: float  # the chance of winning lost against the master's choice, by the expert's estimate
    step: int
    told: str


def review(game: LiveGame) -> dict[str, Any]:
    record = game.record()
    replay = game_data(record, words_of=record.bots if game.opponent.is_own else ())
    decisions = _costly_decisions(record, game.seat, first_step=len(game.start.actions) + 1)
    costliest = sorted(decisions, reverse=True)[:_MAX_SHOWN]
    prints = [printout._asdict() for printout in game.prints()]
    return {
        "replay": replay | {"you": game.seat, "prints": prints},
        "costliest": [decision._asdict() for decision in costliest],
    }


def _costly_decisions(record: Record, seat: int, first_step: int) -> Iterator[CostlyDecision]:
    for hand_number, (_, steps) in enumerate(record.hands(), 1):
        for number, before, action, _ in steps:
            if before.turn != seat or number < first_step or len(before.legal) == 1:
                continue
            view = before.view()
            values = action_values(view)
            best = favourite(view)
            cost = values[best] - values[action]
            if cost >= _MIN_COST:
                told = (
                    f"Hand {hand_number}: you chose to {_describe_action(before, action)}. "
                    f"The master would {_describe_action(before, best)}."
                )
                yield CostlyDecision(cost, number, told)


def _describe_action(hand: Hand, action: str) -> str:
    if hand.phase == "play":
        return f"{'play' if hand.lead else 'lead'} [{action}]"
    if action == "none":
        return "keep all five cards"
    if hand.phase == "discard":
        return f"discard {story.cards(action.split())}"
    return action
