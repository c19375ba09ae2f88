"""A notebook in a bot's process: its build runs the cells, and each start restores their bot.

The build saves the bot, and lets a new process answer some positions with it. If that plays
otherwise than the live bot, the build tries the next `Start`.
"""

import builtins
import io
import json
import os
import random
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from enum import StrEnum, auto
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from types import ModuleType
from typing import Any, NoReturn

from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.sdk import missing_files, plots
from arena.sdk.bot import Bot, ask, create
from arena.sdk.loader import CHOSEN_BOT, candidates, why_no_subclass
from arena.sdk.never_true import find_never_true_tests

SKIP_TAGS = frozenset({"skip", "skip-execution", "ignore"})
TOP_VARIABLE = "ARENA_TOP"  # the top of the bot's files, from the folder in which it starts
FAILED = "The notebook failed: "  # starts a line of the log that says why
_SAVED = ".notebook"  # the folder with what the build has saved
_SEED = 8_311_947  # for cells that choose none, so that they give the same bot when they run again
_SPARRING_WORD = re.compile(r"random|dummy|opponent|baseline|sparring|^test", re.I)
_SPARRING_PARTNER = re.compile(  # a name that says nothing else, unlike RandomForestBot
    rf"({_SPARRING_WORD.pattern}|_)+(bot|player|agent|partner)?\d*", re.I
)
_TRIAL_HANDS = 6  # in which the saved bot is compared with the live one
_TRIAL_SECONDS = 1.0  # for those hands


class Start(StrEnum):
    """How a process gets the bot, the best way first."""

    RESTORE = auto()
    RUN_AND_RESTORE = auto()  # the cells run again, for the sake of what could not be saved
    RUN = auto()


