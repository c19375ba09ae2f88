"""A distinct name for each bot, which stays the same from one run to the next."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from arena.bots import FOLDER as BUILTINS
from arena.players.submissions import platforms
from arena.players.submissions.intake import HandedIn, stem
from arena.tournament.config.specs import BotSpec
from arena.tournament.config.values import clean_name
from arena.tournament.results.lookup import StoredSources


@dataclass
class FoundBot:
    """A bot that a line of the config has led to. Its name is changed if another wants it too."""

    name: str
    handed: HandedIn
    spec: BotSpec
    globbed: bool = False
    has_stored_name: bool = False  # its games are stored under `name`

    @property
    def has_fixed_name(self) -> bool:
        return bool(self.spec.name) or self.has_stored_name


def plain_name(source: Path) -> str:
    """What a file or a folder is called when a platform's ids are not taken out."""
    exported = platforms.read_name(source.name)
    is_folder = exported and not exported.names
    return clean_name(source.name if is_folder else stem(source.name))


def stored_apart(stored: StoredSources) -> set[str]:
    """The names of an entrant's files that have played by themselves, and must go on doing so.

    That is not so for one of several attempts, since only the latest may get a mark.
    """
    sources = [Path(source) for name, source in stored.items() if name == plain_name(Path(source))]
    exported = {source.name: platforms.read_name(source.name) for source in sources}
    return {name for name, said in exported.items() if said and not said.attempt}


def keep_stored(bots: list[FoundBot], stored: StoredSources) -> None:
    """Give bots the names under which their games are stored, even if a namesake has come."""
    by_entrant = {}
    for name, source in stored.items():
        path = Path(source)
        exported = platforms.read_name(path.name)
        if name != plain_name(path):  # which would show the platform's ids
            by_entrant[exported.prefix if exported else path.name] = name
    taken = {bot.name for bot in bots if bot.spec.name}
    uses = Counter((bot.handed.entrant, bot.handed.source) for bot in bots)
    for bot in bots:
        handed = bot.handed
        if bot.spec.name or uses[handed.entrant, handed.source] > 1:
            continue
        is_stored = stored.get(bot.name) == str(handed.source)
        stored_name = bot.name if is_stored else by_entrant.get(handed.entrant or "", "")
        if bot.name in stored_name and stored_name not in taken:  # "Ada" may be stored as "Ada-2"
            bot.name = stored_name
            bot.has_stored_name = True
            taken.add(stored_name)


def make_distinct(bots: list[FoundBot]) -> None:
    """Tell namesakes apart by folder, options or number. Names that the user gave stay."""
    for rename in _by_folder, _by_options:
        for name, uses in Counter(bot.name for bot in bots).items():
            clashing = [bot for bot in bots if bot.name == name] if uses > 1 else []
            if len(set(map(rename, clashing))) > 1:
                for bot in clashing:
                    if not bot.has_fixed_name:
                        bot.name = clean_name(rename(bot))

    taken = {bot.name for bot in bots if bot.has_fixed_name}
    for bot in sorted(bots, key=lambda bot: (str(bot.handed.source), bot.spec.command)):
        if not bot.has_fixed_name:
            wanted = bot.name
            number = 1
            while bot.name in taken:
                number += 1
                bot.name = f"{wanted}-{number}"
            taken.add(bot.name)


def _by_folder(bot: FoundBot) -> str:
    source = Path(os.path.abspath(bot.handed.source))  # noqa: PTH100 (a link keeps its name)
    if source.parent == BUILTINS:
        return f"builtin:{bot.name}"
    generic = bot.name in ("bot", "main")
    return source.parent.name if generic else f"{source.parent.name}/{bot.name}"


def _by_options(bot: FoundBot) -> str:
    return "-".join([bot.name, *(f"{k}={v}" for k, v in sorted(bot.spec.options.items()))])
