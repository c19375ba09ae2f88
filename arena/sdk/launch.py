"""The launcher: it runs in a Python bot's process, and finds out what kind of bot that is.

    launch.py play FILE             serve the file's Bot, or let it speak the protocol itself
    launch.py describe FILE         write a line of JSON about its Bot, if it has one
    launch.py ... -m MODULE         the same for a module
    launch.py build NOTEBOOK TRIAL  run a notebook's cells, and save their bot to play or describe
    launch.py answer NOTEBOOK TRIAL write what the saved bot does in the build's trial

The file runs once, as `__main__`, so that pickles and process pools find its classes as they do
under `python FILE`. Only its `if __name__ == "__main__"` is false for a Bot.

ARENA_PIPES names two descriptors to serve on, which leaves the terminal to a debugger.
start.py runs this file. It imports little, so that a bot starts fast.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would load enum
import gc
import io
import os
import sys
from types import CodeType, FrameType, ModuleType

NO_BOT = "There is no bot: "  # starts a line of the log that says why
STACK_SIGNAL = _signal.SIGURG  # asks where the bot is, and ends it. Other programs ignore it
STACK_HEADING = "The time ran out here (most recent call last):"
_SDK = os.path.dirname(__file__)
_MISSING_FILES = "arena.sdk.missing_files"
# Stored results hold scripts that start so. Their main block is a part of the bot.
_MADE_FROM_NOTEBOOK = b"# Made from a notebook."
_LAZY_ANNOTATIONS = 0x1000000  # the compiler's flag for `from __future__ import annotations`
_WAYS_TO_READ = b"stdin", b"input(", b"open(0", b"read(0"


class Script:
    """A Python file, compiled in two parts: up to where it asks if it is `__main__`, and on."""

    def __init__(self, path: str, name: str) -> None:
        self.path = path
        self.folder = os.path.dirname(path)
        with open(path, "rb") as file:
            self.source = file.read()
        self._whole = compile(self.source, path, "exec")
        self._head, self._tail = self._halves()
        self.module = ModuleType(name)
        self.module.__file__ = path

    def run_head(self) -> None:
        sys.modules[self.module.__name__] = self.module
        exec(self._head, vars(self.module))

    def run_tail(self, main: bool) -> None:
        name = self.module.__name__
        if not main:
            # The name under which multiprocessing, too, loads a script without its main block.
            self.module.__name__ = "__mp_main__" if name == "__main__" else name
            sys.modules[self.module.__name__] = self.module
        exec(self._tail, vars(self.module))
        self.module.__name__ = name

    def put_on_path(self) -> None:
        # A bot called random.py must not hide the module of that name.
        stem = os.path.basename(self.path).removesuffix(".py")
        shadows = stem in {*sys.stdlib_module_names, "arena", "numpy"}
        sys.path.insert(len(sys.path) if shadows else 0, self.folder)

    def extends_bot(self) -> bool:
        """Whether the source plainly shows a class that extends the arena's Bot."""
        names = self._whole.co_names  # unlike the text, these leave out comments and strings
        if "Bot" not in names or not any(name.partition(".")[0] == "arena" for name in names):
            return False
        import re

        imported = re.search(rb"from arena\S* import (\([^)]*|.*)(\bBot\b|\*)", self.source)
        bases = re.findall(rb"(?m)^\s*class \w+\(([^)]*)", self.source)
        words = b" ".join(bases).replace(b",", b" ").split()
        return b"arena.Bot" in words or (b"Bot" in words and bool(imported))

    def has_bot(self) -> bool:
        if "arena.sdk.bot" not in sys.modules:
            return False
        from arena.sdk.loader import candidates

        return bool(candidates(self.module))

    def reads_input(self) -> bool:
        """Whether the script or a module of its own may read the requests itself."""
        files = [vars(module).get("__file__") for module in sys.modules.copy().values() if module]
        files += [os.path.join(self.folder, f"{name}.py") for name in self._tail.co_names]
        for path in map(str, {self.path, *files}):
            own = path.startswith(self.folder + os.sep) and path.endswith(".py")
            if own and os.path.isfile(path):
                with open(path, "rb") as file:
                    text = file.read()
                if any(way in text for way in _WAYS_TO_READ):
                    return True
        return False

    def why_no_bot(self) -> str | None:
        """What is plainly wrong with a script that has ended without reading the greeting."""
        if not self._whole.co_names:
            return f"{os.path.basename(self.path)} is empty"
        from arena.sdk.loader import why_no_subclass

        return why_no_subclass(self.module)

    def _halves(self) -> tuple[CodeType, CodeType]:
        """The code before the statement that asks for `__main__`, and the rest.

        It is cut as text, since a syntax tree costs a bot with a large table too much memory.
        """
        is_cut = b"__main__" in self.source and not self.source.startswith(_MADE_FROM_NOTEBOOK)
        lines = self.source.splitlines(keepends=True) if is_cut else []
        asking = (n for n, line in enumerate(lines) if _asks_for_main(line))
        flags = self._whole.co_flags & _LAZY_ANNOTATIONS
        # Go up from that line until the cut falls between two statements.
        for cut in range(next(asking, -1), -1, -1):
            if lines[cut][:1].isalpha() or not cut:
                # Comments stay, since one may name the encoding, and so do the lines' numbers.
                gap = [line if line[:1] == b"#" else b"\n" for line in lines[:cut]]
                try:
                    head = compile(b"".join(lines[:cut]), self.path, "exec")
                    return head, compile(b"".join(gap + lines[cut:]), self.path, "exec", flags)
                except SyntaxError:  # the line is not where a statement starts
                    continue
        return self._whole, compile("", self.path, "exec")


