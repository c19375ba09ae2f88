"""The commands: each parses, calls and prints. Each imports what it needs only when it runs."""

import gc
import io
import os
import sys
from collections.abc import Mapping
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from arena import __version__
from arena.cli import authors, ladder, organisers, researchers
from arena.errors import ArenaError, ConfigError, refuse_windows
from arena.text import printable

_GROUPS: dict[str, Mapping[Any, str]] = {
    "For bot authors": authors.COMMANDS,
    "For organisers": organisers.COMMANDS,
    "For a live ladder": ladder.COMMANDS,
    "For researchers": researchers.COMMANDS,
}


def _exit_with(error: Exception) -> NoReturn:
    print(f"Error: {printable(str(error))}", file=sys.stderr)
    sys.exit(2 if isinstance(error, ConfigError) else 1)


class _Commands(TyperGroup):
    """Lists the commands by their users, and turns the errors that they raise into messages."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # the reader has left, and typer exits quietly
        except (ArenaError, OSError) as error:
            _exit_with(error)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, commands in _GROUPS.items():
            with formatter.section(title):
                for command, example in commands.items():
                    summary = (command.__doc__ or "").splitlines()[0]
                    formatter.write(f"  {command.__name__:<10}{summary}\n{'':<14}$ {example}\n")


# Plain help, because loading rich would double the time that it takes to appear.
app = typer.Typer(
    cls=_Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _commands in _GROUPS.values():
    for _command, _example in _commands.items():
        app.command(epilog=f"Example: {_example}")(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {__version__}")
        raise typer.Exit


@app.callback()
def _arena(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Tournaments for bots that play the card game Écarté."""
    if context.invoked_subcommand not in ("new", "init"):
        refuse_windows()


class _Output(io.FileIO):
    """Standard output, whose failures must not pass for those of a results folder."""

    _failed = False

    def write(self, data: object, /) -> int:
        assert isinstance(data, bytes | memoryview)
        try:
            return len(data) if self._failed else super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            self._failed = True  # Python flushes once more as it exits
            raise ArenaError(f"cannot write to standard output: {error.strerror}.") from None


def _prepare_streams() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout is sys.__stdout__:
        raw = io.BufferedWriter(_Output(1, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(raw, sys.stdout.encoding, "replace", line_buffering=True)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="replace")


def main() -> None:
    _prepare_streams()
    # numpy's threads wait by spinning, which is ruinous on the one core that a worker is kept to.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # results and games in flight are many objects, and hold no cycles
    try:
        app(prog_name="arena")
    except ArenaError as error:  # standard output has failed, on --help or --version
        _exit_with(error)
    finally:
        gc.freeze()  # Python's last collection would add a tenth to a short command
