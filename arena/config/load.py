"""A tournament's settings, from a config file or from the flags of a command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from typing import Any

from arena.config import values
from arena.config.bots import read_bots
from arena.config.ladder import Ladder, read_ladder
from arena.config.locate import Locator
from arena.config.names import Stored, clean_name, stored_apart
from arena.documents.document import Document, spelled
from arena.documents.nodes import Node
from arena.engine.rules import BONUSES, MAX_TARGET, PRESETS, Rules
from arena.errors import ConfigError, suggest
from arena.hosting.entry import Entry, Limits
from arena.hosting.limiting.machine import cores
from arena.hosting.starting import sandbox
from arena.submissions.intake import Submission

MAX_GAMES = 100_000_000
_KEYS = (
    "name",
    "rules",
    "games",
    "seed",
    "deals",
    "format",
    "challengers",
    "ranking",
    "luck",
    "workers",
    "sandbox",
    "packages",
    "limits",
    "bots",
    "ladder",
)
_FOR_A_LADDER = """
sandbox: required
packages: none
bots: [builtin:expert, builtin:hoyle, builtin:greedy, builtin:random]
"""
_RULES: dict[str, Any] = {option.name: values.boolean for option in fields(Rules)} | {
    "target": values.whole(1, MAX_TARGET),
    "dealer_min_discard": values.whole(0, 5),
    "bonus": values.choice(BONUSES, off="none", no="none", false="none"),
}
_LIMITS: dict[str, Any] = {limit.name: values.seconds for limit in fields(Limits)} | {
    "memory": values.size,
    "processes": values.whole(1, 100_000),
    "total_memory": values.size,
}
_SANDBOX = values.choice(
    sandbox.MODES, **{word: "required" if on else "off" for word, on in values.BOOLEANS.items()}
)


@dataclass(frozen=True, kw_only=True)
class Config:
    name: str
    bots: tuple[Entry, ...]
    rules: Rules
    games: int  # for each pairing; even
    seed: str | None
    deals: str
    challengers: tuple[str, ...]  # none in a round robin
    ranking: str
    luck: str = "raw"
    workers: int
    sandbox: str
    limits: Limits
    unfit: dict[str, str]  # submissions that cannot be run at all, and why
    packages: frozenset[str] | None = None  # those that bots may ask for; None allows any
    submissions: tuple[Submission, ...] = field(default=(), compare=False, repr=False)  # of `bots`
    ladder: Ladder = field(default_factory=Ladder)  # for `arena serve`
    file: str | None = None
    notes: tuple[str, ...] = ()


def load_config(path: Path, stored: Callable[[str], Stored] = lambda name: {}) -> Config:
    """Where a bot's name is in doubt, `stored` is asked who has played in this tournament."""
    if not path.exists():
        raise ConfigError(f"{path} does not exist. `arena init` writes a config to start from.")
    document = Document(str(path))
    root = document.load(path)
    config = _whole(document, root, path.stem, Locator(path.parent, [path.resolve()]), stored)
    blank = [
        f"{path}, line {key.line}: {name} has no value, so its default applies."
        for name, (key, value) in document.mapping(root, spelled).items()
        if value.empty
    ]
    return replace(config, file=str(path.resolve()), notes=(*blank, *config.notes))


def config_from_text(text: str, stored: Callable[[str], Stored]) -> Config:
    """With no file, paths start from the working directory."""
    document = Document("the config", numbered=False)
    return _whole(document, document.parse(text), "tournament", Locator(Path()), stored)


def _whole(
    document: Document, root: Node, name: str, locator: Locator, stored: Callable[[str], Stored]
) -> Config:
    if root.kind != "mapping":
        document.complain(root, 'a config needs a "bots:" list. `arena init` writes an example.')
        document.check()
    found = document.fields(root, _KEYS)
    name = document.read(found, "name", clean_name, "") or clean_name(name)
    config = _read(document, found, name, locator, cache(partial(stored, name)))
    if not document.problems and len(config.bots) + len(config.unfit) < 2:
        document.complain(found.get("bots", root), 'a tournament needs at least two "bots:".')
    document.check()
    return config


def load_ladder(path: Path | None) -> Config:
    """A config for strangers' bots, so the sandbox and `packages: none` are its defaults."""
    document = Document(str(path or "the ladder"))
    found = document.fields(document.parse(_FOR_A_LADDER), _KEYS)
    found |= document.fields(document.load(path), _KEYS) if path else {}
    name = document.read(found, "name", clean_name, "") or clean_name(
        path.stem if path else "ladder"
    )
    locator = Locator(path.parent, [path.resolve()]) if path else Locator(Path())
    config = _read(document, found, name, locator, dict)
    for key, wrong, why in (
        ("deals", config.deals == "shared", "a ladder's replays would give shared decks away"),
        ("ranking", config.ranking == "online", "a ladder's is always converged"),
        ("challengers", "challengers" in found, "a ladder chooses its own games"),
    ):
        if wrong:
            document.complain(found[key], f"{key}: {why}. Leave it out.")
    document.check()
    mode = "off" if config.sandbox == "off" else "required"
    return replace(config, sandbox=mode, file=str(path.resolve()) if path else None)


