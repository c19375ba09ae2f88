"""The formats in which people list Python packages, each read into lines as pip spells them."""

import configparser
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from arena.decoding import decode
from arena.documents import Document
from arena.errors import ConfigError
from arena.players.submissions import notebooks
from arena.players.submissions.files import File

MAX_BYTES = 256 << 10  # of a file; of a script, this much of its start is read
USUAL = "requirements.txt", "requirement.txt", "pyproject.toml"
# These count only if the usual files name no package.
OTHERS = "environment.yml", "environment.yaml", "setup.cfg", "spec-file.txt", "package-list.txt"
_MAX_INCLUDED = 20
_INLINE = re.compile(r"^# /// script *\n((?:#.*\n)*?)# /// *$", re.M)
_INCLUDE = re.compile(r"""(?:-r *|--requirement[ =]+)["']?(.+?)["']?""")
_BUILT_BY_CONDA = re.compile(r" @ file:///\S+/work(/\S*)?(?=\s|$)")  # in `pip freeze`
_ADDRESS = re.compile(r"([\w.-]+(?:\[[\w, -]*\])?) *@ *https?://(\S+)( +;.*)?")
_WHEEL_VERSION = re.compile(r"/\w+-(\d[\d.]*)[^/]*\.whl")
# NAME=VERSION=BUILD from `conda list --export`, or the same in the columns of `conda list`.
_CONDA = re.compile(r"([\w.-]+)(?:=| +)(\d[\w.*!+]*)(?:[= ]+([\w.*+]+)(?: +[\w/-]+)?)?")


class Listed(NamedTuple):
    """A package as a file lists it."""

    choices: tuple[str, ...]  # of which any will do, the best first
    is_from_conda: bool = False  # so it may be no Python package, and a stranger's on the index
    had_address: bool = False


class Unreadable(Exception):
    """A list of packages is damaged. The message says how."""


def is_inside(file: Path, copy: Path) -> bool:
    """Whether it is one of the bot's files. A link could put a private file into a message."""
    try:
        return file.is_file() and file.resolve().is_relative_to(copy)
    except (OSError, ValueError):  # no file can have such a name
        return False


def read(file: Path, copy: Path) -> list[Listed]:
    """The packages in a file of the bot whose folder is `copy`."""
    try:
        match file.suffix.lower():
            case ".py":
                return _from_script(_text(file))
            case ".ipynb":
                text = notebooks.installed(file.name, File.at(file.resolve()))
                return _from_pip(text, file, copy, {file})
            case ".toml":
                return _from_pyproject(_text(file))
            case ".cfg":
                return _from_pip(_setup_lines(_text(file)), file, copy, {file})
            case ".yml" | ".yaml":
                return _from_environment(file, copy)
        return _from_pip(_text(file), file, copy, {file})
    except (ValueError, RecursionError, TypeError, AttributeError) as error:
        raise Unreadable(str(error)) from None
    except (ConfigError, configparser.Error) as error:
        raise Unreadable(str(error).removeprefix(f"{file.name}, ")) from None


def _text(file: Path) -> str:
    with file.open("rb") as content:
        data = content.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES and file.suffix != ".py":
        raise ValueError(f"it is over the limit of {MAX_BYTES >> 10} KB")
    return re.sub(r"\r\n?", "\n", decode(data))


def _from_script(text: str) -> list[Listed]:
    """From the `# /// script` block of a Python file."""
    block = _INLINE.match(text, max(text.find("# /// script"), 0))
    toml = re.sub(r"(?m)^# ?", "", block[1]) if block else ""
    return _from_list(tomllib.loads(toml).get("dependencies", []))


def _from_list(lines: object) -> list[Listed]:
    if not isinstance(lines, list):
        raise ValueError("its dependencies must be a list")
    return [_from_line(str(line)) for line in lines]


