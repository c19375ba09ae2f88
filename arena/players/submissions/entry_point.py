"""Finds the bot among the files that someone handed in, as a person would look for it."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import commonpath, dirname, join

from arena.players.submissions import (
    archives,
    candidates,
    cargo,
    java,
    layout,
    notebooks,
    platforms,
    recipes,
    scripts,
)
from arena.players.submissions.candidates import (
    FIXED_NAMES,
    MAIN_FILES,
    MANIFESTS,
    Candidates,
    Kind,
    Sought,
)
from arena.players.submissions.files import Files, Spool, Unfit, check_size, is_document
from arena.players.submissions.recipes import Recipe

_MAX_NESTING = 4  # archives within archives
_MAX_ARCHIVES = 20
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
    levels: list[Files] = []  # the files, each time with one more level of archives opened
    while True:
        _refuse_whole_export(files, label)
        recipe = search.recipe([files], Sought.OWN_WORK)
        if recipe:
            return recipe
        levels.append(files)
        files = search.with_archives_opened(files, depth=len(levels))
        if files is levels[-1]:
            break
    if search.damage:  # that archive may have held the bot
        raise search.damage
    # Try names such as bot.py.txt as they were meant. Such a file wins over a true bot.py.
    renamed = {candidates.as_meant(name): file for name, file in files.items()}
    renamed |= {candidates.as_meant(name): files[name] for name in files if name not in renamed}
    starter = search.recipe(levels, Sought.ANY_BOT)
    if starter:
        return search.recipe([renamed], Sought.OWN_WORK) or starter
    recipe = search.recipe([*levels, renamed], Sought.ANY_PROGRAM)
    if not recipe:
        raise _no_bot(files, label)
    return recipe


def _refuse_whole_export(files: Files, label: str) -> None:
    """Refuse the export of a whole class, which was entered as one bot."""
    if files.keys().isdisjoint(FIXED_NAMES):
        top = {path.partition("/")[0] for path in candidates.paths_to_search(files).values()}
        exported = platforms.read_names(top).values()
        entrants = len({name.prefix for name in exported})
        if entrants > 1 and 2 * len(exported) > len(top):
            raise SeveralBots(f"{label} holds the work of {entrants:,} entrants.")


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
    """The search for the bot in one hand-in."""

    def __init__(self, label: str, spool: Spool, build: str | None) -> None:
        self._label = label
        self._spool = spool
        self._build = build  # from the config or a bot.yaml
        self._opened: Files = {}  # archives
        self.damage: Unfit | None = None  # why an archive could not be opened

    def recipe(self, levels: list[Files], sought: Sought) -> Recipe | None:
        """The recipe from the first of these sets of files that has what is sought."""
        for files in levels:
            found = candidates.nearest(files, self._spool, sought)
            if found:
                path = self._choose(found)
                kind = found.pop(path)
                recipe = self._recipe_for(self._with_other_archives_closed(files, path), path, kind)
                if self._build and recipe.build and kind is not Kind.MANIFEST:
                    problem = 'has a "build:", but no "command:" to start what it builds'
                    raise Unfit(f"{self._label} {problem}.")
                recipe = replace(recipe, build=self._build or recipe.build)
                return self._with_rivals_noted(recipe, files, path, kind, list(found))
        return None

    def with_archives_opened(self, files: Files, depth: int) -> Files:
        """The files, with a folder in the place of each archive. The very same if there is none."""
        packed = [name for name in candidates.paths_to_search(files) if archives.is_archive(name)]
        packed = [name for name in packed if not (files[name].link or name in self._opened)]
        if packed and (depth > _MAX_NESTING or len(packed) > _MAX_ARCHIVES):
            limit = f"{_MAX_ARCHIVES} archives, {_MAX_NESTING} deep"
            raise Unfit(f"{self._label} is over the limit of {limit}.")
        for name in packed:
            self._opened[name] = files[name]
            try:
                members = archives.unpacked(files[name], PurePosixPath(name).name, self._spool)
            except Unfit as error:  # it may only be data
                self.damage = self.damage or error
                continue
            files = {other: file for other, file in files.items() if other != name}
            files |= {f"{name}/{inner}": file for inner, file in members.items()}
            check_size(files, self._label)
        return files

    def _with_other_archives_closed(self, files: Files, main: str) -> Files:
        """The files, in which only the archives that hold the bot are open."""
        others = {
            name: file for name, file in self._opened.items() if not main.startswith(f"{name}/")
        }
        folders = tuple(f"{name}/" for name in others)
        return {
            name: file for name, file in (files | others).items() if not name.startswith(folders)
        }

    def _with_rivals_noted(
        self, recipe: Recipe, files: Files, path: str, kind: Kind, rivals: list[str]
    ) -> Recipe:
        """The recipe, which names its file if another could have been the bot."""
        if kind is Kind.MANIFEST and not rivals:
            return recipe
        names = candidates.paths_to_search(files)
        folder = dirname(path)
        elsewhere = {name: files[name] for name in names if dirname(name) != folder}
        found = candidates.nearest(elsewhere, self._spool, Sought.OWN_WORK)
        written = Kind.SCRIPT, Kind.NOTEBOOK  # a jar or a program may be built from the others
        if kind in written and not scripts.module_in_package(path, files):
            outside = [name for name in found if not name.startswith(join(folder, ""))]
            rivals = rivals or [name for name in outside if found[name] in written]
        notes = list(recipe.notes)
        if rivals:
            shared = commonpath([path, *rivals])
            name, *others = (other[len(shared) :].lstrip("/") for other in [path, *rivals])
            doubt = f"{self._label} plays {name}, but {_some(others)} may be meant."
            notes.append(f"{doubt} A bot.yaml with a command settles it.")
        code = [name for name in names if candidates.may_hold_bot(name, files[name])]
        has_starter = len(code) > 1 and any(candidates.is_starter(one, files[one]) for one in code)
        is_choice = rivals or found or has_starter or any(map(archives.is_archive, code))
        chosen_file = recipe.chosen_file or (names[path] if is_choice else None)
        return replace(recipe, notes=tuple(notes), chosen_file=chosen_file)

    def _choose(self, found: Candidates) -> str:
        """The likeliest of the candidates. Raises `SeveralBots` if none stands out."""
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
            placed = layout.Layout(files, "/".join(path.split("/")[: -len(module)]), path)
            recipe = Recipe(placed.own_files(), ("python3", "-m", ".".join(module)))
        else:
            start = layout.start_folder(files, path, kind)
            placed = layout.Layout(files, start, path)
            recipe = self._by_kind(placed.own_files(), path[len(start) :].lstrip("/"), kind)
        return placed.with_the_rest(recipe)

    def _by_kind(self, files: Files, main: str, kind: Kind) -> Recipe:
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
        """The recipe that a bot.yaml gives. Without a command, the other files are searched."""
        names = [name for name in MANIFESTS if name in files] or [main]
        manifest = recipes.from_manifests(files, names, self._label)
        if manifest.command:
            return manifest
        yamls = {name: file for name, file in files.items() if candidates.is_manifest(name)}
        rest = {name: file for name, file in files.items() if name not in yamls}
        search = _Search(self._label, self._spool, self._build or manifest.build)
        found = next(filter(None, (search.recipe([rest], sought) for sought in Sought)), None)
        if not found:
            raise Unfit(f'{self._label} has no bot.py or main.py, and its {main} no "command:".')
        return replace(found, files=found.files | yamls)
