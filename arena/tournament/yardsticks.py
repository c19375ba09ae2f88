"""From a config's `marks` to the bots that they are measured against, and the people to mark."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arena.documents import Document
from arena.players.entry import Entry
from arena.players.submissions.intake import HandedIn, Submission
from arena.tournament.config.read import Config
from arena.tournament.config.specs import MarkSpec
from arena.tournament.config.values import clean_name
from arena.tournament.field.build import FoundField, build_field
from arena.tournament.field.locate import Locator
from arena.tournament.results.settings import YARDSTICK, MarkedPerson


@dataclass(frozen=True)
class ResolvedMark:
    """A mark whose yardstick has been found. That is a player of its own, and is never ranked."""

    mark: str | int | float
    wins: float
    submission: Submission = field(repr=False)

    @property
    def yardstick(self) -> Entry:
        return self.submission.entry


def find_marks(document: Document, config: Config, locator: Locator) -> tuple[ResolvedMark, ...]:
    """The config's marks with their yardsticks.

    Each yardstick is found apart from `bots`, so that no entrant sways its name or its decks.
    """
    marks: list[ResolvedMark] = []
    for spec in config.mark_specs:
        submission = _find_yardstick(document, config, spec, locator)
        if not submission:
            continue
        entry = replace(submission.entry, name=_name_for(submission.entry, marks))
        for earlier in marks:
            if earlier.yardstick.name == entry.name and earlier.wins >= spec.wins:
                document.complain(
                    spec.line,
                    f'nobody could get "{earlier.mark}", since "{spec.mark}" comes after it and '
                    "asks for no more. List the marks from low to high.",
                )
        marks.append(ResolvedMark(spec.mark, spec.wins, replace(submission, entry=entry)))
    return tuple(marks)


def find_people(found: FoundField, marks: Sequence[ResolvedMark]) -> tuple[MarkedPerson, ...]:
    """The people to mark, without their players. Built-in bots and yardsticks have none."""
    house = {(mark.submission.home.resolve(), mark.yardstick.digest) for mark in marks}
    house_names = {
        submission.entry.name
        for submission in found.submissions
        if submission.entry.built_in
        or (submission.home.resolve(), submission.entry.digest) in house
    }
    return tuple(
        person
        for name, handed in found.hand_ins.items()
        if name not in house_names
        for person in _people_behind(name, handed)
    )


def _people_behind(entrant: str, handed: HandedIn) -> list[MarkedPerson]:
    """Those whom the export names, or else one person with the bot's name."""
    named = [
        MarkedPerson(
            clean_name(person.name),
            person.id,
            entrant,
            player=None,
            ids=(person.id,) if person.id and not person.id_is_from_folder else (),
            addresses=(person.address,) if person.address else (),
            late=handed.late,
        )
        for person in handed.people
    ]
    return named or [MarkedPerson(entrant, None, entrant, player=None, late=handed.late)]


def _find_yardstick(
    document: Document, config: Config, spec: MarkSpec, locator: Locator
) -> Submission | None:
    found = build_field(document, replace(config, bot_specs=(spec.against,)), locator, dict)
    if len(found.hand_ins) > 1:
        document.complain(spec.line, f"against: {spec.against.path} matches several bots.")
        return None
    for reason in found.unfit.values():
        document.complain(spec.line, f"against: {reason}")
    return next(iter(found.submissions), None)


def _name_for(entry: Entry, earlier: Sequence[ResolvedMark]) -> str:
    """A yardstick's name: the same for the same version, and numbered for a namesake."""
    names = {mark.yardstick.version: mark.yardstick.name for mark in earlier}
    if entry.version in names:
        return names[entry.version]
    name = YARDSTICK + entry.name
    number = 1
    while name in names.values():
        number += 1
        name = f"{YARDSTICK}{entry.name}-{number}"
    return name
