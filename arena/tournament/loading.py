"""Loading a config with its bots. Problems with the values and with the bots are told together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from arena.documents import Document
from arena.errors import suggest
from arena.players.entry import Entry
from arena.players.submissions.intake import Submission
from arena.tournament.config import read
from arena.tournament.config.read import Config
from arena.tournament.field.build import build_field, find_challengers
from arena.tournament.field.locate import Locator
from arena.tournament.results.lookup import StoredSources
from arena.tournament.results.settings import MarkedPerson
from arena.tournament.yardsticks import ResolvedMark, find_marks, find_people

# Given a tournament's name, the bots that have played in it. Asked only where a name is in doubt.
AskStored = Callable[[str], StoredSources]


@dataclass(frozen=True, kw_only=True)
class ResolvedConfig(Config):
    """A config whose bots have been found, taken in and named."""

    bots: tuple[Entry, ...]
    submissions: tuple[Submission, ...] = field(compare=False, repr=False)  # also of yardsticks
    unfit: dict[str, str]  # the reason, for each submission that cannot be run at all
    challengers: tuple[str, ...]  # none in a round robin
    marks: tuple[ResolvedMark, ...]
    # Those whose bots are marked, without their players.
    people: tuple[MarkedPerson, ...] = field(repr=False)


def _nobody_stored(name: str) -> StoredSources:
    return {}


def load_config(path: Path, stored: AskStored = _nobody_stored) -> ResolvedConfig:
    document = Document(str(path))
    return _resolve_tournament(document, read.from_file(document, path), _beside(path), stored)


def config_from_text(text: str, stored: AskStored) -> ResolvedConfig:
    """Load a config that has no file. Its paths start from the working directory."""
    document = Document("the config", numbered=False)
    return _resolve_tournament(document, read.from_text(document, text), Locator(Path()), stored)


def load_ladder(path: Path | None) -> ResolvedConfig:
    document = Document(str(path or "the ladder"))
    locator = _beside(path) if path else Locator(Path())
    config = _resolve(document, read.for_ladder(document, path), locator, _nobody_stored)
    document.check()
    return config


def config_from_flags(
    bots: Sequence[str], flags: Mapping[str, str | None], source: str = "the command line"
) -> ResolvedConfig:
    document = Document(source, numbered=False)
    values = read.from_flags(document, bots, flags)
    config = _resolve(document, values, Locator(Path()), _nobody_stored)
    if len(config.bots) != len(bots) and not document.problems:
        document.complain(0, "each argument must name one bot, not a pattern for several.")
    document.check()
    return config


def _beside(config_file: Path) -> Locator:
    return Locator(config_file.parent, without=[config_file.resolve()])


def _resolve_tournament(
    document: Document, values: Config, locator: Locator, stored: AskStored
) -> ResolvedConfig:
    config = _resolve(document, values, locator, stored)
    fewest = 1 if config.marks else 2
    if not document.problems and len(config.bots) + len(config.unfit) < fewest:
        document.complain(config.bots_line, 'a tournament needs at least two "bots:".')
    document.check()
    return config


def _resolve(
    document: Document, config: Config, locator: Locator, stored: AskStored
) -> ResolvedConfig:
    found = build_field(document, config, locator, cache(partial(stored, config.name)))
    config = replace(config, notes=(*config.notes, *found.notes))
    marks = find_marks(document, config, locator)
    for pairing in config.pairings:
        for name in (name for name in pairing.names if name not in found.hand_ins):
            hint = suggest(name, found.hand_ins)
            document.complain(pairing.line, f'pairings: no bot is called "{name}". {hint}')
    return ResolvedConfig(
        **vars(config),
        bots=tuple(submission.entry for submission in found.submissions),
        submissions=(*found.submissions, *(mark.submission for mark in marks)),
        unfit=found.unfit,
        challengers=find_challengers(document, config.challenger_patterns, found.names),
        marks=marks,
        people=find_people(found, marks) if marks else (),
    )
