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
from arena.tournament.field.naming import FoundBot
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
    hand_ins: dict[str, HandedIn] = field(default_factory=dict)  # by name, fit or not


def build_field(
    document: Document, config: Config, locator: Locator, stored: Callable[[], StoredSources]
) -> FoundField:
    """Find, name and take in a config's bots. Problems go to the document, with their lines."""
    locator = replace(locator, apart=lambda: naming.stored_apart(stored()))
    result = FoundField()
    found: list[FoundBot] = []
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
    result.hand_ins = {bot.name: bot.handed for bot in found}
    for bot in found:
        try:
            submission = _take(bot, locator)
        except Unfit as error:
            if bot.globbed:  # one stranger's broken folder must not stop the others
                result.unfit[bot.name] = one_line(str(error))
            else:
                document.complain(bot.spec.line, f"{error}{_hint(error, bot.handed)}")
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


def _find(spec: BotSpec, locator: Locator, notes: list[str]) -> list[FoundBot]:
    matches, globbed, passed_over = locator.locate(spec.path or locator.file_in(spec.command))
    notes += [one_line(f"{other} was passed over: it is not a bot.") for other in passed_over]
    if spec.name and len(matches) > 1:
        raise ValueError(
            f'{spec.path} matches {len(matches)} bots, which cannot share one "name:".'
        )
    return [
        FoundBot(spec.name or clean_name(handed.name), handed, spec, globbed)
        for handed in matches[: MAX_BOTS + 1]
    ]


def _without_repeats(bots: list[FoundBot]) -> list[FoundBot]:
    """The bots, less those that a glob has met although they have a line of their own."""

    def has_own_line(bot: FoundBot) -> bool:  # for an entrant's files, even that takes a pattern
        return not bot.globbed or bool(bot.spec.name and bot.handed.entrant)

    def places(bot: FoundBot) -> set[Path]:
        source, entrant = bot.handed.source, bot.handed.entrant
        return {source, source.with_name(entrant)} if entrant else {source}

    listed = {place for bot in bots if has_own_line(bot) for place in places(bot)}
    return [bot for bot in bots if has_own_line(bot) or listed.isdisjoint(places(bot))]


def _choose_names(
    document: Document,
    bots: list[FoundBot],
    stored: Callable[[], StoredSources],
    result: FoundField,
) -> None:
    lines: dict[str, int] = {}
    for bot in (bot for bot in bots if bot.spec.name):
        if bot.name in lines:
            problem = f'"{bot.name}" is also the name on line {lines[bot.name]}. Rename one.'
            document.complain(bot.spec.line, problem)
        lines[bot.name] = bot.spec.line
    exported = [bot for bot in bots if bot.handed.entrant]
    if exported or len({bot.name for bot in bots}) < len(bots):
        naming.keep_stored(bots, stored())
    naming.make_distinct(bots)

    result.names = {naming.plain_name(bot.handed.source): bot.name for bot in exported}
    result.names |= {bot.name: bot.name for bot in bots}
    namesakes = Counter(bot.handed.name for bot in exported)
    for bot in exported:
        if namesakes[bot.handed.name] > 1:
            result.notes.append(one_line(f"{bot.name} is the name of {bot.handed.source.name}."))


def _take(bot: FoundBot, locator: Locator) -> Submission:
    handed, spec = bot.handed, bot.spec
    links = LinkPolicy.REFUSE if bot.globbed else LinkPolicy.FOLLOW
    command = locator.in_copy(spec.command, handed)
    submission = take(handed, command, spec.build, links, locator.spool)
    is_in_archive = handed.home in handed.source.parents and handed.home.is_file()
    is_a_strangers = bot.globbed or bool(handed.entrant) or is_in_archive
    entry = replace(
        submission.entry,
        name=bot.name,
        options=spec.options,
        env=spec.env,
        first_edition=spec.edition,
        untrusted=is_a_strangers and not submission.entry.built_in,
    )
    return replace(submission, entry=entry)


def _hint(error: Unfit, handed: HandedIn) -> str:
    if isinstance(error, SeveralBots) and not handed.entrant:
        return f' To enter each as a bot, write "{handed.source.name}/*".'
    return ""
