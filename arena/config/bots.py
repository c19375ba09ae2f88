"""The `bots` of a config: each one found, taken in and given a distinct name."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.config import names, values
from arena.config.locate import Locator
from arena.config.names import MAX_NAME, Claim, Stored, clean_name
from arena.documents.document import Document
from arena.documents.nodes import Node
from arena.submissions.entry_point import SeveralBots
from arena.submissions.files import Unfit
from arena.submissions.intake import Links, Submission, take
from arena.submissions.recipes import read_command
from arena.text import one_line

MAX_BOTS = 1000
_KEYS = "name", "path", "builtin", "command", "build", "options", "env"


@dataclass
class Field:
    submissions: list[Submission] = field(default_factory=list)
    unfit: dict[str, str] = field(default_factory=dict)  # submissions that a glob met, and why
    notes: list[str] = field(default_factory=list)
    # Every name, and what an entrant's file or folder is called, each with the name that it means.
    names: dict[str, str] = field(default_factory=dict)


@dataclass
class _Found:
    claim: Claim
    node: Node
    globbed: bool
    build: str | None
    env: dict[str, str]

    @property
    def identity(self) -> Path:
        thing = self.claim.thing
        return thing.source.with_name(thing.entrant) if thing.entrant else thing.source

    @property
    def has_own_line(self) -> bool:
        """An entrant's files can only be named together, by a pattern."""
        return not self.globbed or (self.claim.given and bool(self.claim.thing.entrant))


def read_bots(
    document: Document, node: Node, locator: Locator, strangers: bool, stored: Callable[[], Stored]
) -> Field:
    result, found = Field(), list[_Found]()
    for item, fields in _items(document, node):
        try:
            found += _find(document, item, fields, locator, result.notes)
        except ValueError as error:
            document.complain(item, str(error))
        except OSError as error:
            document.complain(item, f"{error.filename}: {error.strerror}.")
        if len(found) > MAX_BOTS:
            document.complain(node, f"over the limit of {MAX_BOTS:,} bots.")
            return result
    found = _without_repeats(found)
    _settle_names(document, found, stored, result)
    for bot in found:
        try:
            submission = _take(bot, locator, strangers)
        except Unfit as error:
            if bot.globbed:  # one stranger's broken folder must not stop the others
                result.unfit[bot.claim.name] = one_line(str(error))
            else:
                document.complain(bot.node, f"{error}{_hint(error, bot)}")
        else:
            result.submissions.append(submission)
            result.notes += map(one_line, submission.notes)
    return result


def _without_repeats(found: list[_Found]) -> list[_Found]:
    """A bot that has a line of its own is not entered again by a glob."""
    listed = [bot for bot in found if bot.has_own_line]
    places = {bot.identity for bot in listed} | {bot.claim.thing.source for bot in listed}
    return [
        bot
        for bot in found
        if bot.has_own_line or places.isdisjoint([bot.identity, bot.claim.thing.source])
    ]


def _settle_names(
    document: Document, found: list[_Found], stored: Callable[[], Stored], result: Field
) -> None:
    lines: dict[str, int] = {}
    for bot in (bot for bot in found if bot.claim.given):
        if (name := bot.claim.name) in lines:
            problem = f'"{name}" is also the name on line {lines[name]}. Rename one.'
            document.complain(bot.node, problem)
        lines[name] = bot.node.line
    claims = [bot.claim for bot in found]
    entrants = [claim for claim in claims if claim.thing.entrant]
    if entrants or len({claim.name for claim in claims}) < len(claims):
        names.keep_stored(claims, stored())
    names.make_distinct(claims)

    result.names = {names.plain_name(claim.thing.source): claim.name for claim in entrants}
    result.names |= {claim.name: claim.name for claim in claims}
    namesakes = Counter(claim.thing.name for claim in entrants)
    for claim in entrants:
        if namesakes[claim.thing.name] > 1:
            result.notes.append(one_line(f"{claim.name} is the name of {claim.thing.source.name}."))


def _take(bot: _Found, locator: Locator, strangers: bool) -> Submission:
    claim = bot.claim
    links = (Links.REFUSE if strangers else Links.WARN) if bot.globbed else Links.FOLLOW
    command = locator.in_copy(claim.command, claim.thing)
    submission = take(claim.thing, command, bot.build, links, locator.spool)
    entry = replace(submission.entry, name=claim.name, options=claim.options, env=bot.env)
    return replace(submission, entry=entry)


def _hint(error: Unfit, bot: _Found) -> str:
    if isinstance(error, SeveralBots) and not bot.claim.thing.entrant:
        return f' To enter each as a bot, write "{bot.claim.thing.source.name}/*".'
    return ""


def _items(document: Document, node: Node) -> list[tuple[Node, dict[str, Node]]]:
    def fields(item: Node) -> dict[str, Node]:
        return document.fields(item, _KEYS) if item.kind == "mapping" else {"path": item}

    if node.kind == "mapping":
        pairs = document.mapping(node).values()
        return [(name, fields(item) | {"name": name}) for name, item in pairs]
    return [(item, fields(item)) for item in node.items if not item.empty]


def _find(
    document: Document, item: Node, fields: dict[str, Node], locator: Locator, notes: list[str]
) -> list[_Found]:
    known = len(document.problems)
    name = document.read(fields, "name", _name, "")
    command = read_command(document, fields)
    builtin = document.read(fields, "builtin", "builtin:{}".format, "")
    path = document.read(fields, "path", str, builtin)
    build = document.read(fields, "build", str, None)
    options = _options(document, fields["options"]) if "options" in fields else {}
    env = _env(document, fields["env"]) if "env" in fields else {}
    if not (path or command):
        if len(document.problems) > known:
            return []
        raise ValueError('this bot needs a "path:" or a "command:".')
    things, globbed, passed_over = locator.locate(path or locator.file_in(command))
    notes += [one_line(f"{other} was passed over: it is not a bot.") for other in passed_over]
    if name and len(things) > 1:
        raise ValueError(f'{path} matches {len(things)} bots, which cannot share one "name:".')
    claims = [
        Claim(name or clean_name(thing.name), thing, command, options, given=bool(name))
        for thing in things[: MAX_BOTS + 1]
    ]
    return [_Found(claim, item, globbed, build, env) for claim in claims]


def _name(text: str) -> str:
    if not 0 < len(text) <= MAX_NAME:
        raise ValueError(f"a name has 1 to {MAX_NAME} characters.")
    return clean_name(text)


def _options(document: Document, node: Node) -> dict[str, Any]:
    def plain(node: Node) -> Any:
        if isinstance(node.value, str):
            return node.value if node.quoted else None if node.empty else values.scalar(node.value)
        return _options(document, node) if node.kind == "mapping" else list(map(plain, node.items))

    return {key: plain(value) for key, (_, value) in document.mapping(node).items()}


def _env(document: Document, node: Node) -> dict[str, str]:
    env = {}
    for name, (key, value) in document.mapping(node).items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            document.complain(key, f'"{name}" cannot be the name of an environment variable.')
        env[name] = document.read({name: value}, name, str, "")
    return env
