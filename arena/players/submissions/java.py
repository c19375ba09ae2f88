"""How a bot in Java is built and started without a bot.yaml: from its sources, or as a jar."""

import codecs
import re
import shlex
from collections.abc import Iterable
from pathlib import PurePosixPath

from arena.decoding import encoding_of
from arena.players.submissions import archives
from arena.players.submissions.files import MAX_TEXT, File, Files, Spool, Unfit
from arena.players.submissions.recipes import MAIN, Recipe, as_argument, code_of, has_main

RESOURCES = "src/main/resources/"  # where Maven and Gradle keep a program's data
_CLASSES = "bot.classes"
_TOP_CLASS = re.compile(r"(?m)^(?:\w+ +){0,3}(?:class|enum|record|interface) +(\w+)")
_TOKEN = re.compile(
    r"[{}]"
    r"|\b(?P<public>public\s+(?:\w+\s+){0,2})?(?:class|enum|record|interface)\s+(?P<name>\w+)"
    rf"|(?P<main>{MAIN['.java'].pattern})"
)


def package_of(file: File) -> list[str]:
    """The parts of the name of the package that a source file declares."""
    found = re.search(r"\bpackage\s+([\w.]{1,200})\s*;", code_of(file))
    return found[1].split(".") if found else []


def recipe(files: Files, main: str, sources: Iterable[str]) -> Recipe:
    """The recipe for a program that starts in `main`. Any of `sources` may belong to it."""
    if not has_main(main, files[main]):
        raise Unfit(f"{main} has no class with a main method.")
    public_class, main_class = _public_and_main_class(code_of(files[main]))
    stem = PurePosixPath(main).stem
    start = ".".join([*package_of(files[main]), main_class or stem])  # Java 25 needs no class

    # A download is often renamed, as to "Bot (1).java", and javac insists on the class's name.
    renamed = str(PurePosixPath(main).with_name(f"{public_class or stem}.java"))
    files = {name: file for name, file in files.items() if name != main} | {renamed: files[main]}
    others = [name for name in sources if name.endswith(".java") and name not in (main, renamed)]
    used = _used_by(renamed, others, files)
    for name in used:
        if files[name].start(3) == codecs.BOM_UTF8:  # as Notepad saves it, and javac refuses it
            files[name] = File.of(files[name].text())

    is_utf8 = all(encoding_of(files[name].start(MAX_TEXT)) == "utf-8" for name in used)
    encoding = "UTF-8" if is_utf8 else "ISO-8859-1"
    path = _class_path(files)
    build = ["javac", "-encoding", encoding, "-cp", path, "-d", _CLASSES, *map(as_argument, used)]
    return Recipe(files, ("java", "-cp", path, start), shlex.join(build))


def _class_path(files: Files) -> str:
    resources = [RESOURCES] if any(name.startswith(RESOURCES) for name in files) else []
    jars = sorted(name for name in files if name.endswith(".jar"))
    return ":".join([_CLASSES, ".", *resources, *jars])


def _used_by(main: str, others: list[str], files: Files) -> list[str]:
    """`main` and the files whose classes it names, directly or not. So no test is built."""
    others = sorted(others)
    file_of = {word: name for name in others for word in _TOP_CLASS.findall(code_of(files[name]))}
    file_of |= {PurePosixPath(name).stem: name for name in others}
    used = [main]
    for name in used:  # it grows as it is read
        code = code_of(files[name])
        for own_class in _TOP_CLASS.findall(code):  # an older copy of the file declares them too
            file_of.pop(own_class, None)
        named = {file_of[word] for word in re.findall(r"\w+", code) if word in file_of}
        used += sorted(named.difference(used))
    return used


def _public_and_main_class(code: str) -> tuple[str, str]:
    """The names of the file's public class, and of the one with `main`. Either may be empty.

    If several have a `main`, the public class wins, and otherwise the first.
    """
    public = with_main = current = ""
    depth = 0
    for token in _TOKEN.finditer(code):
        if token["main"]:
            if not with_main or current == public:
                with_main = current
        elif not token["name"]:
            depth += 1 if token[0] == "{" else -1
        elif depth == 0:
            current = token["name"]
            if token["public"]:
                public = current
    return public, with_main


def is_runnable_jar(name: str, file: File, spool: Spool) -> bool:
    manifest = archives.unpacked(file, name, spool).get("META-INF/MANIFEST.MF")
    return bool(manifest and re.search(r"(?im)^Main-Class:", manifest.text()))


def jar(files: Files, name: str, spool: Spool) -> Recipe:
    if not is_runnable_jar(name, files[name], spool):
        raise Unfit(
            f"{name} names no Main-Class. Export it as a runnable jar, "
            f'or add a bot.yaml with "command: java -cp {name} CLASS".'
        )
    return Recipe(files, ("java", "-jar", as_argument(name)))
