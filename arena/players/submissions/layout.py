"""Where among the files that were handed in a bot starts, and which of them its copy holds."""

import re
from dataclasses import replace
from posixpath import basename, commonpath, dirname, join, relpath

from arena.players.submissions import archives, java
from arena.players.submissions.candidates import Kind, is_aside
from arena.players.submissions.files import MAX_TEXT, File, Files, inside, is_document
from arena.players.submissions.recipes import COMPILED_SUFFIXES, Recipe

_QUOTED = re.compile(r"""["'](?:\./)?([^"'\n]{1,200})(?=["'])""")
_PATH_PART = re.compile(r"""["'/]([^"'/\\\n]{1,100})(?=["'/\\])""")
_PROJECT_FILE = re.compile(
    r"requirements.*\.txt|pyproject\.toml|setup\.py|environment\.ya?ml"
    r"|Makefile|CMakeLists\.txt|pom\.xml|.*\.gradle(\.kts)?|package(-lock)?\.json"
)


def start_folder(files: Files, main: str, kind: Kind) -> str:
    """The main file's own folder, unless its code or its build needs one further up."""
    folders = main.split("/")[:-1]
    package = java.package_of(files[main]) if main.endswith(".java") else []
    if package and folders[-len(package) :] == package:
        del folders[-len(package) :]
    own = "/".join(folders)
    if kind is Kind.SOURCE and "src" in folders:
        project = "/".join(folders[: folders.index("src")])
        if any(map(_is_built_with_src, inside(files, project))):
            return project
    if kind not in (Kind.SCRIPT, Kind.SOURCE):
        return own
    # A path that is built from __file__ is right from any folder, so its ".." says nothing.
    lines = files[main].text().splitlines()
    code = "\n".join(re.sub(r"\.\./?", "", line) if "__file__" in line else line for line in lines)
    paths = set(_QUOTED.findall(code))
    starts = {path.partition("/")[0] for path in paths}
    if starts.isdisjoint({"..", *_names_in(files, own)} - {basename(main)}):
        for above in _folders_above(own):
            there = inside(files, above)
            beside = {name.partition("/")[0] for name in there if "/" in name} - set(folders)
            if starts & beside or any("/" in path and path in there for path in paths):
                return above
    return own


def _is_built_with_src(name: str) -> bool:
    is_code = name.endswith((*COMPILED_SUFFIXES, ".h", ".hpp", ".jar")) and not is_aside(name)
    is_beside = "/" in name and not name.startswith("src/")
    return (is_beside and is_code) or name.startswith((java.RESOURCES, "lib/", "libs/"))


class Layout:
    """The files that were handed in, as a bot that starts in one of their folders sees them."""

    def __init__(self, files: Files, start: str, main: str) -> None:
        self._files = files
        self._start = start
        self._code = files[main].text()
        self._named = {*_PATH_PART.findall(self._code), "node_modules"}

    def own_files(self) -> Files:
        """The files of its folder, and the loose ones above, such as weights beside its zip."""
        found = inside(self._files, self._start)
        taken = _names_in(self._files, self._start)
        for above in reversed(_folders_above(self._start)):
            for name, file in inside(self._files, above).items():
                is_wanted = name in self._named or not is_document(name)
                if is_wanted and "/" not in name and name not in taken:
                    found[name] = file
        return found

    def with_the_rest(self, recipe: Recipe) -> Recipe:
        """A recipe for `own_files`, with the other files in their places around them."""
        others = [path for path in self._files if not path.startswith(join(self._start, ""))]
        top = commonpath([self._start, *map(dirname, filter(self._is_needed, others))])
        if top == self._start:
            return recipe
        start = relpath(f"/{self._start}", f"/{top}")
        rest = inside({path: self._files[path] for path in others}, top)
        own = recipe.files | _links_upward(rest, start, recipe.files)
        return replace(
            recipe,
            files=rest | {f"{start}/{name}": file for name, file in own.items()},
            workdir=join(start, recipe.workdir).removesuffix("/"),
        )

    def _is_needed(self, path: str) -> bool:
        """Whether the copy must reach up to a file outside the bot's folder.

        A report or a test does not change a bot's version by lying beside that folder.
        """
        shared = commonpath([self._start, dirname(path)])
        name = relpath(f"/{path}", f"/{shared}")
        if name.partition("/")[0] not in self._named and (is_document(name) or is_aside(name)):
            return False
        # A file that was uploaded beside the bot's archive has no place but the bot's folder.
        is_beside_archive = any(map(archives.is_archive, self._start[len(shared) :].split("/")))
        is_own = "/" not in name and (is_beside_archive or _PROJECT_FILE.fullmatch(name))
        return not is_own or f"../{name}" in self._code


def _links_upward(rest: Files, start: str, own: Files) -> Files:
    """Links to the folders above, so that a path from any of them leads to its file.

    They also stand for the large loose files, which would otherwise be stored twice.
    """
    taken = {*_names_in(own, ""), *start.split("/")}
    links: Files = {}
    for depth, above in enumerate(_folders_above(start), 1):
        for path, file in inside(rest, above).items():
            name, is_folder, _ = path.partition("/")
            is_twice = file.size > MAX_TEXT and own.get(path) is file and not is_folder
            if is_twice or (is_folder and name not in taken):
                links.setdefault(name, replace(File.of(""), link="../" * depth + name))
    return links


def _folders_above(folder: str) -> list[str]:
    """The nearest first. The top is ""."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:length]) for length in reversed(range(len(parts)))]


def _names_in(files: Files, folder: str) -> set[str]:
    return {path.partition("/")[0] for path in inside(files, folder)}
