"""A distinct name for each bot, which stays the same from one run to the next."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.bots import FOLDER as BUILTINS
from arena.players.submissions import platforms
from arena.players.submissions.intake import HandedIn, stem
from arena.tournament.config.values import clean_name
from arena.tournament.results.lookup import StoredSources


@dataclass
class Claim:
    """A bot with the name that it wants. The name is changed if another wants it too."""

    name: str
    thing: HandedIn
    command: list[str]
    options: dict[str, Any]
    given: bool  # by the user
    kept: bool = False  # because its games are stored under it

    @property
    def is_fixed(self) -> bool:
        return self.given or self.kept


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


def keep_stored(claims: list[Claim], stored: StoredSources) -> None:
    """Give bots the names under which their games are stored, even if a namesake has come."""
    by_entrant = {}
    for name, source in stored.items():
        path = Path(source)
        exported = platforms.read_name(path.name)
        if name != plain_name(path):  # which would show the platform's ids
            by_entrant[exported.prefix if exported else path.name] = name
    taken = {claim.name for claim in claims if claim.given}
    uses = Counter((claim.thing.entrant, claim.thing.source) for claim in claims)
    for claim in claims:
        thing = claim.thing
        if claim.given or uses[thing.entrant, thing.source] > 1:
            continue
        same = stored.get(claim.name) == str(thing.source)
        kept = claim.name if same else by_entrant.get(thing.entrant or "", "")
        if claim.name in kept and kept not in taken:
            claim.name = kept
            claim.kept = True
            taken.add(kept)


def make_distinct(claims: list[Claim]) -> None:
    """Tell namesakes apart by folder, options or number. Names that the user gave stay."""
    for way in _by_folder, _by_options:
        for name, uses in Counter(claim.name for claim in claims).items():
            clashing = [claim for claim in claims if claim.name == name] if uses > 1 else []
            if len(set(map(way, clashing))) > 1:
                for claim in clashing:
                    if not claim.is_fixed:
                        claim.name = clean_name(way(claim))

    taken = {claim.name for claim in claims if claim.is_fixed}
    for claim in sorted(claims, key=lambda claim: (str(claim.thing.source), claim.command)):
        if not claim.is_fixed:
            wanted = claim.name
            number = 1
            while claim.name in taken:
                number += 1
                claim.name = f"{wanted}-{number}"
            taken.add(claim.name)


def _by_folder(claim: Claim) -> str:
    source = Path(os.path.abspath(claim.thing.source))  # noqa: PTH100 (a link keeps its name)
    if source.parent == BUILTINS:
        return f"builtin:{claim.name}"
    generic = claim.name in ("bot", "main")
    return source.parent.name if generic else f"{source.parent.name}/{claim.name}"


def _by_options(claim: Claim) -> str:
    return "-".join([claim.name, *(f"{k}={v}" for k, v in sorted(claim.options.items()))])
