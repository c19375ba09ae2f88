"""A config's values, from a file, a text or the flags of a command. No bot's file is opened.

Each reader adds the problems that it finds to the document. `Document.check` then raises them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.documents import Document, Node, spelled
from arena.errors import ConfigError
from arena.game.engine.rules import BONUSES, MAX_TARGET, PRESETS, Rules
from arena.players.entry import Limits
from arena.players.hosting import sandbox
from arena.players.hosting.machine import cores
from arena.tournament.config import values
from arena.tournament.config.ladder import Ladder, read_ladder
from arena.tournament.config.specs import BotSpec, MarkSpec, read_bots, read_marks
from arena.tournament.config.values import clean_name

MAX_GAMES = 100_000_000
_KEYS = (
    "name",
    "rules",
    "games",
    "seed",
    "deals",
    "format",
    "challengers",
    "pairings",
    "ranking",
    "luck",
    "workers",
    "sandbox",
    "packages",
    "limits",
    "bots",
    "marks",
    "ladder",
)
_LADDER_DEFAULTS = """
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


class PairingSpec(NamedTuple):
    """One item of `pairings`: two bots that play another number of games than `games`."""

    line: int
    names: tuple[str, ...]
    games: int


@dataclass(frozen=True, kw_only=True)
class Config:
    """A tournament's settings. docs/reference.md describes them."""

    name: str
    bot_specs: tuple[BotSpec, ...] = field(compare=False)  # as written
    bots_line: int = field(compare=False)  # for problems with the bots as a whole
    challenger_patterns: tuple[Node, ...] = field(compare=False)  # none in a round robin
    pairings: tuple[PairingSpec, ...]
    mark_specs: tuple[MarkSpec, ...] = field(compare=False)
    rules: Rules
    games: int  # for each pairing; even
    seed: str | None
    deals: str
    ranking: str
    luck: str
    workers: int  # 0 plays in the arena's own process
    sandbox: str
    limits: Limits
    packages: frozenset[str] | None  # those that bots may ask for; None allows any
    ladder: Ladder  # for `arena serve`
    file: str | None = None
    notes: tuple[str, ...] = ()


def from_file(document: Document, path: Path) -> Config:
    if not path.exists():
        raise ConfigError(f"{path} does not exist. `arena init` writes a config to start from.")
    root = document.load(path)
    config = _tournament(document, root, path.stem)
    blanks = [
        f"{path}, line {key.line}: {name} has no value, so its default applies."
        for name, (key, value) in document.mapping(root, spelled).items()
        if value.empty
    ]
    return replace(config, file=str(path.resolve()), notes=(*blanks, *config.notes))


def from_text(document: Document, text: str) -> Config:
    return _tournament(document, document.parse(text), "tournament")


def for_ladder(document: Document, path: Path | None) -> Config:
    """A ladder's config. It runs strangers' bots, so it has stricter defaults."""
    found = document.fields(document.parse(_LADDER_DEFAULTS), _KEYS)
    if path:
        found |= document.fields(document.load(path), _KEYS)
    config = _read(document, found, path.stem if path else "ladder")
    for key, wrong, why in (
        ("deals", config.deals == "shared", "a ladder's replays would give shared decks away"),
        ("ranking", config.ranking == "online", "a ladder's is always converged"),
        ("challengers", "challengers" in found, "a ladder chooses its own games"),
        ("pairings", "pairings" in found, "a ladder chooses its own games"),
    ):
        if wrong:
            document.complain(found[key], f"{key}: {why}. Leave it out.")
    mode = "off" if config.sandbox == "off" else "required"
    return replace(config, sandbox=mode, file=str(path.resolve()) if path else None)


def from_flags(document: Document, bots: Sequence[str], flags: Mapping[str, str | None]) -> Config:
    """A config from a command's flags, which are named and spelled as its keys and limits are."""
    found = {key: Node(text, "text", 0) for key, text in flags.items() if text is not None}
    rules = flags.get("rules")
    if rules:
        found["rules"] = document.parse(rules)
    limits = [(Node(key, "text", 0), found.pop(key)) for key in _LIMITS if key in found]
    found["limits"] = Node(limits, "mapping", 0)
    items = [
        document.parse(bot) if bot.startswith("{") else Node(bot, "text", 0, quoted=True)
        for bot in bots
    ]
    found["bots"] = Node(items, "list", 0)
    return _read(document, found, default_name="")


