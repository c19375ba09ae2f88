"""The bots that the Python API takes, and how each kind is loaded and seated."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

import numpy as np

from arena.errors import ArenaError, ConfigError
from arena.game.engine.hand import IllegalAction
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.game.match.driver import Seat
from arena.game.match.table import Message, Question
from arena.players.entry import Entry
from arena.players.hosting.host import ProcessSeat
from arena.players.hosting.process import Fault
from arena.players.submissions.copies import keep_copy
from arena.sdk import launch, loader
from arena.sdk.bot import METHODS, Bot, answerer, create, is_stateless, wants_events
from arena.sdk.slips import NEVER_TRUE, find_slips
from arena.tools.bench import describe, scratch_host
from arena.tournament.loading import ResolvedConfig, config_from_flags

T = TypeVar("T")
Described = str | os.PathLike[str] | Mapping[str, Any]  # as in a config's `bots`
AnyBot = Bot | type[Bot] | Callable[[View], object] | Described
AnyRules = Rules | str | Mapping[str, Any]


class ObjectSeat(Seat):
    """A seat for a `Bot` object. It has no limits, and whatever the bot raises passes through."""

    def __init__(self, name: str, bot: Bot) -> None:
        self.wants_events = wants_events(type(bot))
        self.stateless = is_stateless(type(bot)) and not self.wants_events
        self._name = name
        self._bot = bot
        self._answer = answerer(bot)

    def act(self, question: Question) -> str:
        return self.act_many([question])[0]

    def act_many(self, questions: Sequence[Question]) -> list[str]:
        views = [View(question.request, question.hand.rules) for question in questions]
        return list(map(self._legal_action, questions, self._answer(views)))

    def tell(self, events: Sequence[Message]) -> None:
        for event in events:
            self._bot.hand_over(View(event, self._bot.rules))

    def _legal_action(self, question: Question, action: object) -> str:
        hand = question.hand
        if type(action) is str and action in hand.legal:
            return action
        try:
            return hand.check(action)
        except IllegalAction as error:
            error.add_note(f"{self._name} was asked {hand.view()}")
            raise


class FunctionBot(Bot):
    """A function from a view to an action, as a bot."""

    def __init__(self, function: Callable[[View], Any]) -> None:
        self._function = function

    def _call(self, view: View) -> Any:
        return self._function(view)

    propose = accept = discard = declare_king = play = _call


def as_config(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"the config cannot be read: {error}.") from None


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, Rules):
        return asdict(value)
    raise ConfigError(
        f"a config holds text, numbers, paths, lists and mappings, and not {value!r}. "
        "To play a bot that is an object or a class, call arena.play."
    )


class Contestant(Protocol):
    """A bot that is ready to play, in this process or in processes of its own."""

    name: str
    stateless: bool  # whether its seats may be asked about many games at once

    def seat(self, number: int) -> Seat:
        """Its seat for the next game. Make it and play it within `faults_as_errors`."""

    def close(self) -> None: ...


@contextmanager
def faults_as_errors() -> Iterator[None]:
    """Raise a bot's fault as an `ArenaError`, since outside a tournament nobody forfeits."""
    try:
        yield
    except Fault as fault:
        raise ArenaError(f"{fault.bot} faulted. " + "\n".join(describe(fault))) from None


def contestant(bot: AnyBot, rules: Rules) -> Contestant:
    """Make a bot ready to play. Objects, classes, functions and built-ins get no process."""
    if isinstance(bot, Bot):
        if bot.rules != rules:
            bot.rules = rules
        return _InProcess(type(bot).__name__, [bot, bot])
    if isinstance(bot, type) and issubclass(bot, Bot):
        return _InProcess.of_class(bot.__name__, bot, bot.options, rules)
    if isinstance(bot, str | os.PathLike | Mapping):
        config = replace(_config(bot), rules=rules)
        entry = config.bots[0]
        if _is_builtin(bot):
            return _InProcess.of_class(entry.name, _class_of(entry), entry.options, rules)
        return _Hosted(config)
    if callable(bot) and not isinstance(bot, type):
        return _InProcess(getattr(bot, "__name__", type(bot).__name__), [FunctionBot(bot)] * 2)
    raise TypeError(
        f'{bot!r} is not a bot: give a Bot, its class, a function of a view or "builtin:NAME"'
    )


