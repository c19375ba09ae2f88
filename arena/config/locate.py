"""From a path, a glob or `builtin:NAME` to a bot's files and the command that runs them."""

import glob
import re
import shlex
from difflib import get_close_matches
from pathlib import Path

from arena.config import values
from arena.documents.document import Document
from arena.documents.nodes import Node
from arena.errors import suggest
from arena.hosting.commands import PACKAGE, SCRIPT_SUFFIXES
from arena.submissions.files import STORE_FILE, is_program

# A wheel has the bundled bots inside the package, and a checkout beside it.
BUILTINS = PACKAGE / "bots" if (PACKAGE / "bots").is_dir() else PACKAGE.parent / "bots"
_MAIN_FILES = "bot.py", "main.py", "bot.js", "main.js"
_PAPERS = re.compile(r"(?i)readme|licen[cs]e|thumbs\.db|__.*|.*(~|\.(md|txt|pyc|ini|ya?ml))")


def sources(text: str, base: Path) -> tuple[list[Path], list[Path] | None]:
    """The files and folders that `text` names. For a glob, also the files that are not bots."""
    if text.lower().startswith("builtin:"):
        name, known = text[8:].strip().lower(), sorted(file.stem for file in BUILTINS.glob("*.py"))
        if name not in known:
            raise ValueError(f'there is no built-in bot "{name}". {suggest(name, known)}')
        return [BUILTINS / f"{name}.py"], None
    path = values.path(text, base)
    if path.exists():
        return [path], None
    if not re.search(r"[*?[]", text):
        raise ValueError(f"{text} does not exist. {_likely_meant(path, base)}")
    pattern = str(values.path(text, Path(glob.escape(str(base)))))
    matches = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (it skips hidden files)
    found = [path for path in map(Path, matches) if not _is_clutter(path)]
    others = {path for path in found if not (path.is_dir() or _is_bot_file(path))}
    if len(others) == len(found):
        raise ValueError(f"{text} matches no bot. Patterns start from {base.resolve()}.")
    return [path for path in found if path not in others], sorted(others)


def _is_clutter(path: Path) -> bool:
    if path.is_dir():
        return path.name.startswith("__") or (
            path.name == "results" and any(path.glob(f"*/{STORE_FILE}"))
        )
    return bool(_PAPERS.fullmatch(path.name))


def _likely_meant(path: Path, base: Path) -> str:
    neighbours = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    if (BUILTINS / f"{path.name.lower()}.py").exists() and f"{path.name}.py" not in neighbours:
        return f'Did you mean "builtin:{path.name.lower()}"?'
    if close := get_close_matches(path.name, neighbours, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Paths start from {base.resolve()}."


def _is_bot_file(path: Path) -> bool:
    return path.is_file() and (path.suffix in SCRIPT_SUFFIXES or is_program(path))


def read_command(document: Document, fields: dict[str, Node]) -> list[str]:
    node = fields.get("command")
    if node and node.kind == "list":
        return [document.read({"command": word}, "command", str, "") for word in node.items]
    return document.read(fields, "command", shlex.split, [])


def file_in(command: list[str], base: Path) -> str:
    """The one word of a command that names a file. An interpreter's full path does not count."""
    words = [word for word in command if values.path(word, base).is_file()]
    if len(words) > 1 and words[0] == command[0] and words[0].startswith("/"):
        del words[0]
    if len(words) != 1:
        found = f"several files ({', '.join(words)})" if words else "no file that exists"
        raise ValueError(f'the command names {found}. Add "path:" with the file or folder.')
    return words[0]


def recipe(
    source: Path, command: list[str], build: str | None, base: Path
) -> tuple[tuple[str, ...], str | None]:
    """The command and the build for a bot's copy. The config's own win over bot.yaml."""
    if not source.is_dir():
        if not (command or _is_bot_file(source)):
            raise ValueError(f'{source} is not a .py or .js file or a program. Add "command:".')
        same = [word for word in command if values.path(word, base) == source]
        return tuple(source.name if word in same else word for word in command) or (
            source.name,
        ), build
    for manifest in filter(Path.is_file, (source / "bot.yaml", source / "bot.yml")):
        document = Document(str(manifest))
        fields = document.fields(document.load(manifest), ("command", "build"))
        command = command or read_command(document, fields)
        build = build or document.read(fields, "build", str, None)
        document.check()
    command = command or [name for name in _MAIN_FILES if (source / name).is_file()][:1]
    if not command:
        raise ValueError(f"{source} has no bot.py or main.py, and no bot.yaml with a command.")
    return tuple(command), build