def read_workers(text: str) -> int:
    if text.lower() == "auto":
        return cores()
    if text.lower() == "inline":
        return 0
    return values.whole(1, 1024)(text)


def _tournament(document: Document, root: Node, default_name: str) -> Config:
    if root.kind != "mapping":
        document.complain(root, 'a config needs a "bots:" list. `arena init` writes an example.')
        document.check()
    no_bots = {"bots": Node([], "list", root.line)}
    return _read(document, no_bots | document.fields(root, _KEYS), default_name)


def _read(document: Document, found: dict[str, Node], default_name: str) -> Config:
    notes = []
    games = document.read(found, "games", values.whole(1, MAX_GAMES), 200)
    if games % 2:
        games += 1
        notes.append(f"games was rounded up to {games}, because games come in pairs.")
    bot_specs = read_bots(document, found["bots"])
    return Config(
        name=document.read(found, "name", clean_name, "") or clean_name(default_name),
        bot_specs=bot_specs,
        bots_line=found["bots"].line,
        challenger_patterns=_challenger_patterns(document, found),
        pairings=_pairings(document, found.get("pairings")),
        mark_specs=read_marks(document, found.get("marks"), bot_specs),
        rules=_rules(document, found.get("rules")),
        games=games,
        seed=document.read(found, "seed", str, None),
        deals=document.read(found, "deals", values.choice(("separate", "shared")), "separate"),
        ranking=document.read(
            found, "ranking", values.choice(("converged", "online")), "converged"
        ),
        luck=document.read(found, "luck", values.choice(("raw", "adjusted")), "raw"),
        workers=document.read(found, "workers", read_workers, cores()),
        sandbox=document.read(found, "sandbox", _SANDBOX, "auto"),
        limits=_limits(document, found.get("limits")),
        packages=_packages(document, found.get("packages")),
        ladder=read_ladder(document, found.get("ladder")),
        notes=tuple(notes),
    )


def _limits(document: Document, node: Node | None) -> Limits:
    given = document.fields(node, _LIMITS) if node else {}
    return Limits(
        **{key: document.read(given, key, _LIMITS[key], getattr(Limits, key)) for key in given}
    )


def _rules(document: Document, node: Node | None) -> Rules:
    if node is None:
        return Rules()
    found = {"preset": node}
    if node.kind == "mapping":
        found = document.fields(node, ["preset", *_RULES])
    preset = PRESETS[document.read(found, "preset", values.choice(PRESETS), "standard")]
    changes = {
        key: document.read(found, key, read, getattr(preset, key)) for key, read in _RULES.items()
    }
    return Rules(**changes)


def _packages(document: Document, node: Node | None) -> frozenset[str] | None:
    """The packages that bots may ask for, or None for any."""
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


def _challenger_patterns(document: Document, found: dict[str, Node]) -> tuple[Node, ...]:
    read_format = values.choice(("round-robin", "gauntlet"), roundrobin="round-robin")
    nodes = found["challengers"].items if "challengers" in found else []
    chosen = document.read(found, "format", read_format, "gauntlet" if nodes else "round-robin")
    if chosen == "gauntlet" and not nodes:
        document.complain(found["format"], 'a gauntlet needs "challengers: [NAME, ...]".')
    if chosen != "gauntlet" and nodes:
        document.complain(nodes[0], 'challengers need "format: gauntlet".')
    return tuple(nodes)


def _pairings(document: Document, node: Node | None) -> tuple[PairingSpec, ...]:
    specs = []
    for item in node.items if node else []:
        given = document.fields(item, ("bots", "games"))
        bots = given["bots"].items if "bots" in given else []
        names = {document.read({"bots": bot}, "bots", clean_name, "") for bot in bots}
        games = document.read(given, "games", values.whole(0, MAX_GAMES), 0)
        if len(names) != 2 or "games" not in given or games % 2:
            document.complain(item, "write a pairing as {bots: [A, B], games: N}, with N even.")
        specs.append(PairingSpec(item.line, tuple(sorted(names)), games))
    return tuple(specs)
