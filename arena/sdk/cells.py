"""Runs a notebook's cells with IPython, as Jupyter's "Run All" does."""

import json
import os
import re
import shutil
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

_INSTALLERS = "pip", "pip3", "uv", "conda", "mamba"
_DOWNLOAD = re.compile(r"\s*(wget|curl|gdown)\b")


class _Compiler(CachingCompiler):
    """Gives code the name of its cell, so that every traceback says `File "cell 3"`."""

    cell = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.cell


class Shell(InteractiveShell):
    """An IPython with no screen, which keeps each error of a cell."""

    def __init__(self, module: ModuleType, folder: str) -> None:
        self.errors: list[BaseException] = []
        self.warnings: list[str] = []
        super().__init__(  # type: ignore[no-untyped-call]
            ipython_dir=folder,
            user_module=module,
            compiler_class=_Compiler,
            config=Config(HistoryManager={"enabled": False}),
        )
        self.user_ns.pop("open", None)  # IPython's own, which a saved bot would have to import
        magics = self.magics_manager.magics["line"]
        for name in "matplotlib", *_INSTALLERS:
            magics[name] = lambda line: None

    def run(self, name: str, source: str) -> BaseException | None:
        """Run a cell. Gives its first error, even one that `%%capture` or `%run` only shows."""
        self.errors.clear()
        self.compile.cell = name  # type: ignore[attr-defined]
        source = _with_true_lines(source)
        result = self.run_cell(source, store_history=True)  # type: ignore[no-untyped-call]
        return next(iter(self.errors), result.error_before_exec or result.error_in_exec)

    def showtraceback(self, *arguments: object, **keywords: object) -> None:
        self.errors += filter(None, [sys.exception()])

    showsyntaxerror = showindentationerror = showtraceback

    def safe_execfile_ipy(self, fname: str, *arguments: Any, **keywords: Any) -> None:
        """Run the file of a `%run`. For a notebook, IPython would need the package nbformat."""
        if not str(fname).endswith(".ipynb"):
            super().safe_execfile_ipy(fname, *arguments, **keywords)  # type: ignore[no-untyped-call]
            return
        for cell in json.loads(Path(fname).read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                self.run_cell("".join(cell["source"]), silent=True).raise_error()  # type: ignore[no-untyped-call]

    def system(self, cmd: str) -> None:
        """Run a line that starts with `!`. As in Jupyter, the cell goes on if that fails."""
        line = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
        status = subprocess.call(line, shell=True, executable=shutil.which("bash"))
        self.user_ns["_exit_code"] = status
        if status and _DOWNLOAD.match(line):  # its author had the file, and trained with it
            raise OSError("the download failed, so hand the file in with the notebook")
        if status:
            self.warnings.append(f"`!{cmd[:60]}` ended with exit status {status}")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a shell cannot be saved")


@contextmanager
def opened_shell(module: ModuleType) -> Iterator[Shell]:
    """A shell whose variables are the module's. The packages are there, so pip does nothing."""
    with TemporaryDirectory() as folder:
        Path(folder, "pip.py").touch()
        for name in _INSTALLERS:
            Path(folder, name).write_text("#!/bin/sh\n")
            Path(folder, name).chmod(0o755)
        for key in "PATH", "PYTHONPATH":
            os.environ[key] = os.pathsep.join(filter(None, [folder, os.environ.get(key)]))
        os.environ["MPLBACKEND"] = "agg"
        shell: Any = Shell.instance(module, folder)
        yield shell


def error_in_cell(error: BaseException, cell: str) -> str:
    """Log the traceback of a cell's error, and give its place and its message in one line."""
    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in report.stack if "/IPython/" not in frame.filename]
    report.stack = traceback.StackSummary.from_list(frames)
    print("".join(report.format()), file=sys.stderr)
    lines = [frame.lineno for frame in frames if frame.filename == cell]
    message = str(error)
    if isinstance(error, SyntaxError) and not lines:
        lines, message = [error.lineno], error.msg
    words = " ".join(f"{type(error).__name__}: {message}".split())
    return f"{cell}, line {lines[0] if lines else 1}: {words}"


def _with_true_lines(source: str) -> str:
    """The source, changed so that IPython counts its lines as an editor does."""
    source = re.sub(r"(?m)^(?=pip3? install )", "!", source)
    magic = re.match(r"((?:[ \t]*(?:#.*)?\n)*+)[ \t]*(%%(\w+).*\n)", source)
    if magic:  # Colab allows comments above it
        padding = "#\n" * (magic[1].count("\n") + 1)
        start = {"time": padding, "capture": magic[2] + padding}.get(magic[3], magic[2])
        return start + source[magic.end() :]
    return re.sub(r"\A\s*\n(?=\S.*\n)", lambda blank: "#\n" * blank[0].count("\n"), source)
