"""Finds out by experiment whether a bot expects a field in a spelling that it never has.

Python raises no error for `card.rank in {"K"}` or `view.trump == "hearts"`, which are never true.
So the bot answers some positions again, while one place in its code reads "K" or "hearts" for the
true value. It is refused if that changes its play, and nonsense in the same place does not.
Defensive code plays alike with either spelling, and so passes.
"""

import marshal
import os
import random
import re
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from time import monotonic, process_time
from types import CodeType
from typing import Any, NamedTuple

from arena.game.engine.cards import DECK, SUIT_NAMES, Card, Rank
from arena.game.engine.hand import Hand
from arena.game.engine.view import View
from arena.sdk.bot import Bot, ask, create

NEVER_TRUE = "a test is never true: "  # starts a warning that refuses the bot
_SECONDS = 5.0  # for all the trials of a bot
_TRIAL_SECONDS = 0.2  # of CPU. A slow bot is asked only as many positions as fit
_HANDS = 16
_REPEATS = 8  # so that a bot which goes by chance or by the clock is not blamed
# How the audit events start by which a bot could change something outside its process.
_EFFECTS = "os.fork", "os.mkdir", "os.re", "os.system", "shutil", "socket", "sqlite3", "subprocess"


class _Spelling(NamedTuple):
    fields: tuple[str, ...]
    wrong: Mapping[Any, object]  # by the true value
    sign: str  # a pattern in the source, without which it is not tried
    advice: str


_LETTERS = {key: rank.letter for rank in Rank for key in (rank, rank.name)}
_NAMES = list(SUIT_NAMES.values())
_SPELLINGS = [
    _Spelling(
        ("rank", "name", "value"),
        _LETTERS,
        r"""["'][789TAJQK]+[CDHS]?["']|\b[TAJQK]=""",
        "a rank is a number. For its letter, as in a set, a dict or text, write card.rank.letter",
    ),
    _Spelling(
        ("rank",),
        {rank: rank.letter for rank in Rank if str(rank) != rank.letter},
        r"str\(.*rank\)|rank\}",
        'a king\'s rank is "14" as text. For its letter, write card.rank.letter',
    ),
    *(
        _Spelling(
            ("suit", "trump"),
            dict(zip(SUIT_NAMES, words, strict=True)),
            f"""["']({"|".join(words)})["']""",
            'a suit is "C", "D", "H" or "S"',
        )
        for words in (_NAMES, [name.title() for name in _NAMES], "cdhs", "♣♦♥♠")
    ),
    _Spelling(
        ("dealer",),
        {True: "me", False: "opponent"},
        r"""dealer.{1,9}["'](me|opponent)""",
        "view.dealer is True or False",
    ),
    _Spelling(
        ("king", "ended_by", "vulnerable"),
        {"me": True, "opponent": True},
        r"\.(king|ended_by|vulnerable).{1,8}True",
        'that field is "me", "opponent" or None',
    ),
]
_FIELDS = {field for spelling in _SPELLINGS for field in spelling.fields}

_Place = tuple[str, int, int, str]  # where a field is read: the file, line, column and field
_Answers = list[str | None]  # None stands for an error


def may_have_never_true_tests(source: str) -> bool:
    return any(re.search(spelling.sign, source) for spelling in _SPELLINGS)


def find_never_true_tests(kind: type[Bot], cells: Mapping[str, str] | None = None) -> list[str]:
    """A warning of the first test that is never true. `cells` has a notebook's code, by name."""
    sources = cells or sources_beside(kind)
    text = "\n".join(sources.values())
    spellings = [spelling for spelling in _SPELLINGS if re.search(spelling.sign, text)]
    if not spellings:
        return []
    with suppress(OSError):  # the time is up, or the bot cannot be tried
        trials = _Trials(kind)
        for place in trials.places:
            file, line, _, field = place
            for fields, wrong, _, advice in spellings:
                if file in sources and field in fields and trials.expects(place, wrong):
                    return [f"{NEVER_TRUE}{file.rpartition('/')[2]}, line {line}: {advice}"]
    return []


def sources_beside(kind: type[Bot]) -> dict[str, str]:
    """By path: the class's file, and the loaded modules in its folder."""
    main = getattr(sys.modules.get(kind.__module__), "__file__", None)
    sources = {}
    for module in sys.modules.copy().values():
        path = str(getattr(module, "__dict__", {}).get("__file__"))
        if main and path.rpartition("/")[0] == main.rpartition("/")[0]:
            with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:  # noqa: PTH123 (pathlib is slow to import)
                sources[path] = file.read()
    return sources


