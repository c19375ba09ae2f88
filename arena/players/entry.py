"""A bot as it is entered, and the limits under which it plays."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any

import msgspec

from arena.bots import NAMES
from arena.game.engine.rules import Rules


@dataclass(frozen=True)
class Limits:
    move: float = 1.0  # seconds
    startup: float = 10.0
    build: float = 120.0
    memory: int = 1 << 30  # bytes, for each process
    processes: int = 256  # and threads, for a bot with all its children
    total_memory: int | None = None

    @property
    def all_memory(self) -> int:
        """Bytes for a bot with all its children."""
        return self.total_memory or 4 * self.memory


@dataclass(frozen=True)
class Entry:
    name: str
    source: str  # the file or folder that the user named
    digest: str  # of the files; their copy is kept under this name
    command: tuple[str, ...]  # run in `workdir`
    build: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    identity: str | None = None  # counts for the version in place of the digest
    built_in: str | None = None  # the name after "builtin:", for one of the arena's own bots
    # It came through a pattern, an export or an upload, so only `sandbox: off` lets it run outside.
    untrusted: bool = field(default=False, compare=False)
    chosen_file: str | None = None  # the file that plays, if another could have been the bot
    workdir: str = ""  # the folder of the copy in which the command and the build run
    has_data: bool = False  # files besides its code, which a Python bot must not fail to find
    first_edition: int = 0  # the edition that it gets in a folder with no other version of it

    @classmethod
    def from_json(cls, text: str) -> "Entry":
        """A stored entry.

        One that was stored without `built_in` shows it by its source. One that was stored without
        `untrusted` may be anybody's, unless it is built in.
        """
        stored = json.loads(text)
        entry = msgspec.convert(stored, cls)
        source = PurePath(entry.source)
        is_ours = entry.identity and source.parent.name == "bots" and source.suffix == ".py"
        if "built_in" not in stored and is_ours and source.stem in NAMES:
            entry = replace(entry, built_in=source.stem)
        if "untrusted" not in stored:
            entry = replace(entry, untrusted=not entry.built_in)
        return entry

    @property
    def runs(self) -> tuple[str, ...]:
        """The command. A built-in runs the installed file, which fits the installed package."""
        return ("python", "-m", f"arena.bots.{self.built_in}") if self.built_in else self.command

    @cached_property
    def version(self) -> str:
        """Changes with anything that may change how the bot plays."""
        parts = self.identity or self.digest, self.command, self.build, self.options, self.env
        return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]

    @cached_property
    def program(self) -> str:
        """The version, whatever the options: they change neither its build nor its packages."""
        return replace(self, options={}).version


@dataclass(frozen=True)
class Setup:
    rules: Rules
    limits: Limits
    sandbox: str  # one of sandbox.MODES
    copies: Path  # holds each bot's files, under their digest
    private: tuple[Path, ...] = ()  # what no bot may read, wherever it lies