def _from_pip(text: str, file: Path, copy: Path, seen: set[Path]) -> list[Listed]:
    """From the text of a requirements.txt, and of the files that it includes."""
    bare = re.sub(r"(?m)(^|\s)#.*|--hash[= ]\S+", "", text.replace("\\\n", " "))
    listed = []
    for line in filter(None, map(str.strip, bare.split("\n"))):
        include = _INCLUDE.fullmatch(line)
        other = file.parent / include[1].replace("\\", "/") if include else None
        if not (other and is_inside(other, copy)):
            listed.append(_from_line(line))
        elif other.resolve() not in seen:
            seen.add(other.resolve())
            if len(seen) > _MAX_INCLUDED:
                raise ValueError(f"it includes over {_MAX_INCLUDED} files")
            listed += _from_pip(_text(other), other, copy, seen)
    return listed


def _from_line(line: str) -> Listed:
    conda = _CONDA.fullmatch(line)
    if conda:
        name, version, build = conda.groups()
        return Listed(_conda_choices(name, version), is_from_conda=build != "pypi_0")
    address = _ADDRESS.fullmatch(line)
    if address:
        name, url, marker = address.groups("")
        versions = [f"=={version.rstrip('.')}" for version in _WHEEL_VERSION.findall(url)[:1]]
        choices = tuple(f"{name}{version}{marker}" for version in [*versions, ""])
        return Listed(choices, had_address=True)
    return Listed((_BUILT_BY_CONDA.sub("", line),))


def _conda_choices(name: str, version: str) -> tuple[str, ...]:
    """The version, and else any. conda's 1.2 means 1.2.x, and may be on no index of wheels."""
    numbers = re.match(r"\d+(\.\d+)*", version)
    return (f"{name}=={numbers[0]}.*", name) if numbers else (name,)


def _from_environment(file: Path, copy: Path) -> list[Listed]:
    document = Document(file.name)
    top = document.mapping(document.parse(_text(file)))
    listed = []
    for item in top["dependencies"][1].items if "dependencies" in top else ():
        if isinstance(item.value, str):
            line = item.value.rpartition("::")[2].strip()  # without its channel
            line = re.sub(r"==([^=]+)=.*", r"=\1", line)  # or its build
            if line:
                listed.append(_from_line(line)._replace(is_from_conda=True))
        for _, lines in item.pairs:  # "pip:"
            text = "\n".join(str(line.value) for line in lines.items)
            listed += _from_pip(text, file, copy, {file})
    return listed


def _setup_lines(text: str) -> str:
    """The `install_requires` of a setup.cfg, as the text of a requirements.txt."""
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    lines = parser.get("options", "install_requires", fallback="")
    if lines.startswith("file:"):
        return "\n".join(f"-r {name}" for name in lines.removeprefix("file:").split(","))
    return lines if "\n" in lines else lines.replace(";", "\n")


def _from_pyproject(text: str) -> list[Listed]:
    project = tomllib.loads(text)
    standard = project.get("project", {}).get("dependencies")
    if standard:
        return _from_list(standard)
    listed = []
    for name, wanted in project.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        tables = wanted if isinstance(wanted, list) else [wanted]  # one for each kind of machine
        tables = [table if isinstance(table, dict) else {"version": table} for table in tables]
        choices = [line for table in tables for line in _poetry_choices(name, table)]
        if len(choices) == 1:
            listed.append(_from_line(choices[0]))
        elif choices:
            listed.append(Listed(tuple(reversed(choices))))  # the newest is written last
    return listed


def _poetry_choices(name: str, table: dict[str, Any]) -> list[str]:
    if table.get("optional"):
        return []
    name = f"{name}[{','.join(table.get('extras', []))}]"
    if "version" not in table:
        return [f"{name} @ {table.get('url', 'elsewhere')}"]  # a path or a repository
    return [
        name + _poetry_range(part.strip()) for part in re.split(r"\|\|?", str(table["version"]))
    ]


def _poetry_range(text: str) -> str:
    """A range as pip spells it: `^1.2` is `>=1.2,==1.*`, and `~1.2` is `>=1.2,==1.2.*`."""
    bounds = []
    for sign, version in re.findall(r"([\^~<>=!]*) *([^\s,^~<>=!]+)", text):
        fixed = re.match(r"(?:0\.)*\d+" if sign == "^" else r"\d+(?:\.\d+)?", version)
        if sign in ("^", "~") and fixed:
            bounds.append(f">={version},=={fixed[0]}.*")
        elif version != "*":
            bounds.append(f"{'==' if sign in ('', '=') else sign}{version}")
    return ",".join(bounds)