def load_module(path: str, name: str) -> ModuleType:
    """Run a bot's file in this process, as the module `name` and without its main block."""
    script = Script(path, name)
    script.put_on_path()
    script.run_head()
    script.run_tail(main=False)
    return script.module


def _asks_for_main(line: bytes) -> bool:
    code = line.partition(b"#")[0]
    return b"__name__" in code and b"__main__" in code


def _take_standard_streams() -> list[int]:
    """Keep the pipes for the protocol, so that whatever the bot prints goes to its log."""
    given = os.environ.get("ARENA_PIPES")
    if given:
        return list(map(int, given.split()))
    pipes = [os.dup(0), os.dup(1)]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _pipe_to_arena(descriptor: int, closefd: bool = True) -> io.FileIO:
    missing_files = sys.modules.get(_MISSING_FILES)
    kind = missing_files.Replies if missing_files else io.FileIO
    return kind(descriptor, "w", closefd)


def _watch_files() -> None:
    """Have a bot with data end if it fails to open one of its files.

    `missing_files` is run by its path, since an import would load the arena.
    """
    if "ARENA_FILES" in os.environ:
        script = Script(os.path.join(_SDK, "missing_files.py"), _MISSING_FILES)
        script.run_head()
        script.module.watch()


def _greeting_is_unread() -> bool:
    from fcntl import ioctl
    from termios import FIONREAD

    return any(ioctl(0, FIONREAD, bytes(4)))


def _open_script(words: list[str]) -> Script:
    if words[0] != "-m":
        sys.argv = words
        return Script(os.path.abspath(words[0]), "__main__")
    from importlib.util import find_spec

    if not words[1].startswith("arena.bots."):  # `builtin:random` would hide Python's `random`
        sys.path.insert(0, os.getcwd())
    spec = find_spec(words[1])
    if spec and spec.submodule_search_locations:
        spec = find_spec(f"{words[1]}.__main__")
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"No module named {words[1]!r}")
    sys.argv = [spec.origin, *words[2:]]
    script = Script(spec.origin, "__main__")
    script.folder = os.getcwd()
    script.module.__spec__ = spec
    script.module.__package__ = spec.parent
    return script


def _find_packages() -> None:
    """Put the bot's packages and the arena on the path.

    PYTHONPATH has both, but a flag may turn that off, and it leaves out .pth files.
    """
    own = os.environ.get("ARENA_PACKAGES")
    if own:
        import site

        sys.path.insert(0, own)
        site.addsitedir(own)
    root = os.path.dirname(os.path.dirname(_SDK))
    if root not in sys.path:
        sys.path.append(root)


def _import_sdk() -> None:
    """Import the SDK, before a file of the bot's can hide a module that the SDK needs."""
    gc.disable()  # imports leave no garbage, and looking for it slows them
    import arena.sdk.loader
    import arena.sdk.serve  # noqa: F401

    gc.freeze()
    gc.enable()