def config_from_flags(
    bots: Sequence[str], flags: Mapping[str, str | None], source: str = "the command line"
) -> Config:
    """Flags have the names and the spellings of a config's keys and limits."""
    document = Document(source, numbered=False)
    found = {key: Node(text, "text", 0) for key, text in flags.items() if text is not None}
    if rules := flags.get("rules"):
        found["rules"] = document.parse(rules)
    limits = [(Node(key, "text", 0), found.pop(key)) for key in _LIMITS if key in found]
    found["limits"] = Node(limits, "mapping", 0)
    items = [document.parse(bot) if bot[:1] == "{" else Node(bot, "text", 0, True) for bot in bots]
    found["bots"] = Node(items, "list", 0)
    config = _read(document, found, "", Locator(Path()), dict)
    if len(config.bots) != len(bots) and not document.problems:
        document.complain(0, "each argument must name one bot, not a pattern for several.")
    document.check()
    return config


def _read(
    document: Document,
    found: dict[str, Node],
    name: str,
    locator: Locator,
    stored: Callable[[], Stored],
) -> Config:
    mode = document.read(found, "sandbox", _SANDBOX, "auto")
    locator = replace(locator, apart=lambda: stored_apart(stored()))
    bots = found.get("bots", Node([], "list", 1))
    field = read_bots(document, bots, locator, mode == "required", stored)
    games = document.read(found, "games", values.whole(1, MAX_GAMES), 200)
    if games % 2:
        games += 1
        field.notes.append(f"games was rounded up to {games}, because games come in pairs.")
    given = document.fields(found.get("limits", Node([], "mapping", 0)), _LIMITS)
    limits = {key: document.read(given, key, _LIMITS[key], getattr(Limits, key)) for key in given}
    return Config(
        name=name,
        bots=tuple(submission.entry for submission in field.submissions),
        submissions=tuple(field.submissions),
        rules=_rules(document, found.get("rules")),
        games=games,
        seed=document.read(found, "seed", str, None),
        deals=document.read(found, "deals", values.choice(("separate", "shared")), "separate"),
        challengers=_challengers(document, found, field.names),
        ranking=document.read(
            found, "ranking", values.choice(("converged", "online")), "converged"
        ),
        luck=document.read(found, "luck", values.choice(("raw", "adjusted")), "raw"),
        workers=document.read(found, "workers", read_workers, cores()),
        sandbox=mode,
        limits=Limits(**limits),
        unfit=field.unfit,
        packages=_packages(document, found.get("packages")),
        ladder=read_ladder(document, found.get("ladder")),
        notes=tuple(field.notes),
    )


def read_workers(text: str) -> int:
    return cores() if text.lower() == "auto" else values.whole(1, 1024)(text)


def _rules(document: Document, node: Node | None) -> Rules:
    if node is None:
        return Rules()
    found = (
        document.fields(node, ["preset", *_RULES]) if node.kind == "mapping" else {"preset": node}
    )
    preset = PRESETS[document.read(found, "preset", values.choice(PRESETS), "standard")]
    changes = {
        key: document.read(found, key, read, getattr(preset, key)) for key, read in _RULES.items()
    }
    return Rules(**changes)


def _packages(document: Document, node: Node | None) -> frozenset[str] | None:
    if node is None:
        return None
    if isinstance(node.value, str):
        word = spelled(node.value)
        if word == "auto" or values.BOOLEANS.get(word) is True:
            return None
        if word == "none" or values.BOOLEANS.get(word) is False:
            return frozenset()
    names: list[str] = []
    for item in node.items:
        if not item.empty:
            names += document.read({"packages": item}, "packages", values.package_names, [])
    return frozenset(names)


def _challengers(
    document: Document, found: dict[str, Node], names: Mapping[str, str]
) -> tuple[str, ...]:
    read_format = values.choice(("round-robin", "gauntlet"), roundrobin="round-robin")
    nodes = found["challengers"].items if "challengers" in found else []
    chosen = document.read(found, "format", read_format, "gauntlet" if nodes else "round-robin")
    if chosen == "gauntlet" and not nodes:
        document.complain(found["format"], 'a gauntlet needs "challengers: [NAME, ...]".')
    if chosen != "gauntlet" and nodes:
        document.complain(nodes[0], 'challengers need "format: gauntlet".')

    def meant(text: str) -> list[str]:
        name = clean_name(text)
        if name in names:
            return [names[name]]
        matching = [other for other in names.values() if fnmatchcase(other, name)]
        if names and not matching:
            raise ValueError(f'no bot is called "{text}". {suggest(name, names.values())}')
        return matching

    challengers: list[str] = []
    for node in nodes:
        challengers += document.read({"challengers": node}, "challengers", meant, [])
    return tuple(sorted(set(challengers)))
