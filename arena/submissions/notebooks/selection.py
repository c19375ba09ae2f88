"""Chooses the statements of a notebook to run: all but those that cannot affect its bot.

Going back from the bot, a statement is kept if it gives or changes an object that a kept one uses
later. The disk and the generators of random numbers count as objects too.
"""

from arena.submissions.notebooks.beside import FilesBeside
from arena.submissions.notebooks.definitions import PROCESS, Definitions
from arena.submissions.notebooks.effects import Event
from arena.submissions.notebooks.statements import Statement
from arena.submissions.notebooks.steps import Step, as_steps

_DISK = "<disk>"  # the files that the notebook writes
_RANDOM = "<random>"  # how far seeded generators have got


def needed(
    statements: list[Statement],
    uses_of_bot: list[Statement],
    defined: Definitions,
    beside: FilesBeside,
) -> list[Statement]:
    """The statements that `uses_of_bot` may depend on, if these came after them."""
    steps = as_steps([*statements, *uses_of_bot], defined, beside)
    _add_files(steps, beside)
    if not _loads_its_training(steps, beside):
        # The last step is the play. It need not go on with the notebook's own random numbers.
        _add_random_numbers(steps[:-1])
    for step in steps[len(statements) :]:
        step.changes.add(PROCESS)  # so that they are kept
    kept = _kept(steps)
    return [statement for statement in statements if statement in kept]


def _kept(steps: list[Step]) -> set[Statement]:
    """The statements that change the process, and all that those depend on."""
    kept = set()
    # What the steps that have been kept so far, which all come later, have need of.
    inputs: set[str] = set()
    uses = {PROCESS}
    used_attributes: set[str] = set()
    loads: dict[Step, Step] = {}  # for each training, the kept load that replaces its result
    for step in reversed(steps):
        changes = step.changes
        if step in loads:
            changes = _changes_that_outlast(step, loads[step], used_attributes)
        if step.gives.isdisjoint(inputs) and changes.isdisjoint(uses):
            continue
        kept.add(step.statement)
        # This step comes before those loads. If it passes on what was trained, they come too late.
        for training, load in list(loads.items()):
            takes_result = step.gives & inputs or (changes - load.changes) & uses
            reads_result = step.effects.used_attributes & load.effects.changed_attributes
            if (takes_result or reads_result) and step.uses & load.changes:
                del loads[training]
        loads |= dict.fromkeys(step.replaced_training, step)
        inputs |= step.inputs
        uses |= step.uses
        used_attributes |= step.effects.used_attributes
    return kept


def _changes_that_outlast(training: Step, load: Step, used_attributes: set[str]) -> set[str]:
    """What some training changes that still matters after a load from a file."""
    not_loaded = training.effects.changed_attributes - load.effects.changed_attributes
    if not_loaded & used_attributes:
        return training.changes
    return training.changes - load.changes


def _add_files(steps: list[Step], beside: FilesBeside) -> None:
    """Let reading a file depend on any writing before it, unless that file was handed in."""
    for step in steps:
        if not beside.are_named_by(step.effects.strings):
            if Event.WRITES_A_FILE in step.effects.events:
                step.changes.add(_DISK)
            if Event.READS_A_FILE in step.effects.events:
                step.uses.add(_DISK)


def _loads_its_training(steps: list[Step], beside: FilesBeside) -> bool:
    """Whether it saves or loads a trained model in a file that was handed in."""
    for step in steps:
        saves = Event.WRITES_A_FILE in step.effects.events and beside.are_named_by(
            step.effects.strings
        )
        if saves or step.replaced_training:
            return True
    return False


def _add_random_numbers(steps: list[Step]) -> None:
    """Let each draw after a seed depend on the seed, and on the draws before it."""
    is_seeded = False
    for step in steps:
        is_seeded |= Event.SEEDS in step.effects.events
        if step.changes & {"<module random>", "<module numpy>"}:
            step.changes.add(_RANDOM)
        if is_seeded and Event.DRAWS_AT_RANDOM in step.effects.events:
            step.changes.add(_RANDOM)
            step.uses.add(_RANDOM)
