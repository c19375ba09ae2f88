"""The first code to run in a Python bot's process.

    launch.py program FILE          run a script that speaks the protocol itself
    launch.py sdk FILE              serve the file's Bot

ARENA_PIPES names two descriptors to serve on, which leaves the terminal to a debugger.
It is run by its path and imports little, so that a bot starts fast.
"""

import io
import os
import sys
from types import ModuleType


def load(path: str, name: str) -> ModuleType:
    folder, file = os.path.split(path)
    # A bot called random.py must not hide the module of that name.
    shadows = file.removesuffix(".py") in {*sys.stdlib_module_names, "arena", "numpy"}
    sys.path.insert(len(sys.path) if shadows else 0, folder)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    with open(path, "rb") as source:
        code = compile(source.read(), path, "exec")
    exec(code, vars(module))
    return module


def take_standard_streams() -> list[int]:
    """Keep the pipes for the protocol, so that whatever the bot prints goes to its log."""
    pipes = [os.dup(0), os.dup(1)]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def main(mode: str, file: str, *arguments: str) -> None:
    path, sys.argv = os.path.abspath(file), [file, *arguments]
    if mode == "program":
        # One write for each line, whether or not the program remembers to flush.
        raw = io.FileIO(1, "w", closefd=False)
        sys.stdout = io.TextIOWrapper(raw, "utf-8", "replace", line_buffering=True)
        load(path, "__main__")
        return
    from arena.sdk.loader import find_bot
    from arena.sdk.serve import serve

    requests, replies = map(
        int, os.environ.get("ARENA_PIPES", "").split() or take_standard_streams()
    )
    with open(requests, "rb") as reader, open(replies, "wb", buffering=0) as writer:
        serve(find_bot(load(path, "__bot__")), reader, writer)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        # The traceback starts in the author's own file.
        frames, sdk = error.__traceback__, os.path.dirname(__file__)
        while frames and frames.tb_frame.f_code.co_filename.startswith(sdk):
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)
