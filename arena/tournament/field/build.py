"""From the `bots` of a config to submissions with distinct names."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from arena.documents import Document, Node
from arena.errors import suggest
from arena.players.submissions.entry_point import SeveralBots
from arena.players.submissions.files import Unfit
from arena.players.submissions.intake import HandedIn, LinkPolicy, Submission, take
from arena.text import one_line
from arena.tournament.config.read import Config
from arena.tournament.config.specs import BotSpec
from arena.tournament.config.values import clean_name
from arena.tournament.field import naming
from arena.tournament.field.locate import Locator
from arena.tournament.field.naming import Claim
from arena.tournament.results.lookup import StoredSources

MAX_BOTS = 1000


@dataclass
class FoundField:
    """The bots that a config's paths and patterns lead to."""

    submissions: list[Submission] = field(default_factory=list)
    unfit: dict[str, str] = field(default_factory=dict)  # submissions that a glob met, and why
    notes: list[str] = field(default_factory=list)
    # Every name, and what an entrant's file or folder is called, each with the name that it means.
    names: dict[str, str] = field(default_factory=dict)
    handed_in: dict[str, HandedIn] = field(default_factory=dict)  # by name, fit or not


@dataclass
class _Found:
    """A bot that a line of the config has led to, before it is taken in."""

    claim: Claim
    spec: BotSpec
    globbed: bool

    @property
    def identity(self) -> Path:
        thing = self.claim.thing
        return thing.source.with_name(thing.entrant) if thing.entrant else thing.source

    @property
    def has_own_line(self) -> bool:
        """Whether the config names it by itself. For an entrant's files that takes a pattern."""
        return not self.globbed or (self.claim.given and bool(self.claim.thing.entrant))

    @property
    def is_untrusted(self) -> bool:
        """Whether it came through a pattern, or out of an export."""
        thing = self.claim.thing
        is_in_archive = thing.home in thing.source.parents and thing.home.is_file()
        return self.globbed or bool(thing.entrant) or is_in_archive


def build_field(
    document: Document, config: Config, locator: Locator, stored: Callable[[], StoredSources]
) -> FoundField:
    """Find, name and take in a config's bots. Problems go to the document, with their lines."""
    locator = replace(locator, apart=lambda: naming.stored_apart(stored()))
    result = FoundField()
    found: list[_Found] = []
    for spec in config.bot_specs:
        try:
            found += _find(spec, locator, result.notes)
        except ValueError as error:
            document.complain(spec.line, str(error))
        except OSError as error:
            document.complain(spec.line, f"{error.filename}: {error.strerror}.")
        if len(found) > MAX_BOTS:
            document.complain(config.bots_line, f"over the limit of {MAX_BOTS:,} bots.")
            return result
    found = _without_repeats(found)
    _choose_names(document, found, stored, result)
    result.handed_in = {bot.claim.name: bot.claim.thing for bot in found}
    for bot in found:
        try:
            submission = _take(bot, locator)
        except Unfit as error:
            if bot.globbed:  # one stranger's broken folder must not stop the others
                result.unfit[bot.claim.name] = one_line(str(error))
            else:
                document.complain(bot.spec.line, f"{error}{_hint(error, bot)}")
        else:
            result.submissions.append(submission)
            result.notes += map(one_line, submission.notes)
    return result


def find_challengers(
    document: Document, patterns: Sequence[Node], known: Mapping[str, str]
) -> tuple[str, ...]:
    """The names that a gauntlet's `challengers` mean. `known` is as `FoundField.names`."""

    def meant(text: str) -> list[str]:
        name = clean_name(text)
        if name in known:
            return [known[name]]
        matching = [other for other in known.values() if fnmatchcase(other, name)]
        if known and not matching:
            raise ValueError(f'no bot is called "{text}". {suggest(name, known.values())}')
        return matching

    challengers: set[str] = set()
    for node in patterns:
        challengers.update(document.read({"challengers": node}, "challengers", meant, list[str]()))
    return tuple(sorted(challengers))


def _without_repeats(found: list[_Found]) -> list[_Found]:
    """The bots, less those that a glob has met although they have a line of their own."""
    listed = [bot for bot in found if bot.has_own_line]
    places = {bot.identity for bot in listed} | {bot.claim.thing.source for bot in listed}
    return [
        bot
        for bot in found
        if bot.has_own_line or places.isdisjoint([bot.identity, bot.claim.thing.source])
    ]


def _choose_names(
    document: Document, found: list[_Found], stored: Callable[[], StoredSources], result: FoundField
) -> None:
    lines: dict[str, int] = {}
    for bot in (bot for bot in found if bot.claim.given):
        name = bot.claim.name
        if name in lines:
            problem = f'"{name}" is also the name on line {lines[name]}. Rename one.'
            document.complain(bot.spec.line, problem)
        lines[name] = bot.spec.line
    claims = [bot.claim for bot in found]
    entrants = [claim for claim in claims if claim.thing.entrant]
    if entrants or len({claim.name for claim in claims}) < len(claims):
        naming.keep_stored(claims, stored())
    naming.make_distinct(claims)

    result.names = {naming.plain_name(claim.thing.source): claim.name for claim in entrants}
    result.names |= {claim.name: claim.name for claim in claims}
    namesakes = Counter(claim.thing.name for claim in entrants)
    for claim in entrants:
        if namesakes[claim.thing.name] > 1:
            result.notes.append(one_line(f"{claim.name} is the name of {claim.thing.source.name}."))


def _take(bot: _Found, locator: Locator) -> Submission:
    claim = bot.claim
    links = LinkPolicy.REFUSE if bot.globbed else LinkPolicy.FOLLOW
    command = locator.in_copy(claim.command, claim.thing)
    submission = take(claim.thing, command, bot.spec.build, links, locator.spool)
    entry = replace(
        submission.entry,
        name=claim.name,
        options=claim.options,
        env=bot.spec.env,
        first_edition=bot.spec.edition,
        untrusted=bot.is_untrusted and not submission.entry.built_in,
    )
    return replace(submission, entry=entry)


def _hint(error: Unfit, bot: _Found) -> str:
    if isinstance(error, SeveralBots) and not bot.claim.thing.entrant:
        return f' To enter each as a bot, write "{bot.claim.thing.source.name}/*".'
    return ""


def _find(spec: BotSpec, locator: Locator, notes: list[str]) -> list[_Found]:
    things, globbed, passed_over = locator.locate(spec.path or locator.file_in(spec.command))
    notes += [one_line(f"{other} was passed over: it is not a bot.") for other in passed_over]
    if spec.name and len(things) > 1:
        raise ValueError(f'{spec.path} matches {len(things)} bots, which cannot share one "name:".')
    found = []
    for thing in things[: MAX_BOTS + 1]:
        name = spec.name or clean_name(thing.name)
        claim = Claim(name, thing, spec.command, spec.options, given=bool(spec.name))
        found.append(_Found(claim, spec, globbed))
    return found
