"""The files of a submission in which its bot may start, folder by folder."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from functools import cache
from itertools import groupby
from os.path import commonpath
from pathlib import PurePosixPath

from arena.players.hosting.commands import PACKAGE, SCRIPT_SUFFIXES
from arena.players.submissions import archives, cargo, java, notebooks, recipes
from arena.players.submissions.files import MAX_TEXT, File, Files, Spool, Unfit, inside, is_document
from arena.players.submissions.scripts import Scripts

MANIFESTS = "bot.yaml", "bot.yml"
MAIN_FILES = "bot.py", "main.py", "bot.js", "main.js"  # the first that exists plays
FIXED_NAMES = MANIFESTS + MAIN_FILES
_STARTERS = PACKAGE / "tools" / "starters"
_MAX_STARTER = 20_000  # bytes, in any encoding
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(#|//).*")
_MAX_FOLDERS = 100  # that are looked into, from the top
_MAX_FILES = 100  # that are looked at in each
_ASIDE_FOLDER = re.compile(
    r"(?i)\..*|tests?|docs?|examples?|venv|env|node_modules|site-packages|vendor|gradle|CMakeFiles"
)
_ASIDE_FILE = re.compile(r"(?i)(tests?(_.*)?|.*[_.]tests?|conftest|setup|__init__)\.\w+")
_JAVA_PACKAGE = re.compile(r"\b(com|org|net|edu|java)/(example|test)/")
_LIBRARY = re.compile(r"(?<!build/)\blibs?/[^/]*\.jar$|\boriginal-[^/]*\.jar$")
_TOOL = re.compile(r"(?i)(train|tune|eval|evaluate|bench|benchmark|simulate|demo)([ _-].*)?\.py")
_MISNAMED = re.compile(r"(?i)(?<=.)\.(py|js|ipynb|java|jar|cpp|rs)(\.txt|\.json)?$")


class Kind(IntEnum):
    """A kind of file in which a bot may start. Within a folder, the earlier kinds win."""

    MANIFEST = auto()
    CARGO = auto()
    SCRIPT = auto()
    NOTEBOOK = auto()
    JAR = auto()
    SOURCE = auto()
    PROGRAM = auto()


class Sought(Enum):
    """What a search takes for a bot. Each is tried only if those before it find nothing."""

    OWN_WORK = auto()
    ANY_BOT = auto()  # also an untouched starter
    ANY_PROGRAM = auto()


_SUFFIXES = {
    **dict.fromkeys(SCRIPT_SUFFIXES, Kind.SCRIPT),
    **dict.fromkeys(recipes.COMPILED_SUFFIXES, Kind.SOURCE),
    ".ipynb": Kind.NOTEBOOK,
    ".jar": Kind.JAR,
}
Candidates = dict[str, Kind]  # by their paths. One with a fixed name is the first of its folder


def may_hold_bot(name: str, file: File) -> bool:
    """Whether a file that lies by itself is meant as a bot."""
    suffix = PurePosixPath(as_meant(name)).suffix
    return suffix in _SUFFIXES or archives.is_archive(name) or file.is_program


def as_meant(name: str) -> str:
    """A name without what an editor or a browser did to it, as in BOT.PY and bot.ipynb.txt."""
    return _MISNAMED.sub(lambda match: f".{match[1].lower()}", name)


def is_manifest(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)bot\.ya?ml(\.txt)?", PurePosixPath(name).name))


def is_aside(name: str) -> bool:
    """Whether a file lies where people keep what is not their bot."""
    folders = _JAVA_PACKAGE.sub("", name).split("/")[:-1]
    return any(map(_ASIDE_FOLDER.fullmatch, folders)) or bool(_LIBRARY.search(name))


def is_starter(name: str, file: File) -> bool:
    """Whether a file is the code that `arena new` writes, apart from spacing and comments."""
    is_code = PurePosixPath(name).suffix in _SUFFIXES and file.size < _MAX_STARTER
    return is_code and _words(file) in _starter_files()


@cache
def _starter_files() -> list[list[str]]:
    return [_words(File.at(path)) for path in _STARTERS.glob("*/[Bb]ot.*")]


def _words(file: File) -> list[str]:
    """A file's words without comments, since students add their name even to a file they leave."""
    return _COMMENT_LINE.sub("", file.text()).split()


def paths_to_search(files: Files) -> dict[str, str]:
    """The paths that may hold the bot, each mapped to itself without the folders around all."""
    paths = [path for path in files if not is_document(path)]
    wrapper = commonpath([path.rpartition("/")[0] for path in paths] or [""])
    unwrapped = {path: path[len(wrapper) :].lstrip("/") for path in paths}
    return {path: rest for path, rest in unwrapped.items() if not is_aside(rest)}


def nearest(files: Files, spool: Spool, sought: Sought) -> Candidates:
    """The files nearest the top that are what is sought."""
    names: dict[str, list[str]] = defaultdict(list)
    for path in paths_to_search(files):
        folder, slash, name = path.rpartition("/")
        names[folder + slash].append(name)
    prefixes = sorted(names, key=lambda prefix: (prefix.count("/"), prefix))[:_MAX_FOLDERS]
    reader = _Reader()
    for _, level in groupby(prefixes, key=lambda prefix: prefix.count("/")):
        found: Candidates = {}
        for prefix in level:
            here = _Folder(inside(files, prefix.removesuffix("/")), names[prefix], reader, spool)
            chosen = here.guesses() if sought is Sought.ANY_PROGRAM else here.bots(sought)
            found |= {prefix + name: here.kinds[name] for name in chosen}
        if found:
            return found
    return {}


