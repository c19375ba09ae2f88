"""The config that plays a results folder's current games again, in a new folder."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import yaml

from arena import bots
from arena.errors import ArenaError, ConfigError
from arena.game.match.pairing import Player
from arena.players.entry import Entry
from arena.players.submissions.files import Unfit
from arena.players.submissions.intake import HandedIn, LinkPolicy, take
from arena.tournament.formats import Gauntlet, RoundRobin
from arena.tournament.results.settings import YARDSTICK
from arena.tournament.results.store import Store

ConfigKeys = dict[str, Any]

_HEADING = """\
# This plays a tournament's games again. It has the seed, which gives away every deck.
# Paths start from the folder of the first config, so save it there, under a new name.
"""


class _Dumper(yaml.SafeDumper):
    """Quotes all text but plain words, since a config reads more as a number than YAML does."""

    def represent_text(self, text: str) -> yaml.Node:
        is_word = re.fullmatch(r"(?ai)(?!(true|false|yes|no|on|off)$)[a-z][\w./-]*", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if is_word else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_text)


def config_to_repeat(store: Store) -> str:
    """The config as YAML. It has no `name`, so its file's name chooses the new folder."""
    settings = store.settings
    if settings.count_retired:
        raise ConfigError(
            f"{store.folder} holds a ladder, whose games follow from when people uploaded. "
            "No config gives those again."
        )
    if not store.field:
        raise ArenaError(f"{store.folder} ranks no bot, so there are no games to play again.")
    yardsticks = [threshold.yardstick for threshold in settings.marks.thresholds]
    # Each bot gets a line of its own here, which `auto` would take for a sign of trust.
    has_strangers = any(store.entries[bot].untrusted for bot in (*store.field, *yardsticks))
    config = {
        "seed": settings.seed,
        "rules": asdict(settings.rules),
        "deals": settings.deals,
        "ranking": settings.ranking,
        "luck": settings.luck,
        "sandbox": "required" if has_strangers and settings.sandbox == "auto" else settings.sandbox,
        "limits": {key: value for key, value in asdict(settings.limits).items() if value},
        "bots": [_bot_keys(store, player) for player in store.field],
        **_schedule_keys(store),
        "marks": [
            {
                "mark": each.mark,
                "against": _bot_keys(store, each.yardstick),
                "wins": "100%" if each.wins == 1 else each.wins,  # 1 could be 1%
            }
            for each in settings.marks.thresholds
        ],
    }
    given = {key: value for key, value in config.items() if value}
    text = yaml.dump(
        given, None, _Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    return _HEADING + text.replace("\xa0", r"\_")  # a config's reader takes it for a space


def _schedule_keys(store: Store) -> ConfigKeys:
    """The keys that give each pairing as many games as it has."""
    field = store.field
    sizes = {}
    for pairing in store.pairings(field):
        last_game, _ = next(store.latest_winners(pairing))
        sizes[pairing] = last_game // 2 * 2 + 2  # in whole pairs
    games = max(Counter(sizes.values()).most_common(1), default=(store.settings.games, 0))[0]
    challengers = [player.name for player in field if player.name in store.settings.challengers]
    usual = (Gauntlet(field, games, challengers) if challengers else RoundRobin(field, games)).sizes
    others = [
        {"bots": list(pairing.names), "games": sizes.get(pairing, 0)}
        for pairing in sorted({*usual, *sizes})
        if usual.get(pairing) != sizes.get(pairing)
    ]
    return {"games": games, "challengers": challengers, "pairings": others}


def _bot_keys(store: Store, player: Player) -> ConfigKeys:
    """A player as an item of the config's `bots`, or as a mark's `against`."""
    entry = store.entries[player]
    keys = {
        "name": player.name.removeprefix(YARDSTICK),
        **_program_keys(store, entry),
        "options": entry.options,
        "env": entry.env,
        "edition": player.edition,
    }
    return {key: value for key, value in keys.items() if value}


def _program_keys(store: Store, entry: Entry) -> ConfigKeys:
    """The keys that lead to the program that played: its source if unchanged, or else its copy."""
    built_in = _same_built_in(entry)
    if built_in:
        return {"path": f"builtin:{built_in}"}
    if entry.built_in:  # its copy would use today's package, too
        raise ArenaError(f"builtin:{entry.built_in} has changed since it played its games.")
    config = store.settings.config
    config_folder = Path(config).parent if config else Path.cwd()
    copy = store.folder.resolve() / "bots" / entry.digest
    for path in *_sources(entry, config_folder), copy:
        for recipe in {}, {"command": list(entry.command), "build": entry.build}:
            if _is_same_program(entry, path, recipe, is_copy=path == copy):
                return {"path": os.path.relpath(path, config_folder), **recipe}
    raise ArenaError(
        f"{entry.source} is no longer what played as {entry.name}, and a config cannot start its "
        f"copy in {copy}. Put the bot back, or run the tournament again."
    )


def _same_built_in(entry: Entry) -> str | None:
    """The name of today's built-in bot that plays as this entry did."""
    for file in (file for file in bots.FILES if file.name == Path(entry.source).name):
        today = take(HandedIn.at(file), links=LinkPolicy.FOLLOW).entry
        if replace(today, env=entry.env).program == entry.program:
            return file.stem
    return None


def _sources(entry: Entry, config_folder: Path) -> Iterator[Path]:
    """Where the source may be. Its path starts from wherever the command was run."""
    paths = dict.fromkeys(
        folder / entry.source for folder in (config_folder, *config_folder.parents, Path.cwd())
    )
    return filter(os.path.exists, paths)


def _is_same_program(entry: Entry, path: Path, recipe: ConfigKeys, is_copy: bool) -> bool:
    """Whether this path and recipe start as the entry did, from the same files or its copy."""
    try:
        found = take(HandedIn.at(path), **recipe, links=LinkPolicy.FOLLOW).entry
    except Unfit:
        return False
    starts_alike = all(
        getattr(found, key) == getattr(entry, key) for key in ("command", "build", "workdir")
    )
    return starts_alike and (is_copy or found.digest == entry.digest)
