"""The packages that a bot asks for, in requirements.txt, pyproject.toml or inline metadata."""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from arena.decoding import decode
from arena.hosting.entry import Entry
from arena.hosting.starting.commands import python_command
from arena.text import one_line

MAX_BYTES = 256 << 10  # of a file; of a script, this much of its start is read
MAX_PACKAGES = 500
# Under these names an index has strangers' packages, which would hide the real ones.
_BUILT_IN = {*sys.stdlib_module_names, "arena", "ecarte-arena", "python"}
# What people write for a package that is installed under another name.
_MEANT = {"sklearn": "scikit-learn", "pytorch": "torch", "yaml": "pyyaml"}
_LISTS = "requirements.txt", "requirement.txt", "pyproject.toml"
_CONDA = re.compile(r" @ file:///\S+/work(/\S*)?(?=\s|$)")  # as `pip freeze` lists conda's packages
_INLINE = re.compile(r"^# /// script *\n((?:#.*\n)*?)# /// *$", re.M)


def read_requirements(copy: Path, entry: Entry) -> tuple[list[Requirement], list[str]]:
    """Those that apply to this machine, each by its name alone; and why others were refused."""
    found, problems = list[Requirement](), list[str]()
    for file in _files(copy, entry):
        try:
            lines = _lines(file)
        except (ValueError, RecursionError, TypeError, AttributeError) as error:
            problems.append(f"{file.name} cannot be read: {one_line(str(error), 100)}")
            continue
        for line in lines:
            try:
                found += _requirement(line)
            except (ValueError, RecursionError):
                shown = one_line(line, 60)
                problems.append(f'"{shown}" in {file.name} is refused: packages go by name only')
    return found, problems[:10]


def _files(copy: Path, entry: Entry) -> Iterator[Path]:
    python = python_command(entry.command, copy)
    if not python and not any(copy.glob("*.py")):
        return
    scripts = [copy / python.words[0]] if python and python.words[0] != "-m" else []
    folders = dict.fromkeys([copy, *(script.parent for script in scripts)])
    inside = [folder for folder in folders if folder.resolve().is_relative_to(copy.resolve())]
    lists = [file for folder in inside for file in folder.glob("*") if file.name.lower() in _LISTS]
    for file in *scripts, *sorted(lists):
        # A link could put the words of a private file into a message.
        if file.is_file() and file.resolve().is_relative_to(copy.resolve()):
            yield file


def _lines(file: Path) -> list[str]:
    with file.open("rb") as content:
        data = content.read(MAX_BYTES + 1)
    text = decode(data).replace("\r\n", "\n")
    if file.suffix == ".py":
        block = _INLINE.match(text, max(text.find("# /// script"), 0))
        toml = re.sub(r"(?m)^# ?", "", block[1]) if block else ""
        lines = tomllib.loads(toml).get("dependencies", [])
    elif len(data) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES >> 10} KB")
    elif file.suffix.lower() == ".toml":
        project = tomllib.loads(text)
        poetry = project.get("tool", {}).get("poetry", {}).get("dependencies", {})
        lines = project.get("project", {}).get("dependencies") or _from_poetry(poetry)
    else:
        bare = re.sub(r"(?m)(^|\s)#.*|--hash[= ]\S+", "", text.replace("\\\n", " "))
        lines = [line.strip() for line in _CONDA.sub("", bare).splitlines() if line.strip()]
    if not isinstance(lines, list) or len(lines) > MAX_PACKAGES:
        raise ValueError(f"it must have a list of at most {MAX_PACKAGES} packages")
    return list(map(str, lines))


def _from_poetry(dependencies: dict[str, Any]) -> list[str]:
    lines = []
    for name, wanted in dependencies.items():
        table = wanted if isinstance(wanted, dict) else {"version": wanted}
        version = str(table.get("version", "@ elsewhere")).strip()  # a path or a repository
        if bound := re.fullmatch(r"\^ *((?:0\.)*\d+)(.*)|~ *(\d+(?:\.\d+)?)(.*)", version):
            fixed, rest = bound[1] or bound[3], bound[2] or bound[4] or ""
            version = f">={fixed}{rest},=={fixed}.*"
        elif version[:1].isdigit():
            version = f"=={version}"
        if not table.get("optional"):
            lines.append(f"{name}[{','.join(table.get('extras', []))}]{version * (version != '*')}")
    return lines


def _requirement(line: str) -> list[Requirement]:
    requirement = Requirement(line)
    is_file = requirement.name.endswith((".whl", ".zip", ".tar.gz"))
    if (
        requirement.url
        or is_file
        or not re.fullmatch(r"[\w.*+!<>=~,-]*", str(requirement.specifier))
    ):
        raise ValueError(line)
    applies = not requirement.marker or requirement.marker.evaluate()
    name = canonicalize_name(requirement.name)
    if name == "sklearn":
        requirement.specifier = SpecifierSet()  # the versions of that stand-in are all 0.0
    requirement.name, requirement.marker = _MEANT.get(name, name), None
    return [requirement] if applies and requirement.name not in _BUILT_IN else []