def _load(script: Script, playing: bool) -> list[int] | None:
    """Run the script. Gives the protocol's pipes, unless it was a program that used them itself."""
    if script.extends_bot():
        _import_sdk()
        pipes = _take_standard_streams()
        script.put_on_path()
        script.run_head()
        script.run_tail(main=False)
        return pipes
    if not playing and b"stdin" in script.source:
        return None
    # One write for each line, whether or not a program remembers to flush.
    raw = _pipe_to_arena(1, closefd=False)
    sys.stdout = io.TextIOWrapper(raw, "utf-8", "replace", line_buffering=True)
    script.put_on_path()
    script.run_head()
    if script.has_bot() and not script.reads_input():
        pipes = _take_standard_streams()
        script.run_tail(main=False)
    elif playing:
        script.run_tail(main=True)
        if not script.has_bot():
            _say_why_no_bot(script)
            return None
        if not _greeting_is_unread():
            return None
        pipes = _take_standard_streams()
    else:
        return None
    os.write(pipes[1], b"\n")  # what it printed meanwhile may have left a line open
    return pipes


def _say_why_no_bot(script: Script) -> None:
    if any(way in script.source for way in _WAYS_TO_READ) or not _greeting_is_unread():
        return  # before the SDK is imported, which would slow the exit of a working program
    if reason := script.why_no_bot():
        print(f"\n{NO_BOT}{reason}", file=sys.stderr)


def _log(traceback: str, folder: str = "") -> None:
    """Log a traceback, with paths from `folder` on."""
    if folder:
        traceback = traceback.replace(f'File "{folder}/', 'File "')
    os.write(2, traceback.encode(errors="backslashreplace"))


def _log_stack_when_asked() -> None:
    """On `STACK_SIGNAL`, log where the bot is and end it."""
    own_pid = os.getpid()
    folder = os.getcwd()

    def log_stack(_: int, frame: FrameType | None) -> None:
        if os.getpid() != own_pid:  # the bot has forked this one
            return
        lines: list[str] = []
        while frame:
            code = frame.f_code
            is_shown = len(lines) < 12 and "/IPython/" not in code.co_filename
            if code.co_filename.startswith("cell ") or (is_shown and _SDK not in code.co_filename):
                lines.append(
                    f'  File "{code.co_filename}", line {frame.f_lineno}, in {code.co_name}'
                )
            frame = frame.f_back
        if lines:
            _log("\n".join(["", STACK_HEADING, *reversed(lines[:6] + lines[6:][-6:]), ""]), folder)
        os._exit(1)

    _signal.signal(STACK_SIGNAL, log_stack)


def _log_error(error: Exception) -> None:
    """Log a traceback that starts in the author's own file."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_SDK):
        frames = frames.tb_next
    # Not the traceback module, whose imports a bot's own token.py or keyword.py would hide.
    text = sys.stderr = io.StringIO()
    sys.__excepthook__(type(error), error.with_traceback(frames), frames)
    sys.stderr = sys.__stderr__
    _log(text.getvalue())


def main(mode: str, *words: str) -> None:
    _find_packages()
    _watch_files()
    if words[0].endswith(".ipynb"):
        _main_for_notebook(mode, *words)
    else:
        _main_for_script(mode, *words)


def _main_for_script(mode: str, *words: str) -> None:
    script = _open_script(list(words))
    pipes = _load(script, playing=mode == "play")
    if pipes is not None:
        _serve(mode, script.module, pipes, [])


def _main_for_notebook(mode: str, path: str, trial: str = "") -> None:
    from arena.sdk.notebook import Notebook

    notebook = Notebook(path)
    if mode == "build":
        notebook.build(trial)
        os._exit(0)  # whatever threads the cells have left
    elif notebook.script:
        _main_for_script(mode, notebook.script)
    elif notebook.is_program:
        if mode == "play":
            notebook.run_cells()
    else:
        pipes = _take_standard_streams()
        notebook.start()
        if mode == "answer":
            os.write(pipes[1], "\n".join(notebook.answers(trial)).encode())
            os._exit(0)
        _serve(mode, notebook.module, pipes, notebook.warnings)


def _serve(mode: str, module: ModuleType, pipes: list[int], warnings: list[str]) -> None:
    from arena.sdk.loader import describe, find_bot, log_warnings
    from arena.sdk.serve import serve

    requests, replies = pipes
    with open(requests, "rb") as reader, _pipe_to_arena(replies) as writer:
        if mode == "play":
            kind = find_bot(module)
            log_warnings(kind, warnings)
            serve(kind, reader, writer)
        else:
            writer.write(describe(module, warnings))
            os._exit(0)  # so that nothing follows that line


if __name__ == "__main__":
    _log_stack_when_asked()
    try:
        main(*sys.argv[1:])
    except Exception as error:
        _log_error(error)
        sys.exit(1)
    finally:
        gc.freeze()  # or Python's last collections would take a sixth as long as the start
