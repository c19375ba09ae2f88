from itertools import product

import pytest

from arena.ladder.service.stages import PLAYED_IN, Situation, Stage, stage_of, state_of
from arena.ladder.service.work import Purpose


def test_before_the_deadline_nothing_else_matters():
    for rest in product([False, True], repeat=3):
        assert stage_of(Situation(False, *rest)) is Stage.OPEN


@pytest.mark.parametrize(
    ("awaits_checks", "awaits_ranks", "final_has_ended", "stage"),
    [
        (True, False, False, Stage.CLOSING),
        (False, True, False, Stage.CLOSING),
        (True, False, True, Stage.CLOSING),
        (False, False, False, Stage.FINAL),
        (False, False, True, Stage.FINISHED),
    ],
)
def test_the_stages_after_it(awaits_checks, awaits_ranks, final_has_ended, stage):
    assert stage_of(Situation(True, awaits_checks, awaits_ranks, final_has_ended)) is stage


@pytest.mark.parametrize(
    ("stage", "facts", "state"),
    [
        (Stage.OPEN, "", "resting"),
        (Stage.OPEN, "busy", "playing"),
        (Stage.OPEN, "busy paused", "playing"),
        (Stage.OPEN, "paused", "paused"),
        (Stage.OPEN, "paused in_trouble", "stopped"),
        (Stage.CLOSING, "busy", "playing"),
        (Stage.FINAL, "", "final"),
        (Stage.FINAL, "busy", "final"),
        (Stage.FINAL, "paused", "paused"),
        (Stage.FINAL, "in_trouble", "stopped"),
        (Stage.FINISHED, "busy paused in_trouble", "finished"),
    ],
)
def test_what_the_pages_say(stage, facts, state):
    given = {fact: fact in facts for fact in ("in_trouble", "paused", "busy")}
    assert state_of(stage, **given) == state


def test_challenges_wait_for_the_final_and_ratings_end_with_it():
    def stages(purpose):
        return {stage for stage in Stage if purpose in PLAYED_IN[stage]}

    assert stages(Purpose.CHALLENGES) == {Stage.OPEN, Stage.FINISHED}
    assert stages(Purpose.RATING) == {Stage.OPEN, Stage.CLOSING}
    assert stages(Purpose.FINAL) == {Stage.FINAL}
