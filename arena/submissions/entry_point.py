"""Finds the bot among the files that someone handed in, as a person would look for it."""

import re
from dataclasses import replace
from os.path import commonpath
from pathlib import PurePosixPath

from arena.submissions import (
    archives,
    candidates,
    cargo,
    java,
    notebooks,
    platforms,
    recipes,
    scripts,
)
from arena.submissions.candidates import FIXED_NAMES, MAIN_FILES, MANIFESTS, Candidates, Kind
from arena.submissions.files import Files, Unfit, check_size, inside, is_document
from arena.submissions.recipes import Recipe
from arena.submissions.spool import Spool

_MAX_NESTING = 4  # archives within archives
_MAX_ARCHIVES = 20
_QUOTED_FOLDER = re.compile(r"""["'/]([\w-]{1,100})(?=["'/])""")
# Of several files in a folder, the first of these that fits any of their stems chooses.
_LIKELY = (
    "bot",
    "main",
    "mybot",
    ".*(withdependencies|shaded)",  # Maven's jar that holds all that it needs
    "(?!.*(random|dummy|opponent|baseline|starter|template|example)).*",
)


class SeveralBots(Unfit):
    """What was handed in as one bot holds several."""


def find(files: Files, label: str, spool: Spool, build: str | None = None) -> Recipe:
    """The recipe of the bot nearest the top. Only if there is none are archives opened."""
    search = _Search(label, spool, build)
    stages = []
    while True:
        _refuse_whole_export(files, label)
        recipe = search.recipe(files, guessing=False)
        if recipe:
            return recipe
        stages.append(files)
        packed = [name for name in candidates.in_view(files) if archives.is_archive(name)]
        packed = [name for name in packed if not files[name].link]
        if not packed:
            break
        if len(stages) > _MAX_NESTING or len(packed) > _MAX_ARCHIVES:
            limit = f"{_MAX_ARCHIVES} archives, {_MAX_NESTING} deep"
            raise Unfit(f"{label} is over the limit of {limit}.")
        files = _with_opened(files, packed, label, spool)
    as_meant = {candidates.as_meant(name): file for name, file in files.items()}
    for stage in *stages, as_meant:
        recipe = search.recipe(stage, guessing=True)
        if recipe:
            return recipe
    raise _no_bot(files, label)


def _refuse_whole_export(files: Files, label: str) -> None:
    """Refuse the export of a whole class, which was entered as one bot."""
    if files.keys().isdisjoint(FIXED_NAMES):
        top = {path.partition("/")[0] for path in candidates.in_view(files).values()}
        exported = platforms.read_names(top).values()
        if len({name.entrant for name in exported}) > 1 and 2 * len(exported) > len(top):
            entrants = len({name.prefix for name in exported})
            raise SeveralBots(f"{label} holds the work of {entrants:,} entrants.")


def _with_opened(files: Files, packed: list[str], label: str, spool: Spool) -> Files:
    """The files, with a folder in the place of each of these archives."""
    files = dict(files)
    for name in packed:
        members = archives.unpacked(files.pop(name), PurePosixPath(name).name, spool)
        files |= {f"{name}/{inner}": file for inner, file in members.items()}
        check_size(files, label)
    return files


def _no_bot(files: Files, label: str) -> Unfit:
    names = sorted({PurePosixPath(name).name for name in files})
    contents = f"it holds only {_some(names)}." if names else "it is empty."
    if not all(is_document(name) or candidates.is_manifest(name) for name in names):
        contents += " For another language, add a bot.yaml with a command."
    return Unfit(f"{label} has no bot.py or main.py, and no other bot: {contents}")


def _some(names: list[str]) -> str:
    first = ", ".join(names[:4])
    return f"{first} and {len(names) - 4:,} more" if len(names) > 4 else first