class _Reader:
    """Reads a submission's scripts, up to a limit, since a bot's own limits do not apply here."""

    def __init__(self) -> None:
        self._left = 3 * MAX_TEXT

    def can_read(self, files: Files) -> bool:
        size = sum(file.size for file in files.values())
        return len(files) <= _MAX_FILES and size <= min(self._left, MAX_TEXT)

    def scripts(self, files: Files) -> Scripts:
        texts = dict.fromkeys(files, "")
        for name, file in files.items():
            if self._left > 0:
                texts[name] = file.text()
                self._left -= len(texts[name])
        return Scripts(texts)


class _Folder:
    """One folder of a submission, with the kind of each file in it that could start a bot."""

    def __init__(self, files: Files, names: list[str], reader: _Reader, spool: Spool) -> None:
        """`names` are those of the files that lie directly in it."""
        self._files = files
        self._reader = reader
        self._spool = spool
        self.kinds = dict(self._kinds(names))
        scripts = [name for name, kind in self.kinds.items() if kind is Kind.SCRIPT]
        self._scripts = reader.scripts({name: files[name] for name in scripts})

    def bots(self, sought: Sought) -> list[str]:
        """The files that look like a bot. A bot.yaml is the only one, and a bot.py comes first."""
        starter = self._starter() if sought is Sought.OWN_WORK else []
        names = [
            name for name in self.kinds if not (name in starter or _ASIDE_FILE.fullmatch(name))
        ]
        manifests = [name for name in MANIFESTS if name in names]
        if manifests:
            return manifests[:1]
        if "main.py" in names and self._is_only_a_test("main.py"):
            names.remove("main.py")
        fixed = [name for name in MAIN_FILES if name in names and self._files[name].size][:1]
        found = [name for name in names if name in fixed or self._is_bot(name)]
        found = self._scripts.outermost([n for n in found if not _TOOL.fullmatch(n)] or found)
        helpers = self._helpers(found, fixed)
        return [*fixed, *(name for name in found if name not in fixed and name not in helpers)]

    def guesses(self) -> list[str]:
        """The programs that may be the bot, although none looks like one."""
        names = [name for name in self.kinds if not _ASIDE_FILE.fullmatch(name)]
        return self._scripts.outermost(names or self.kinds)

    def _helpers(self, found: list[str], fixed: list[str]) -> set[str]:
        """Those of the files `found` that look like a bot, but only serve another of them."""
        helpers = {base for name in found for base in self._bases_of_notebook(name)}
        sources = [name for name in found if self.kinds[name] is Kind.SOURCE]
        silent = [name for name in sources if "ready" not in self._files[name].text()]
        if cargo.MANIFEST in found:
            helpers.update(sources)
        elif silent != sources:  # a helper class often has a main of its own, to try it out
            helpers.update(silent)
        if fixed:  # it may start another by its name
            text = self._files[fixed[0]].text()
            helpers.update(
                name for name in found if re.search(rf"""["'/]{re.escape(name)}""", text)
            )
        return helpers

    def _starter(self) -> list[str]:
        """The files of an untouched starter, with its bot.yaml if that still starts it."""
        code = [name for name in self.kinds if is_starter(name, self._files[name])]
        manifest = self._files.get(MANIFESTS[0])
        words = _words(manifest) if manifest else []
        starts_it = words in _starter_files() and not set(code).isdisjoint(words)
        return [*code, MANIFESTS[0]] if starts_it else code

    def _kinds(self, names: list[str]) -> Iterator[tuple[str, Kind]]:
        def order(name: str) -> tuple[bool, bool, str]:
            return name not in FIXED_NAMES, PurePosixPath(name).suffix not in _SUFFIXES, name

        for name in sorted(names, key=order)[:_MAX_FILES]:
            file = self._files[name]
            suffix = PurePosixPath(name).suffix
            if file.link and name not in FIXED_NAMES:
                continue
            if is_manifest(name):
                yield name, Kind.MANIFEST
            elif name == cargo.MANIFEST:
                yield name, Kind.CARGO
            elif suffix in _SUFFIXES:
                yield name, _SUFFIXES[suffix]
            elif suffix not in (".class", ".so", ".o") and file.is_program:
                yield name, Kind.PROGRAM

    def _is_only_a_test(self, name: str) -> bool:
        """Whether a script only tests the bot. In doubt it does not: it may have stored games."""
        python = {other: file for other, file in self._files.items() if other.endswith(".py")}
        if python[name].link or not self._reader.can_read(python):
            return False
        return not self._reader.scripts(python).may_play(name)

    def _bases_of_notebook(self, name: str) -> set[str]:
        if self.kinds[name] is not Kind.NOTEBOOK:
            return set()
        return self._scripts.bots_extended_by(notebooks.code(name, self._files[name]))

    def _is_bot(self, name: str) -> bool:
        file = self._files[name]
        try:
            match self.kinds[name]:
                case Kind.SCRIPT:
                    return self._scripts.is_bot(name)
                case Kind.NOTEBOOK:
                    return notebooks.has_bot(name, file) or bool(self._bases_of_notebook(name))
                case Kind.JAR:
                    return java.is_runnable_jar(name, file, self._spool)
                case Kind.SOURCE:
                    return recipes.has_main(name, file)
                case kind:
                    return kind is not Kind.PROGRAM
        except Unfit:  # the error comes again if this file is chosen for want of a better
            return False
