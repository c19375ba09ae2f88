"""The stages of a contest: what leads to each, what is played in it, and what the pages call it.

    OPEN ──deadline──▶ CLOSING ──entries complete──▶ FINAL ──played──▶ FINISHED

The stage follows from the situation alone, so a ladder that is started again is where it was.
It can also go back: to OPEN when the deadline is moved on, to CLOSING for an upload that arrived in
time but is only now in the registry, and to FINAL when a finalist is hidden. A final that has
ended stays up meanwhile.
"""

from enum import Enum, auto
from typing import NamedTuple

from arena.ladder.service.work import Purpose
from arena.ladder.status import State


class Stage(Enum):
    OPEN = auto()
    CLOSING = auto()
    FINAL = auto()
    FINISHED = auto()


# Uploads are checked in every stage.
PLAYED_IN = {
    Stage.OPEN: (Purpose.RATING, Purpose.MARKS, Purpose.CHALLENGES, Purpose.COPIES),
    Stage.CLOSING: (Purpose.RATING,),
    Stage.FINAL: (Purpose.FINAL,),
    Stage.FINISHED: (Purpose.MARKS, Purpose.CHALLENGES, Purpose.COPIES),  # marks of extensions
}


class Situation(NamedTuple):
    """All that decides the stage."""

    past_deadline: bool
    awaits_checks: bool  # a bot for the final lacks its verdict, or its files
    awaits_ranks: bool  # the ladder chooses the finalists, and a bot has no firm place on it yet
    final_has_ended: bool  # with the line-up that it should have now


def stage_of(situation: Situation) -> Stage:
    if not situation.past_deadline:
        return Stage.OPEN
    if situation.awaits_checks or situation.awaits_ranks:
        return Stage.CLOSING
    return Stage.FINISHED if situation.final_has_ended else Stage.FINAL


def state_of(stage: Stage, *, in_trouble: bool, paused: bool, busy: bool) -> State:
    """What the pages say. A pause shows once the jobs that were under way have ended."""
    if stage is Stage.FINISHED:
        return State.FINISHED
    if in_trouble:
        return State.STOPPED
    if paused and not busy:
        return State.PAUSED
    if stage is Stage.FINAL:
        return State.FINAL
    return State.PLAYING if busy else State.RESTING