class _Search:
    def __init__(self, label: str, spool: Spool, build: str | None) -> None:
        self._label = label
        self._spool = spool
        self._build = build  # from the config or a bot.yaml

    def recipe(self, files: Files, guessing: bool) -> Recipe | None:
        found = candidates.nearest(files, self._spool, guessing)
        if not found:
            return None
        path = self._choose(found)
        kind = found.pop(path)
        recipe = self._recipe_for(files, path, kind)
        if self._build and recipe.build and kind is not Kind.MANIFEST:
            raise Unfit(f'{self._label} has a "build:", but no "command:" to start what it builds.')
        notes = list(recipe.notes)
        other_bots = list(found) or self._bots_elsewhere(files, path, kind)
        if other_bots:
            shared = commonpath([path, *other_bots])
            name, *others = (other[len(shared) :].lstrip("/") for other in [path, *other_bots])
            doubt = f"{self._label} plays {name}, but {_some(others)} may be meant."
            notes.append(f"{doubt} A bot.yaml with a command settles it.")
        return replace(recipe, build=self._build or recipe.build, notes=tuple(notes))

    def _bots_elsewhere(self, files: Files, path: str, kind: Kind) -> list[str]:
        """Bots in other folders. The one nearest the top may be a starter that was handed out."""
        written = Kind.SCRIPT, Kind.NOTEBOOK  # a jar or a program may be built from the others
        root = _root(files, path, kind)
        if kind not in written or not root or scripts.module_in_package(path, files):
            return []
        outside = (name for name in candidates.in_view(files) if not name.startswith(f"{root}/"))
        found = candidates.nearest({name: files[name] for name in outside}, self._spool, False)
        return [name for name, its in found.items() if its in written]

    def _choose(self, found: Candidates) -> str:
        best = list(found)
        if len({PurePosixPath(path).parent for path in found}) == 1:
            if PurePosixPath(best[0]).name in MAIN_FILES:
                return best[0]
            best = [path for path, kind in found.items() if kind is min(found.values())]
            stems = {path: re.sub("[_ -]", "", PurePosixPath(path).stem.lower()) for path in best}
            likely = ([path for path in best if re.fullmatch(way, stems[path])] for way in _LIKELY)
            best = next(filter(None, likely), best)
        if len(best) > 1:
            raise SeveralBots(
                f"{self._label} has no bot.py or main.py at its top, but several bots: "
                f"{_some(best)}. Keep one, or add a bot.yaml with the command that starts it."
            )
        return best[0]

    def _recipe_for(self, files: Files, path: str, kind: Kind) -> Recipe:
        module = scripts.module_in_package(path, files)
        if module:
            root = "/".join(path.split("/")[: -len(module)])
            return Recipe(_seen_from(root, files), ("python3", "-m", ".".join(module)))
        root = _root(files, path, kind)
        files = _seen_from(root, files)
        main = path[len(root) :].lstrip("/")
        match kind:
            case Kind.MANIFEST:
                return self._by_manifest(files, main)
            case Kind.CARGO:
                return cargo.recipe(files)
            case Kind.NOTEBOOK:
                return notebooks.recipe(files, main, self._label)
            case Kind.SCRIPT if notebooks.is_exported(main, files[main]):
                return notebooks.recipe(files, main, self._label)
            case Kind.JAR:
                return java.jar(files, main, self._spool)
            case Kind.SOURCE:
                sources = [name for name in files if not candidates.is_aside(name)]
                build = java.recipe if main.endswith(".java") else recipes.compiled
                return build(files, main, [name for name in sources if not files[name].link])
        return Recipe(files, (main,))

    def _by_manifest(self, files: Files, main: str) -> Recipe:
        names = [name for name in MANIFESTS if name in files] or [main]
        said = recipes.from_manifests(files, names, self._label)
        if said.command:
            return said
        manifests = {name: file for name, file in files.items() if candidates.is_manifest(name)}
        rest = {name: file for name, file in files.items() if name not in manifests}
        search = _Search(self._label, self._spool, self._build or said.build)
        found = search.recipe(rest, guessing=False) or search.recipe(rest, guessing=True)
        if not found:
            raise Unfit(f'{self._label} has no bot.py or main.py, and its {main} no "command:".')
        return replace(found, files=found.files | manifests)


def _root(files: Files, path: str, kind: Kind) -> str:
    """The folder in which the bot runs: the file's own, or the project's around it."""
    folders = path.split("/")[:-1]
    if path.endswith(".java"):
        package = java.package_of(files[path])
        if package and folders[-len(package) :] == package:
            del folders[-len(package) :]
    if "src" in folders and kind in (Kind.SOURCE, Kind.SCRIPT):
        project = "/".join(folders[: folders.index("src")])
        for name in inside(files, project):
            is_beside = "/" in name and not name.startswith("src/")
            is_data = is_beside and not (candidates.is_aside(name) or is_document(name))
            if is_data or name.startswith((java.RESOURCES, "lib/", "libs/")):
                return project
    if kind is Kind.SCRIPT:
        named = set(_QUOTED_FOLDER.findall(files[path].text()))
        named -= _folders_in(files, folders) | set(folders)
        if folders and named & _folders_in(files, folders[:-1]):  # as code/bot.py reads data/w.npy
            return "/".join(folders[:-1])
    return "/".join(folders)


def _folders_in(files: Files, folders: list[str]) -> set[str]:
    return {name.partition("/")[0] for name in inside(files, "/".join(folders)) if "/" in name}


def _seen_from(root: str, files: Files) -> Files:
    """A folder's files, and loose ones above it, such as weights that lie beside a zip."""
    found = inside(files, root)
    taken = {name.partition("/")[0] for name in found}
    for path, file in sorted(files.items()):
        folder, slash, name = path.rpartition("/")
        is_above = root.startswith(folder + slash) and root != folder
        if is_above and not (name in taken or is_document(name) or archives.is_archive(name)):
            found[name] = file
    return found