class Notebook:
    """A notebook among a bot's files. Its bot and its variables come to be in `module`."""

    def __init__(self, path: str) -> None:
        self.module = ModuleType("__main__")
        self.warnings: list[str] = []
        self._path = Path(path).absolute()
        self._start_folder = Path.cwd()
        self._root = Path(os.environ[TOP_VARIABLE]).resolve()
        self._saved = self._root / _SAVED
        self._home = Path.home().resolve()
        self._folders = str(self._root), str(self._home)
        self._content = json.loads(self._path.read_bytes())
        noted = self._content.get("metadata", {}).get("arena", {})
        self.script: str | None = noted.get("script")  # a file that a cell writes, and that plays
        self.is_program: bool = noted.get("program", False)  # its cells read the requests
        self._names: list[str] = []  # of its variables
        self._settings: dict[str, Any] = {}  # of the process, as far as the cells changed them

    def build(self, trial: str) -> None:
        """Run the cells and save their bot. `trial` is the JSON that `answers` takes."""
        if self.is_program:
            return
        env = os.environ.copy()
        # In the sandbox the home is /tmp, where the arena itself may be installed.
        there_before = set(self._home.iterdir())
        self.run_cells()
        if self.script:
            return
        cells = {cell: source for cell, source, _ in self._cells()}
        for kind in candidates(self.module)[-1:]:
            self.warnings[:0] = find_never_true_tests(kind, cells)
        _remove(self._saved)
        _copy(set(self._home.iterdir()) - there_before, self._saved / "home")
        self._plan_start(trial, env)

    def start(self) -> None:
        """Put the bot that the build has saved into `module`."""
        from arena.sdk import snapshot

        plan = json.loads((self._saved / "plan.json").read_text())
        _copy(self._saved.glob("home/*"), self._home)
        unsaved: list[object] = []
        if plan["start"] == Start.RESTORE:
            sys.modules["__main__"] = self.module
            vars(builtins)["display"] = print
            plots.ignore_missing_libraries()
        else:
            self.run_cells()
        self.warnings = plan["warnings"]
        if plan["start"] == Start.RUN:
            return
        if plan["start"] == Start.RUN_AND_RESTORE:
            with Path(os.devnull).open("wb") as nowhere:
                unsaved, _ = snapshot.save(nowhere, self._folders, self._names, {})
        file = (self._saved / "bot.pickle").open("rb")
        snapshot.restore(file, self._folders, unsaved)

    def run_cells(self) -> None:
        """Run the cells in `module`, and choose its bot. A cell that fails ends the process."""
        import numpy as np

        from arena.sdk import snapshot
        from arena.sdk.cells import error_in_cell, opened_shell

        kinds: list[type[Bot]] = []  # in the order in which they were defined
        with opened_shell(self.module) as shell:
            sys.argv = [self._path.name]
            plots.ignore_missing_libraries()
            random.seed(_SEED)
            np.random.seed(_SEED)
            before = snapshot.process_settings()
            os.chdir(self._path.parent)
            sys.path[:0] = ["", str(self._path.parent)]
            for name, source, tags in self._cells():
                error = shell.run(name, source)
                if self.is_program and isinstance(error, SystemExit):
                    raise error
                if error and "raises-exception" not in tags:
                    _fail(error_in_cell(error, name))
                kinds += [kind for kind in candidates(self.module) if kind not in kinds]
        missed = missing_files.problem()
        if missed:
            _fail(re.sub(r' *File "(.*)", (.*)\n', r"\1, \2: ", missed))
        self.warnings += shell.warnings
        self._settings = snapshot.changes_since(before)
        if not (self.script or self.is_program):
            self._choose([kind for kind in kinds if kind in candidates(self.module)])
            own = (name for name in vars(self.module) if name not in shell.user_ns_hidden)
            self._names = [CHOSEN_BOT, *own]

    def answers(self, trial: str) -> list[str]:
        """What a new bot does in some hands, or the errors that it makes, as far as time allows.

        `trial` is JSON with the bot's `options`, the `rules` and the `startup` limit.
        """
        import numpy as np

        given = json.loads(trial)
        rules = Rules(**given["rules"])
        random.seed(_SEED)
        np.random.seed(_SEED)
        answers = []
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), redirect_stdout(io.StringIO()):
            try:
                signal.setitimer(signal.ITIMER_REAL, given["startup"])
                bot = create(vars(self.module)[CHOSEN_BOT], given["options"], rules)
                signal.setitimer(signal.ITIMER_REAL, 3 * _TRIAL_SECONDS)  # a move may never end
                for hand in _positions(rules):
                    if hand.over:
                        bot.hand_over(hand.view(0))
                    else:
                        answers.append(ask(bot, hand.view()))
            except (Exception, SystemExit) as error:  # it is reported when the bot plays
                answers.append(f"!{type(error).__name__}")
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        return answers

    def _cells(self) -> Iterator[tuple[str, str, list[str]]]:
        """The name, source and tags of each cell that runs."""
        for number, cell in enumerate(self._content["cells"], 1):
            tags = cell.get("metadata", {}).get("tags", [])
            if cell["cell_type"] == "code" and SKIP_TAGS.isdisjoint(tags):
                yield f"cell {number}", "".join(cell["source"]), tags

    def _choose(self, kinds: list[type[Bot]]) -> None:
        """Let the last of these classes play that is not named like a sparring partner."""
        if not kinds:
            _fail(
                why_no_subclass(self.module)
                or "it has no cell that defines a subclass of arena.Bot"
            )
        serious = [kind for kind in kinds if not _SPARRING_PARTNER.fullmatch(kind.__name__)]
        chosen = (serious or kinds)[-1]
        others = [kind for kind in serious if kind not in chosen.__mro__]
        if others and _SPARRING_WORD.search(chosen.__name__):
            _fail(
                f"either {chosen.__name__} or {others[-1].__name__} may be its bot. "
                "Start the name of each class that is not to play with an underscore"
            )
        vars(self.module)[CHOSEN_BOT] = chosen
        if any(kind not in chosen.__mro__ for kind in kinds):
            self.warnings.insert(0, f"it defines several bots, and {chosen.__name__} plays")

    def _plan_start(self, trial: str, env: dict[str, str]) -> None:
        """Save the bot, with the first `Start` that gives the live bot's answers."""
        starts, why = self._save()
        # The trials may write files, which the bot must not find when it first plays.
        files = self._saved / "files"
        _copy(self._own_files(), files)
        live = self.answers(trial)
        is_repeatable = not live or all(_agree(live, self.answers(trial)) for _ in range(2))
        for start in starts:
            slow = [] if start is Start.RESTORE else [f"its cells run at every start, since {why}"]
            plan = {"start": start, "warnings": [*self.warnings[:4], *slow]}
            (self._saved / "plan.json").write_text(json.dumps(plan))
            copy = self._run_copy(trial, env, files)
            copied = copy.stdout.splitlines()
            # A bot that goes by chance or by the clock can only be held to making no new error.
            is_excused = not is_repeatable and start is not Start.RUN
            is_same = _agree(live, copied) or (is_excused and _errors(copied) <= _errors(live))
            if is_same and not copy.returncode:
                self._restore_files(files)
                _remove(files)
                return
        if copy.returncode:
            print(copy.stderr, file=sys.stderr)
            error = copy.stderr.strip().rpartition("\n")[2].removeprefix(FAILED)
            _fail(f"its bot does not start in a new process: {error or 'it was ended'}")
        _fail(
            f"{why}, and its cells do not give the same bot twice. "
            "Seed them, or make what cannot be saved in __init__"
        )

    def _save(self) -> tuple[list[Start], str]:
        """Save the bot. Gives the ways to start that may work, and why `RESTORE` may not."""
        from arena.sdk import snapshot

        try:
            with (self._saved / "bot.pickle").open("wb") as file:
                unsaved, needed = snapshot.save(file, self._folders, self._names, self._settings)
        except Exception as error:
            return [Start.RUN], f"the bot cannot be saved ({type(error).__name__})"
        if needed:
            why = f"the bot holds a {type(unsaved[0]).__name__}, which cannot be saved"
            return [Start.RUN_AND_RESTORE, Start.RUN], why
        return list(Start), "a saved copy of the bot plays otherwise"

    def _run_copy(
        self, trial: str, env: dict[str, str], files: Path
    ) -> subprocess.CompletedProcess[str]:
        """Start the saved bot in a new process, which prints its answers."""
        self._restore_files(files)
        words = [*sys.orig_argv[:-3], "answer", str(self._path), trial]
        with TemporaryDirectory() as home:
            env = env | {"HOME": home, "TMPDIR": home}
            return subprocess.run(
                words, cwd=self._start_folder, env=env, capture_output=True, errors="replace"
            )

    def _restore_files(self, files: Path) -> None:
        _remove(*self._own_files())
        _copy(files.iterdir(), self._root)

    def _own_files(self) -> set[Path]:
        return set(self._root.iterdir()) - {self._saved}


