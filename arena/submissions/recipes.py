"""How a bot is built and started: by its bot.yaml, or as is usual in its language."""

import re
import shlex
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena.documents.document import MAX_BYTES, Document
from arena.documents.nodes import Node
from arena.errors import ConfigError
from arena.submissions import archives
from arena.submissions.files import File, Files, Unfit
from arena.submissions.spool import Spool

C_SUFFIXES = ".cpp", ".cc", ".cxx", ".c"
_PROGRAM = "bot.out"
_CLASSES = "bot.classes"
_MAIN = {
    ".java": re.compile(r"\bvoid\s+main\s*\("),
    ".rs": re.compile(r"\bfn\s+main\s*\("),
    **dict.fromkeys(C_SUFFIXES, re.compile(r"\b(int|auto|signed|int32_t)\s+main\s*\(")),
}
COMPILED_SUFFIXES = tuple(_MAIN)
# An unclosed one runs to the end, so that nothing is scanned twice.
_COMMENT_OR_STRING = re.compile(r"""(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|'\\?.'|"(?:[^"\\\n]|\\.)*+"?""")


@dataclass(frozen=True)
class Recipe:
    files: Files
    command: tuple[str, ...] = ()
    build: str | None = None
    notes: tuple[str, ...] = ()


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
    return bool(_MAIN[PurePosixPath(name).suffix.lower()].search(_code(file)))


def _code(file: File) -> str:
    return _COMMENT_OR_STRING.sub(" ", file.text())


def compiled(files: Files, main: str, sources: Iterable[str]) -> Recipe:
    """`sources` are the files that may belong to the program, which starts in `main`."""
    suffix = PurePosixPath(main).suffix.lower()
    if suffix == ".rs":
        build = ["rustc", "--edition", "2021", "-O", "--crate-name", "bot", "-o", _PROGRAM]
        return Recipe(files, (f"./{_PROGRAM}",), shlex.join([*build, _as_argument(main)]))
    kin = (".java",) if suffix == ".java" else (".c",) if suffix == ".c" else C_SUFFIXES
    others = sorted(name for name in sources if name.endswith(kin) and name != main)
    others = [name for name in others if not files[name].link]
    if suffix == ".java":
        return _java(files, main, others)
    included = set(
        re.findall(r'#\s*include\s*"(?:[^"\n]{0,200}/)?([^"/\n]{1,200})"', files[main].text())
    )
    others = [name for name in others if PurePosixPath(name).name not in included]
    others = [name for name in others if not has_main(name, files[name])]
    compiler = ["cc"] if suffix == ".c" else ["c++", "-std=gnu++20"]
    build = [*compiler, "-O2", "-pthread", "-I.", "-Iinclude", "-o", _PROGRAM]
    build += [*map(_as_argument, [main, *others]), "-lm"]
    return Recipe(files, (f"./{_PROGRAM}",), shlex.join(build))


def _as_argument(name: str) -> str:
    return f"./{name}" if name.startswith(("-", "@")) else name


def java_package(file: File) -> list[str]:
    found = re.search(r"\bpackage\s+([\w.]{1,200})\s*;", _code(file))
    return found[1].split(".") if found else []


def _java(files: Files, main: str, others: list[str]) -> Recipe:
    public, starts = _java_classes(_code(files[main]))
    if not starts:
        raise Unfit(f"{main} has no class with a main method.")
    package = java_package(files[main])
    # A download is often renamed, as to "Bot (1).java", and javac insists on the class's name.
    wanted = str(PurePosixPath(main).with_name(f"{public or PurePosixPath(main).stem}.java"))
    files = {name: file for name, file in files.items() if name != main} | {wanted: files[main]}
    others = _used_by(wanted, [name for name in others if name != wanted], files)
    jars = sorted(name for name in files if name.endswith(".jar"))
    path = ":".join([_CLASSES, ".", *jars])
    encoding = "ISO-8859-1" if "\ufffd" in files[wanted].text() else "UTF-8"
    build = ["javac", "-encoding", encoding, "-cp", path, "-d", _CLASSES]
    build += map(_as_argument, [wanted, *others])
    return Recipe(files, ("java", "-cp", path, ".".join([*package, starts])), shlex.join(build))


def _used_by(main: str, others: list[str], files: Files) -> list[str]:
    """The Java files whose classes it names, directly or not. A test beside them is not built."""
    unused = {PurePosixPath(name).stem: name for name in others}
    used = [main]
    for name in used:  # it grows as it is read
        words = set(re.findall(r"\w+", _code(files[name])))
        used += [unused.pop(word) for word in words if word in unused]
    return sorted(used[1:])


def _java_classes(code: str) -> tuple[str, str]:
    """The names of the file's public class, and of the one with `main`. Either may be empty."""
    public = starts = current = ""
    depth = 0
    tokens = r"[{}]|\b(public\s+(?:\w+\s+){0,2})?(?:class|enum|record|interface)\s+(\w+)|"
    for token in re.finditer(tokens + _MAIN[".java"].pattern, code):
        if token[0] in "{}":
            depth += 1 if token[0] == "{" else -1
        elif not token[2]:
            starts = starts if starts and current != public else current
        elif depth == 0:
            current = token[2]
            public = current if token[1] else public
    return public, starts


def is_runnable_jar(name: str, file: File, spool: Spool) -> bool:
    manifest = archives.unpacked(file, name, spool).get("META-INF/MANIFEST.MF")
    return bool(manifest and re.search(r"(?im)^Main-Class:", manifest.text()))


def jar(files: Files, name: str, spool: Spool) -> Recipe:
    if not is_runnable_jar(name, files[name], spool):
        raise Unfit(
            f"{name} names no Main-Class. Export it as a runnable jar, "
            f'or add a bot.yaml with "command: java -cp {name} CLASS".'
        )
    return Recipe(files, ("java", "-jar", _as_argument(name)))


def cargo(files: Files) -> Recipe:
    try:
        project = tomllib.loads(files["Cargo.toml"].text()[:MAX_BYTES])
    except (ValueError, RecursionError) as error:
        raise Unfit(f"Cargo.toml is not valid TOML: {error}.") from None
    match project:
        case (
            {"package": {"default-run": str(program)}}
            | {"bin": [{"name": str(program)}]}
            | {"package": {"name": str(program)}}
        ):
            sources = {name: file for name, file in files.items() if not name.startswith("target/")}
            command = f"./target/release/{program}"
            return Recipe(sources, (command,), "cargo build --release --offline")
    raise Unfit("Cargo.toml names no package. Add a bot.yaml with a build and a command.")
