"""The `bots` of a config: each one found, hashed and given a distinct name."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.config import locate, values
from arena.documents.document import Document
from arena.documents.nodes import Node
from arena.errors import ConfigError
from arena.hosting.entry import Entry
from arena.submissions import files
from arena.text import one_line

MAX_BOTS = 1000
MAX_NAME = 100
_KEYS = "name", "path", "builtin", "command", "build", "options", "env"


@dataclass
class Field:
    entries: list[Entry] = field(default_factory=list)
    unfit: dict[str, str] = field(default_factory=dict)  # submissions that a glob met, and why
    notes: list[str] = field(default_factory=list)


@dataclass
class _Found:
    entry: Entry
    node: Node
    named: bool  # by the user
    globbed: bool


def read_bots(document: Document, node: Node, base: Path, without: Collection[Path] = ()) -> Field:
    result, found = Field(), list[_Found]()
    for item, fields in _items(document, node):
        try:
            found += _find(document, item, fields, base, result.notes)
        except (ValueError, OSError) as error:
            document.complain(item, _words(error))
        if len(found) > MAX_BOTS:
            document.complain(node, f"over the limit of {MAX_BOTS:,} bots.")
            return result
    # A bot that has a line of its own is not entered again by a glob.
    listed = {bot.entry.source for bot in found if not bot.globbed}
    found = [bot for bot in found if not (bot.globbed and bot.entry.source in listed)]
    _make_names_distinct(document, found)

    for bot in found:
        entry, source = bot.entry, Path(bot.entry.source)
        try:
            command, build = locate.recipe(source, list(entry.command), entry.build, base)
            digest = files.digest(files.listing(source, without))
            result.entries.append(replace(entry, command=command, build=build, digest=digest))
        except (ValueError, OSError, ConfigError) as error:
            # One stranger's broken folder must not stop the others.
            if bot.globbed and not isinstance(error, files.TooLarge):
                result.unfit[entry.name] = one_line(_words(error).replace(str(source), source.name))
            else:
                document.complain(bot.node, _words(error))
    return result


def _words(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else str(error)


def _items(document: Document, node: Node) -> list[tuple[Node, dict[str, Node]]]:
    def fields(item: Node) -> dict[str, Node]:
        return document.fields(item, _KEYS) if item.kind == "mapping" else {"path": item}

    if node.kind == "mapping":
        pairs = document.mapping(node).values()
        return [(name, fields(item) | {"name": name}) for name, item in pairs]
    return [(item, fields(item)) for item in node.items if not item.empty]


def _find(
    document: Document, item: Node, fields: dict[str, Node], base: Path, notes: list[str]
) -> list[_Found]:
    known = len(document.problems)
    name = document.read(fields, "name", _name, "")
    command = locate.read_command(document, fields)
    builtin = document.read(fields, "builtin", "builtin:{}".format, "")
    path = document.read(fields, "path", str, builtin)
    build = document.read(fields, "build", str, None)
    options = _options(document, fields["options"]) if "options" in fields else {}
    env = _env(document, fields["env"]) if "env" in fields else {}
    if not (path or command):
        if len(document.problems) > known:
            return []
        raise ValueError('this bot needs a "path:" or a "command:".')
    sources, passed_over = locate.sources(path or locate.file_in(command, base), base)
    notes += [f"{other} was passed over: it is not a bot." for other in passed_over or []]
    if name and len(sources) > 1:
        raise ValueError(f'{path} matches {len(sources)} bots, which cannot share one "name:".')
    return [
        _Found(
            Entry(name or _name_of(source), str(source), "", tuple(command), build, options, env),
            item,
            named=bool(name),
            globbed=passed_over is not None,
        )
        for source in sources[: MAX_BOTS + 1]
    ]


def _name(text: str) -> str:
    if not 0 < len(text) <= MAX_NAME:
        raise ValueError(f"a name has 1 to {MAX_NAME} characters.")
    return clean_name(text)


def clean_name(text: str) -> str:
    # Decks depend on names, and macOS spells accented file names its own way.
    return one_line(unicodedata.normalize("NFC", text), MAX_NAME)


def _name_of(source: Path) -> str:
    return clean_name(_absolute(source).name if source.is_dir() else source.stem)


def _absolute(source: Path | str) -> Path:
    return Path(os.path.abspath(source))  # noqa: PTH100 (resolve would take a link's other name)


def _make_names_distinct(document: Document, found: list[_Found]) -> None:
    def by_folder(entry: Entry) -> str:
        source = _absolute(entry.source)
        if source.parent == locate.BUILTINS:
            return f"builtin:{entry.name}"
        generic = entry.name in ("bot", "main")
        return source.parent.name if generic else f"{source.parent.name}/{entry.name}"

    def by_options(entry: Entry) -> str:
        return "-".join([entry.name, *(f"{k}={v}" for k, v in sorted(entry.options.items()))])

    ways: list[Callable[[Entry], str]] = [by_folder, by_options]
    for way in ways:
        for name, uses in Counter(bot.entry.name for bot in found).items():
            if uses > 1:
                clashing = [bot for bot in found if bot.entry.name == name]
                if len({way(bot.entry) for bot in clashing}) > 1:
                    for bot in (bot for bot in clashing if not bot.named):
                        bot.entry = replace(bot.entry, name=clean_name(way(bot.entry)))

    taken: dict[str, int] = {}
    for bot in sorted(found, key=lambda bot: (not bot.named, bot.entry.source, bot.entry.command)):
        name, number = bot.entry.name, 1
        if bot.named and name in taken:
            document.complain(
                bot.node, f'"{name}" is also the name on line {taken[name]}. Rename one.'
            )
        while name in taken:
            number += 1
            name = f"{bot.entry.name}-{number}"
        bot.entry, taken[name] = replace(bot.entry, name=name), bot.node.line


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