class _Trials:
    """A bot's answers to the same positions, each time from a new bot in a process of its own."""

    def __init__(self, kind: type[Bot]) -> None:
        self._kind = kind
        self._deadline = monotonic() + _SECONDS
        self._views = list(_positions())
        self._plain, self.places = _in_child(self._survey, self._deadline)
        del self._views[len(self._plain) :]

    def expects(self, place: _Place, wrong: Mapping[Any, object]) -> bool:
        """Whether the wrong values change the bot's play, where nonsense does not."""
        answers = self._with(place, wrong)
        pairs = zip(answers, self._plain, strict=True)
        if not any(new and old and new != old for new, old in pairs):
            return False
        # The two kinds of trial do not take turns, since a bot's own play might do so too.
        with_nonsense = (self._with(place, _garbled(wrong, n)) for n in range(_REPEATS))
        again = (self._with(place, wrong) for _ in range(_REPEATS))
        ignores_nonsense = all(one == self._plain for one in with_nonsense)
        return ignores_nonsense and all(one == answers for one in again)

    def _survey(self) -> tuple[_Answers, list[_Place]]:
        """The true answers, and the places where fields were read for them."""
        places: set[_Place] = set()

        def note(place: _Place, value: object) -> object:
            places.add(place)
            return value

        return self._answers(note, _TRIAL_SECONDS), sorted(places)

    def _with(self, changed: _Place, values: Mapping[Any, object]) -> _Answers:
        def swap(place: _Place, value: object) -> object:
            return values.get(value, value) if place == changed else value

        answers: _Answers = _in_child(partial(self._answers, swap, _SECONDS), self._deadline)
        return answers

    def _answers(self, on_read: Callable[[_Place, object], object], seconds: float) -> _Answers:
        _intercept_reads(on_read)
        random.seed(0)
        bot = create(self._kind, self._kind.options, self._kind.rules)
        end = process_time() + seconds
        answers: _Answers = []
        for view in self._views:
            try:
                answers.append(ask(bot, view))
            except Exception:  # it is reported when the bot plays
                answers.append(None)
            if process_time() > end:
                break
        return answers


def _positions() -> Iterator[View]:
    rng = random.Random(0)
    for _ in range(_HANDS):
        hand = Hand(tuple(rng.sample(DECK, 32)))
        while not hand.over:
            if len(hand.legal) > 1:
                yield hand.view()
            hand.apply(rng.choice(hand.legal))


def _garbled(values: Mapping[Any, object], variant: int) -> dict[Any, str]:
    """Nonsense that sorts as the values do, so that only a test for a word tells them apart."""
    shift = 0x4E00 + variant
    return {key: "".join(chr(ord(c) + shift) for c in str(word)) for key, word in values.items()}


def _intercept_reads(on_read: Callable[[_Place, object], object]) -> None:
    """From now on, whoever reads a field gets what `on_read` makes of it."""

    @cache
    def position(code: CodeType, offset: int) -> tuple[int, int]:
        _, line, _, column = next(islice(code.co_positions(), offset // 2, None))
        return line or 0, column or 0

    def read(owner: object, name: str) -> object:
        value = object.__getattribute__(owner, name)
        if name not in _FIELDS:
            return value
        frame = sys._getframe(1)
        code = frame.f_code
        return on_read((code.co_filename, *position(code, frame.f_lasti), name), value)

    for kind in Card, Rank, View:
        type.__setattr__(kind, "__getattribute__", read)


def _in_child(work: Callable[[], Any], deadline: float) -> Any:
    """The result of `work` in a fork, whose state, prints and errors stay there."""
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as results:
        with os.fdopen(writer, "wb") as result:
            child = os.fork()
            if not child:
                try:
                    _isolate(writer, deadline)
                    result.write(marshal.dumps(work()))
                    result.flush()
                    os._exit(0)
                finally:
                    os._exit(1)
        data = results.read()
    if os.waitpid(child, 0)[1]:
        raise ChildProcessError
    return marshal.loads(data)


def _isolate(kept: int, deadline: float) -> None:
    """Cut this process off from all files but one, and have it end at the deadline."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, max(deadline - monotonic(), 1e-6))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(range(nowhere + 32)) - {kept}:
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w")

    def forbid(event: str, arguments: tuple[Any, ...]) -> None:
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event.startswith(_EFFECTS):
            raise PermissionError(event)

    sys.addaudithook(forbid)