def read_rules(rules: AnyRules) -> Rules:
    return rules if isinstance(rules, Rules) else _config(rules=rules).rules


def load_bot(bot: str | os.PathLike[str], options: Mapping[str, Any], rules: AnyRules) -> Bot:
    """The bot as an object. One with data files is made, and asked, in the folder of a run."""
    submission = _config(bot).submissions[0]
    entry = submission.entry
    if entry.built_in or not entry.has_data:
        return create(_class_of(entry), options, read_rules(rules))
    keep_copy(submission, Path(_copies().name))
    folder = Path(_copies().name, entry.digest, entry.workdir)
    kind = _class_of(entry, folder)
    loaded: Bot = _call_in(folder, create, kind, options, read_rules(rules))
    for method in *METHODS.values(), "hand_over", "act_many":
        setattr(loaded, method, partial(_call_in, folder, getattr(loaded, method)))
    return loaded


@cache
def _copies() -> TemporaryDirectory[str]:
    """The folder for the files of loaded bots, which lasts until this process ends."""
    return TemporaryDirectory(prefix="arena-")


def _call_in(folder: Path, function: Callable[..., T], /, *arguments: Any, **named: Any) -> T:
    with chdir(folder):
        return function(*arguments, **named)


def _config(*bots: Described, rules: str | Mapping[str, Any] = "standard") -> ResolvedConfig:
    def spelled(value: Described) -> str:
        return as_config(value) if isinstance(value, Mapping) else os.fspath(value)

    return config_from_flags(list(map(spelled, bots)), {"rules": spelled(rules)}, "an argument")


def _is_builtin(bot: Described) -> bool:
    if isinstance(bot, Mapping):
        return "builtin" in bot or _is_builtin(bot.get("path", ""))
    return os.fspath(bot).lower().startswith("builtin:")


def _class_of(entry: Entry, copy: Path | None = None) -> type[Bot]:
    """Its class, loaded in the folder of its `copy`. The author's own file runs, for a debugger."""
    source = Path(entry.source).resolve()
    folder = source if source.is_dir() else source.parent
    places = [folder / entry.workdir] if source.exists() else []
    names = [word for word in entry.command if word.endswith(".py")][:1]
    scripts = [place / name for place in filter(None, [*places, copy]) for name in names]
    script = next(filter(Path.is_file, scripts), None)
    if not script:
        raise ConfigError(
            f"{entry.source} is not a Python file or a folder with one, so it cannot be loaded. "
            "arena.play takes it as it is."
        )
    return _call_in(copy, _load, script, entry.digest) if copy else _load(script, entry.digest)


@cache
def _load(script: Path, digest: str) -> type[Bot]:
    search_path = sys.path.copy()
    try:
        module = launch.load_module(str(script), f"_bot_{digest}")
    finally:
        sys.path[:] = search_path  # files beside the bot must not hide the caller's modules
    kind = loader.find_bot(module)
    for slip in find_slips(kind):
        if slip.startswith(NEVER_TRUE):
            raise ConfigError(f"{slip}.")
    return kind


class _InProcess:
    """A bot that is an object in this process. `bots` are by seat."""

    def __init__(self, name: str, bots: Sequence[Bot]) -> None:
        self.name = name
        self._seats = [ObjectSeat(name, bot) for bot in bots]
        self.stateless = self._seats[0].stateless

    @staticmethod
    def of_class(
        name: str, kind: type[Bot], options: Mapping[str, Any], rules: Rules
    ) -> "_InProcess":
        """Make an object for each seat, as a tournament starts a process for each."""
        return _InProcess(name, [create(kind, options, rules) for _ in range(2)])

    def seat(self, number: int) -> Seat:
        return self._seats[number]

    def close(self) -> None:
        """An object needs no ending."""


class _Hosted:
    """A bot in processes of its own, under a tournament's default limits."""

    stateless = False

    def __init__(self, config: ResolvedConfig) -> None:
        self._entry = config.bots[0]
        self.name = self._entry.name
        self._closing = ExitStack()
        self._host = self._closing.enter_context(scratch_host(config))

    def seat(self, number: int) -> Seat:
        return ProcessSeat(self._host, self._entry, number)

    def close(self) -> None:
        self._closing.close()
