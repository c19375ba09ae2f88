"""The packages that a bot asks for, in any of the files in which people list them."""

import re
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.players.entry import Entry
from arena.players.hosting.commands import is_notebook, python_command
from arena.players.packages import lists
from arena.players.packages.lists import Listed, Unreadable
from arena.players.submissions import notebooks
from arena.players.submissions.files import File, Unfit
from arena.text import one_line

MAX_PACKAGES = 500  # of a longer list, only those that the bot imports are installed
_MAX_PROBLEMS = 10
_MAX_SCANNED = 200  # files that are searched for imports
# Under these names an index has strangers' packages, which would hide the real ones.
_BUILT_IN = {*sys.stdlib_module_names, "arena", "ecarte-arena", "python"}
# What people write for a package that is installed under another name.
_MEANT = {"sklearn": "scikit-learn", "pytorch": "torch", "yaml": "pyyaml"}
# Packages whose module cannot be guessed from their name.
_MODULES = {"scikit-learn": "sklearn", "scikit-image": "skimage", "pillow": "pil", "attrs": "attr"}
_MODULES |= {"opencv-python": "cv2", "opencv-python-headless": "cv2", "beautifulsoup4": "bs4"}
# What everyone finds on Colab, so that a notebook asks for it by importing it.
_EXPECTED = "pandas", "scipy", "scikit-learn", "torch"
_IMPORT = re.compile(rb"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_PICKLES = ".pkl", ".pickle", ".joblib"


@dataclass(frozen=True)
class Package:
    """A package that a bot asks for. Any of the choices will do, and the first is the best."""

    choices: tuple[Requirement, ...]
    is_imported: bool  # by one of the bot's files

    @property
    def name(self) -> str:
        return self.choices[0].name

    def __str__(self) -> str:
        return " || ".join(map(str, self.choices))


def read_requirements(copy: Path, entry: Entry) -> tuple[list[Package], list[str]]:
    """The packages for this machine, with those that the bot imports first; and any problems."""
    scripts, folders = _places(copy.resolve(), entry)
    reader = _Reader(copy.resolve(), scripts if is_notebook(entry.command) else [])
    reader.read_all([*scripts, *_files_called(lists.USUAL, folders)])
    if not reader.packages:
        reader.read_all(_files_called(lists.OTHERS, folders))
    if reader.notebooks:
        reader.add_expected()
    packages = sorted(reader.packages, key=lambda package: not package.is_imported)
    return packages, reader.problems[:_MAX_PROBLEMS]


def _places(copy: Path, entry: Entry) -> tuple[list[Path], list[Path]]:
    """The bot's main script, if it is Python, and the folders in which lists of packages count."""
    python = python_command(entry.command, copy)
    if not python and not any(copy.glob("*.py")):
        return [], []
    scripts = [copy / python.words[0]] if python and python.words[0] != "-m" else []
    folders = dict.fromkeys([copy, *(script.parent for script in scripts)])
    return scripts, [folder for folder in folders if folder.resolve().is_relative_to(copy)]


def _files_called(names: Collection[str], folders: list[Path]) -> list[Path]:
    files = (file for folder in folders for file in folder.glob("*"))
    return sorted(file for file in files if file.name.lower() in names)


class _Reader:
    """Gathers the packages from a bot's lists, and what is wrong with those."""

    def __init__(self, copy: Path, notebooks: list[Path]) -> None:
        self.copy = copy
        self.notebooks = notebooks  # the one that plays, if any
        self.packages: list[Package] = []
        self.problems: list[str] = []

    def read_all(self, files: list[Path]) -> None:
        for file in files:
            if lists.is_inside(file, self.copy):
                self._read(file)

    def add_expected(self) -> None:
        named = {package.name for package in self.packages}
        for name in _EXPECTED:
            if name not in named and self.is_imported(name):
                self.packages.append(Package((Requirement(name),), is_imported=True))

    def _read(self, file: Path) -> None:
        try:
            listed = lists.read(file, self.copy)
        except Unreadable as error:
            self.problems.append(f"{file.name} cannot be read: {one_line(str(error), 100)}")
            return
        is_too_long = len(listed) > MAX_PACKAGES
        wanted = [
            one
            for one in listed
            if not (is_too_long or one.is_from_conda) or self.is_imported(_name(one.choices[0]))
        ]
        if len(wanted) < len(listed):
            why = f"has over {MAX_PACKAGES} packages" if is_too_long else "is conda's"
            self.problems.append(
                f"{file.name} {why}, so only those that the bot imports are installed. "
                "To get another, list just what it needs in requirements.txt"
            )
        for one in wanted[:MAX_PACKAGES]:
            self._add(one, file)

    def _add(self, listed: Listed, file: Path) -> None:
        try:
            choices = [choice for choice in map(_requirement, listed.choices) if choice]
        except (ValueError, RecursionError):
            self.problems.append(
                f'"{one_line(listed.choices[0], 60)}" in {file.name} is refused: packages go by '
                "name only. Write NAME==VERSION, or put its code beside the bot"
            )
            return
        if choices:
            self.packages.append(Package(tuple(choices), self.is_imported(choices[0].name)))
            if listed.had_address:
                name = choices[0].name
                self.problems.append(f"{name} is taken from the index, and not from its address")

    def is_imported(self, package: str) -> bool:
        module = _MODULES.get(package, package.replace("-", "_"))
        bare = re.sub(r"^py(thon)?_?|_(python|cpu|gpu|base)$", "", module)
        return module in self._imported or bare in self._imported

    @cached_property
    def _imported(self) -> set[str]:
        """The modules that its scripts import and its pickles name, in lower case."""
        words = []
        scripts = islice(self.copy.rglob("*.py"), _MAX_SCANNED)
        for text in chain(map(self._cells, self.notebooks), map(self._start, scripts)):
            for module, modules in _IMPORT.findall(text):
                words += [module, *re.findall(rb"(?:^|,)\s*(\w+)", modules)]
        pickles = (file for file in self.copy.rglob("*") if file.suffix in _PICKLES)
        for file in islice(pickles, _MAX_SCANNED):
            words += re.findall(rb"([a-z_]\w+)\.[\w.]+", self._start(file, 1000))
        return {word.decode().lower() for word in words}

    def _cells(self, file: Path) -> bytes:
        with suppress(Unfit):  # its build will say what is wrong
            if lists.is_inside(file, self.copy):
                return notebooks.code(file.name, File.at(file.resolve())).encode(errors="replace")
        return b""

    def _start(self, file: Path, size: int = 4 << 20) -> bytes:
        if not lists.is_inside(file, self.copy):
            return b""
        with file.open("rb") as content:
            return content.read(size)


def _name(line: str) -> str:
    """The name under which an index has the package of this line."""
    name = canonicalize_name(re.split(r"[^\w.-]", line, maxsplit=1)[0])
    return _MEANT.get(name, name)


def _requirement(line: str) -> Requirement | None:
    """A line's requirement, or None if there is nothing to install for it on this machine.

    Raises `ValueError` for a line that gives a file or an address in the place of a name.
    """
    # No index of packages has a local version, such as the +cu121 of torch==2.5.1+cu121.
    requirement = Requirement(re.sub(r"(==[\d.]+)\+[\w.]+", r"\1", line))
    is_file = requirement.name.endswith((".whl", ".zip", ".tar.gz"))
    is_plain = re.fullmatch(r"[\w.*+!<>=~,-]*", str(requirement.specifier))
    if requirement.url or is_file or not is_plain:
        raise ValueError(line)
    if requirement.marker and not requirement.marker.evaluate():
        return None
    if canonicalize_name(requirement.name) == "sklearn":  # all versions of that stand-in are 0.0
        requirement = Requirement("sklearn")
    requirement.name = _name(requirement.name)
    requirement.marker = None
    return None if requirement.name in _BUILT_IN else requirement