def _positions(rules: Rules) -> Iterator[Hand]:
    """The positions of some hands, for as long as there is time."""
    rng = random.Random(0)
    deadline = monotonic() + _TRIAL_SECONDS
    for _ in range(_TRIAL_HANDS):
        hand = Hand(tuple(rng.sample(DECK, 32)), rules)
        while not hand.over:
            if monotonic() > deadline:
                return
            yield hand
            hand.apply(rng.choice(hand.legal))
        yield hand


def _agree(answers: list[str], others: list[str]) -> bool:
    """Whether two trials gave the same answers, as far as both got in their time."""
    return all(one == other for one, other in zip(answers, others, strict=False))


def _errors(answers: list[str]) -> set[str]:
    return {answer for answer in answers if answer.startswith("!")}


def _copy(paths: Iterable[Path], folder: Path) -> None:
    """Copy by another program, so that `missing_files` does not take it for the bot's doing."""
    folder.mkdir(parents=True, exist_ok=True)
    if listed := list(paths):
        subprocess.run(["cp", "-RPp", *listed, folder], check=True)


def _remove(*paths: Path) -> None:
    subprocess.run(["rm", "-rf", *paths], check=True)


def _fail(why: str) -> NoReturn:
    os.write(2, f"\n{FAILED}{why[:500]}\n".encode(errors="replace"))
    os._exit(1)  # a thread that a cell has started must not keep it
