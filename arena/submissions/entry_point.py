"""Finds the bot among the files that someone handed in, as a person would look for it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import IntEnum, auto
from functools import partial
from os.path import commonpath
from pathlib import PurePosixPath

from arena.hosting.commands import SCRIPT_SUFFIXES
from arena.submissions import archives, notebooks, platforms, recipes
from arena.submissions.files import MAX_TEXT, File, Files, Unfit, check_size, inside, is_paper
from arena.submissions.recipes import Recipe
from arena.submissions.scripts import Scripts
from arena.submissions.spool import Spool

MANIFESTS = "bot.yaml", "bot.yml"
MAIN_FILES = "bot.py", "main.py", "bot.js", "main.js"  # the first that exists plays
_MAX_NESTING = 4  # archives within archives
_MAX_ARCHIVES = 20
_MAX_LOOKED_AT = 100  # files of one folder
_LIKELY_NAMES = "bot", "main", "mybot"
_ASIDE_FOLDER = re.compile(
    r"(?i)\..*|tests?|docs?|examples?|venv|env|node_modules|site-packages|vendor|gradle|CMakeFiles"
)
_ASIDE_FILE = re.compile(r"(?i)\..*|(tests?(_.*)?|.*[_.]tests?|conftest|setup|__init__)\.\w+")


class _Kind(IntEnum):
    """Of a file in which a bot may start. Within a folder, the earlier kinds win."""

    MANIFEST = auto()
    CARGO = auto()
    SCRIPT = auto()
    NOTEBOOK = auto()
    JAR = auto()
    SOURCE = auto()
    PROGRAM = auto()


_SUFFIXES = {
    **dict.fromkeys(SCRIPT_SUFFIXES, _Kind.SCRIPT),
    **dict.fromkeys(recipes.COMPILED_SUFFIXES, _Kind.SOURCE),
    ".ipynb": _Kind.NOTEBOOK,
    ".jar": _Kind.JAR,
}


def may_hold_bot(name: str, file: File) -> bool:
    """Whether a file that lies by itself is meant as a bot."""
    return PurePosixPath(name).suffix in _SUFFIXES or archives.is_archive(name) or file.is_program


def find(files: Files, label: str, spool: Spool) -> Recipe:
    """The bot nearest the top. Archives are opened, and guesses made, only while there is none."""
    _refuse_a_class(files, label)
    searches = [_Search(files, label, spool)]
    while not (recipe := searches[-1].recipe(_Folder.bots)):
        packed = [n for n in _in_view(files) if archives.is_archive(n) and not files[n].link]
        if not packed:
            break
        if len(searches) > _MAX_NESTING or len(packed) > _MAX_ARCHIVES:
            raise Unfit(
                f"{label} is over the limit of {_MAX_ARCHIVES} archives, {_MAX_NESTING} deep."
            )
        files = _with_opened(files, packed, label, spool)
        _refuse_a_class(files, label)
        searches.append(_Search(files, label, spool))
    for search in searches:
        recipe = recipe or search.recipe(_Folder.guesses)
    if not recipe:
        raise Unfit(f"{label} has no bot.py or main.py, and no other bot: {_contents(files)}")
    return recipe


def _refuse_a_class(files: Files, label: str) -> None:
    if files.keys().isdisjoint(MANIFESTS + MAIN_FILES):
        names = platforms.read_names({part for name in files for part in name.split("/")})
        entrants = len({exported.prefix for exported in names.values()})
        if entrants > 1:
            raise SeveralBots(f"{label} holds the work of {entrants:,} entrants.")


def _with_opened(files: Files, packed: list[str], label: str, spool: Spool) -> Files:
    """With a folder in the place of each archive."""
    files = dict(files)
    for name in packed:
        members = archives.unpacked(files.pop(name), PurePosixPath(name).name, spool)
        files |= {f"{name}/{inner}": file for inner, file in members.items()}
        check_size(files, label)
    return files


def _contents(files: Files) -> str:
    names = sorted({PurePosixPath(name).name for name in files})
    if not names:
        return "it is empty."
    return f"it holds only {_some(names)}. For another language, add a bot.yaml with a command."


def _some(names: list[str]) -> str:
    return ", ".join(names[:4]) + f" and {len(names) - 4:,} more" * (len(names) > 4)


def _is_aside(name: str) -> bool:
    """Whether it lies where people keep what is not their bot."""
    return any(map(_ASIDE_FOLDER.fullmatch, name.split("/")[:-1]))


def _in_view(files: Files) -> list[str]:
    """The names among which to look. A folder that wraps everything may be called anything."""
    names = [name for name in files if not is_paper(name)]
    wrapper = len(commonpath([name.rpartition("/")[0] for name in names] or [""]))
    return [name for name in names if not _is_aside(name[wrapper:].lstrip("/"))]


def _kind(name: str, file: File) -> _Kind | None:
    if _is_manifest(name):
        return _Kind.MANIFEST
    if name == "Cargo.toml":
        return _Kind.CARGO
    suffix = PurePosixPath(name).suffix
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    return _Kind.PROGRAM if suffix not in (".class", ".so", ".o") and file.is_program else None


class _Folder:
    """The candidates that lie directly in one folder."""

    def __init__(self, files: Files, everything: Callable[[], Files], spool: Spool) -> None:
        self._files = files
        self._everything = everything  # with what its subfolders hold
        self._spool = spool
        self.kinds: dict[str, _Kind] = {}
        for name in sorted(files, key=lambda name: (name not in MANIFESTS + MAIN_FILES, name)):
            if len(self.kinds) < _MAX_LOOKED_AT:
                kind = _kind(name, files[name])
                if kind and (name in MANIFESTS + MAIN_FILES or not files[name].link):
                    self.kinds[name] = kind
        scripts = [name for name, kind in self.kinds.items() if kind is _Kind.SCRIPT]
        self._scripts = Scripts({name: files[name].text() for name in scripts})

    def bots(self) -> list[str]:
        """The files that look like a bot. One that goes by a fixed name comes first."""
        if manifests := [name for name in MANIFESTS if name in self.kinds]:
            return manifests[:1]
        names = [name for name in self.kinds if not _ASIDE_FILE.fullmatch(name)]
        if "main.py" in names and self._is_only_a_test("main.py"):
            names.remove("main.py")
        fixed = [name for name in MAIN_FILES if name in names][:1]
        found = self._scripts.outermost(n for n in names if n in fixed or self._is_bot(n))
        return [*fixed, *(name for name in found if name not in fixed)]

    def guesses(self) -> list[str]:
        """The files that could at least be started."""
        names = [name for name in self.kinds if not _ASIDE_FILE.fullmatch(name)]
        return self._scripts.outermost(names or self.kinds)

    def _is_only_a_test(self, name: str) -> bool:
        """In doubt it is not, for then it may have played before."""
        files = {other: file for other, file in self._everything().items() if other.endswith(".py")}
        if files[name].link or sum(file.size for file in files.values()) > MAX_TEXT:
            return False
        if len(files) > _MAX_LOOKED_AT:
            return False
        return not Scripts({other: file.text() for other, file in files.items()}).may_play(name)

    def _is_bot(self, name: str) -> bool:
        file = self._files[name]
        try:
            match self.kinds[name]:
                case _Kind.SCRIPT:
                    return self._scripts.is_bot(name)
                case _Kind.NOTEBOOK:
                    return notebooks.has_bot(name, file)
                case _Kind.JAR:
                    return recipes.is_runnable_jar(name, file, self._spool)
                case _Kind.SOURCE:
                    return recipes.has_main(name, file)
                case kind:
                    return kind is not _Kind.PROGRAM
        except Unfit:  # it is told if nothing better is found
            return False


class _Search:
    def __init__(self, files: Files, label: str, spool: Spool) -> None:
        self._files = files
        self._label = label
        self._spool = spool

    def recipe(self, candidates: Callable[[_Folder], list[str]]) -> Recipe | None:
        for level in self._levels():
            found = {
                prefix + name: folder.kinds[name]
                for prefix, folder in level
                for name in candidates(folder)
            }
            if found:
                main = self._choose(found)
                recipe = self._recipe_for(main, found.pop(main))
                if not found:
                    return recipe
                note = (
                    f"{self._label} plays {main}, but {_some(list(found))} may be meant. "
                    "A bot.yaml with a command settles it."
                )
                return replace(recipe, notes=(note, *recipe.notes))
        return None

    def _levels(self) -> Iterator[Iterator[tuple[str, _Folder]]]:
        """The folders of each depth, from the top."""
        levels: dict[int, dict[str, Files]] = defaultdict(lambda: defaultdict(dict))
        for name in _in_view(self._files):
            folder, slash, base = name.rpartition("/")
            levels[name.count("/")][folder + slash][base] = self._files[name]
        for _, level in sorted(levels.items()):
            yield ((prefix, self._folder(prefix, level[prefix])) for prefix in sorted(level))

    def _folder(self, prefix: str, files: Files) -> _Folder:
        return _Folder(files, partial(inside, self._files, prefix.removesuffix("/")), self._spool)

    def _choose(self, found: dict[str, _Kind]) -> str:
        first = next(iter(found))
        if len({PurePosixPath(name).parent for name in found}) > 1:
            best = list(found)
        elif PurePosixPath(first).name in MAIN_FILES:
            return first
        else:
            best = [name for name, kind in found.items() if kind is min(found.values())]
            stems = {name: re.sub("[_ -]", "", PurePosixPath(name).stem.lower()) for name in best}
            likely = ([name for name in best if stems[name] == stem] for stem in _LIKELY_NAMES)
            best = next(filter(None, likely), best)
        if len(best) > 1:
            raise SeveralBots(
                f"{self._label} has no bot.py or main.py at its top, but several bots: "
                f"{_some(best)}. "
                "Keep one, or add a bot.yaml with the command that starts it."
            )
        return best[0]

    def _recipe_for(self, path: str, kind: _Kind) -> Recipe:
        root = self._root(path, kind)
        files = self._loose_files_above(root) | inside(self._files, root)
        main = path.removeprefix(f"{root}/") if root else path
        match kind:
            case _Kind.MANIFEST:
                return self._by_manifest(files, main)
            case _Kind.CARGO:
                return recipes.cargo(files)
            case _Kind.NOTEBOOK:
                return notebooks.recipe(files, main, self._label)
            case _Kind.JAR:
                return recipes.jar(files, main, self._spool)
            case _Kind.SOURCE:
                sources = [name for name in files if not _is_aside(name) and not files[name].link]
                return recipes.compiled(files, main, sources)
        return Recipe(files, (main,))

    def _by_manifest(self, files: Files, main: str) -> Recipe:
        names = [name for name in MANIFESTS if name in files] or [main]
        said = recipes.from_manifests(files, names, self._label)
        if said.command:
            return said
        manifests = {name: file for name, file in files.items() if _is_manifest(name)}
        rest = {name: file for name, file in files.items() if name not in manifests}
        found = with_build(find(rest, self._label, self._spool), said.build, self._label)
        return replace(found, files=found.files | manifests)

    def _root(self, path: str, kind: _Kind) -> str:
        """The folder in which the bot runs: the file's own, or the project's around it."""
        folders = path.split("/")[:-1]
        if kind is _Kind.SOURCE and path.endswith(".java"):
            package = recipes.java_package(self._files[path])
            if package and folders[-len(package) :] == package:
                del folders[-len(package) :]
        if "src" in folders and kind in (_Kind.SOURCE, _Kind.SCRIPT):
            project = "/".join(folders[: folders.index("src")])
            beside = [name for name in inside(self._files, project) if "/" in name]
            if any(not (n.startswith("src/") or _is_aside(n) or is_paper(n)) for n in beside):
                return project
        return "/".join(folders)

    def _loose_files_above(self, root: str) -> Files:
        """Such as the weights or the requirements that were handed in beside a zip."""
        taken = {name.partition("/")[0] for name in inside(self._files, root)}
        found = {}
        for name, file in self._files.items():
            folder, slash, base = name.rpartition("/")
            above = root.startswith(folder + slash) and root != folder
            if above and not (base in taken or is_paper(base) or archives.is_archive(base)):
                found[base] = file
        return found


class SeveralBots(Unfit):
    pass


def _is_manifest(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)bot\.ya?ml(\.txt)?", PurePosixPath(name).name))


def with_build(recipe: Recipe, build: str | None, label: str) -> Recipe:
    """Where a build is given, but no command."""
    if build and recipe.build:
        raise Unfit(f'{label} has a "build:", but no "command:" that starts what it builds.')
    return replace(recipe, build=build or recipe.build)
