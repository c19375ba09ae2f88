"""Any kind of bot, as something that takes its turns at tables in this process."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from arena.api.spelling import as_config
from arena.authoring.bench import describe, scratch_host
from arena.config.load import Config, config_from_flags
from arena.engine.hand import IllegalAction
from arena.engine.rules import Rules
from arena.engine.view import View
from arena.errors import ArenaError, ConfigError
from arena.hosting.entry import Entry
from arena.hosting.talking.conversation import Conversation
from arena.hosting.talking.process import Fault
from arena.match.table import Table
from arena.sdk import loader
from arena.sdk.bot import Bot, answerer, create, is_stateless, wants_events

Described = str | os.PathLike[str] | Mapping[str, Any]  # as in a config's `bots`
AnyBot = Bot | type[Bot] | Callable[[View], object] | Described
AnyRules = Rules | str | Mapping[str, Any]


class Contestant(Protocol):
    name: str
    stateless: bool

    def move(self, tables: Sequence[Table], seat: int) -> None:
        """Take one turn at each table. Only a stateless bot gets more than one."""

    def end_game(self, table: Table, seat: int) -> None: ...

    def close(self) -> None: ...


def contestant(bot: AnyBot, rules: Rules) -> Contestant:
    if isinstance(bot, Bot):
        if bot.rules != rules:
            bot.rules = rules
        return _Local(type(bot).__name__, [bot, bot])
    if isinstance(bot, type) and issubclass(bot, Bot):
        return _Local.of(bot.__name__, bot, bot.options, rules)
    if isinstance(bot, str | os.PathLike | Mapping):
        config = replace(_config(bot), rules=rules)
        entry = config.bots[0]
        if _is_builtin(bot):
            return _Local.of(entry.name, _class_of(entry), entry.options, rules)
        return _Hosted(config)
    if callable(bot) and not isinstance(bot, type):
        return _Local(getattr(bot, "__name__", type(bot).__name__), [_Function(bot)] * 2)
    raise TypeError(
        f'{bot!r} is not a bot: give a Bot, its class, a function of a view or "builtin:NAME"'
    )


def read_rules(rules: AnyRules) -> Rules:
    return rules if isinstance(rules, Rules) else _config(rules=rules).rules


def load_bot(bot: str | os.PathLike[str], options: Mapping[str, Any], rules: AnyRules) -> Bot:
    return create(_class_of(_config(bot).bots[0]), options, read_rules(rules))


def _config(*bots: Described, rules: str | Mapping[str, Any] = "standard") -> Config:
    def spelled(value: Described) -> str:
        return as_config(value) if isinstance(value, Mapping) else os.fspath(value)

    return config_from_flags(list(map(spelled, bots)), {"rules": spelled(rules)}, "an argument")


def _is_builtin(bot: Described) -> bool:
    if isinstance(bot, Mapping):
        return "builtin" in bot or _is_builtin(bot.get("path", ""))
    return os.fspath(bot).lower().startswith("builtin:")


def _class_of(entry: Entry) -> type[Bot]:
    source = Path(entry.source).resolve()
    folder = source if source.is_dir() else source.parent
    scripts = [folder / word for word in entry.command if word.endswith(".py")]
    if not (scripts and source.exists() and scripts[0].is_file()):
        raise ConfigError(
            f"{entry.source} is not a Python file or a folder with one, so it cannot be loaded. "
            "arena.play takes it as it is."
        )
    return _load(scripts[0], entry.digest)


@cache
def _load(script: Path, digest: str) -> type[Bot]:
    search_path = sys.path.copy()
    try:
        return loader.load_bot(str(script), f"_bot_{digest}")
    finally:
        sys.path[:] = search_path  # its neighbours must not hide the caller's modules


class _Function(Bot):
    def __init__(self, function: Callable[[View], Any]) -> None:
        self._function = function

    def _call(self, view: View) -> Any:
        return self._function(view)

    propose = accept = discard = declare_king = play = _call


class _Local:
    """`bots` are by seat. Whatever they raise passes through."""

    def __init__(self, name: str, bots: Sequence[Bot]) -> None:
        self.name = name
        self._bots = bots
        self._answerers = list(map(answerer, bots))
        self._wants_events = wants_events(type(bots[0]))
        self.stateless = is_stateless(type(bots[0])) and not self._wants_events

    @staticmethod
    def of(name: str, kind: type[Bot], options: Mapping[str, Any], rules: Rules) -> "_Local":
        """One object for each seat, as a tournament has one process for each."""
        return _Local(name, [create(kind, options, rules) for _ in range(2)])

    def move(self, tables: Sequence[Table], seat: int) -> None:
        self._tell(tables[0], seat)
        views = [View(table.request(), table.hand.rules) for table in tables]
        for table, action in zip(tables, self._answerers[seat](views), strict=True):
            try:
                table.answer(action)
            except IllegalAction as error:
                error.add_note(f"{self.name} was asked {table.hand.view()}")
                raise

    def end_game(self, table: Table, seat: int) -> None:
        self._tell(table, seat)

    def close(self) -> None:
        """An object needs no ending."""

    def _tell(self, table: Table, seat: int) -> None:
        if self._wants_events:
            for event in table.events(seat):
                self._bots[seat].hand_over(View(event, table.hand.rules))


class _Hosted:
    """In processes of its own, under a tournament's default limits. A fault is an error."""

    stateless = False

    def __init__(self, config: Config) -> None:
        self._entry = config.bots[0]
        self.name = self._entry.name
        self._closing = ExitStack()
        self._host = self._closing.enter_context(scratch_host(config))

    def move(self, tables: Sequence[Table], seat: int) -> None:
        with self._player(seat) as player:
            for table in tables:
                player.move(table)

    def end_game(self, table: Table, seat: int) -> None:
        with self._player(seat) as player:
            player.end_game(table, seat)

    def close(self) -> None:
        self._closing.close()

    @contextmanager
    def _player(self, seat: int) -> Iterator[Conversation]:
        try:
            yield self._host.player(self._entry, seat)
        except Fault as fault:
            self._host.dismiss(self._entry, seat, fault)
            raise ArenaError(f"{self.name} faulted. " + "\n".join(describe(fault))) from None
