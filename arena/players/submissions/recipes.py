"""How a bot is built and started: by its bot.yaml, or as is usual in its language."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena.documents import MAX_BYTES, Document, Node
from arena.errors import ConfigError
from arena.players.submissions.files import File, Files, Unfit

C_SUFFIXES = ".cpp", ".cc", ".cxx", ".c"
_PROGRAM = "bot.out"
MAIN = {
    ".java": re.compile(r"\bvoid\s+main\s*\("),
    ".rs": re.compile(r"\bfn\s+main\s*\("),
    **dict.fromkeys(C_SUFFIXES, re.compile(r"\b(int|auto|signed|int32_t)\s+main\s*\(")),
}
COMPILED_SUFFIXES = tuple(MAIN)
# An unclosed comment or string runs to the end, so that nothing is scanned twice.
_COMMENT_OR_STRING = re.compile(r"""(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|'\\?.'|"(?:[^"\\\n]|\\.)*+"?""")


@dataclass(frozen=True)
class Recipe:
    """A bot's files, and how they are built and started."""

    files: Files
    command: tuple[str, ...] = ()
    build: str | None = None
    notes: tuple[str, ...] = ()
    workdir: str = ""  # this and the next are as in an `Entry`
    chosen_file: str | None = None


def read_command(document: Document, fields: dict[str, Node]) -> list[str]:
    node = fields.get("command")
    if node and node.kind == "list":
        return [document.read({"command": word}, "command", str, "") for word in node.items]
    return document.read(fields, "command", shlex.split, [])


def from_manifests(files: Files, names: Iterable[str], label: str) -> Recipe:
    """What the bot.yaml files say. Either part may be missing."""
    command: list[str] = []
    build = None
    for name in names:
        document = Document(f"{label}/{name}")
        try:
            root = document.decode(files[name].start(MAX_BYTES + 1))
            fields = document.fields(root, ("command", "build"))
            command = command or read_command(document, fields)
            build = build or document.read(fields, "build", str, None)
            document.check()
        except ConfigError as error:
            raise Unfit(str(error)) from None
    return Recipe(files, tuple(command), build)


def has_main(name: str, file: File) -> bool:
    return bool(MAIN[PurePosixPath(name).suffix.lower()].search(code_of(file)))


def code_of(file: File) -> str:
    """A source file's text without comments and strings."""
    return _COMMENT_OR_STRING.sub(" ", file.text())


def compiled(files: Files, main: str, sources: Iterable[str]) -> Recipe:
    """The recipe for C, C++ or Rust. It starts in `main`, and any of `sources` may belong to it."""
    suffix = PurePosixPath(main).suffix.lower()
    if suffix == ".rs":
        build = ["rustc", "--edition", "2021", "-O", "--crate-name", "bot", "-o", _PROGRAM]
        return Recipe(files, (f"./{_PROGRAM}",), shlex.join([*build, as_argument(main)]))
    suffixes = (".c",) if suffix == ".c" else C_SUFFIXES
    others = sorted(name for name in sources if name.endswith(suffixes) and name != main)
    included = set(
        re.findall(r'#\s*include\s*"(?:[^"\n]{0,200}/)?([^"/\n]{1,200})"', files[main].text())
    )
    others = [name for name in others if PurePosixPath(name).name not in included]
    others = [name for name in others if not has_main(name, files[name])]
    compiler = ["cc"] if suffix == ".c" else ["c++", "-std=gnu++20"]
    build = [*compiler, "-O2", "-pthread", "-I.", "-Iinclude", "-o", _PROGRAM]
    build += [*map(as_argument, [main, *others]), "-lm"]
    return Recipe(files, (f"./{_PROGRAM}",), shlex.join(build))


def as_argument(name: str) -> str:
    """A file's name, written so that no compiler takes it for an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name
