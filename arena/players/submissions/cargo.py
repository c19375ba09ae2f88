"""How a Cargo project is built, and which of its programs is the bot."""

import re
import tomllib
from pathlib import PurePosixPath

import msgspec

from arena.documents import MAX_BYTES
from arena.players.submissions.files import Files, Unfit, inside
from arena.players.submissions.recipes import Recipe

MANIFEST = "Cargo.toml"
_MAX_MEMBERS = 20  # of a workspace, that are looked at
_FOUND_BY_CARGO = re.compile(r"src/bin/([^/]+?)(?:/main)?\.rs")


class _Package(msgspec.Struct, rename="kebab"):
    name: str
    default_run: str = ""


class _Binary(msgspec.Struct):
    name: str
    path: str = ""


class _Project(msgspec.Struct):
    package: _Package | None = None
    bin: list[_Binary] = []


def recipe(files: Files) -> Recipe:
    files = {name: file for name, file in files.items() if not name.startswith("target/")}
    project = _read(files)
    if not project.bin and not inside(files, "src"):  # uploaded one by one, without their folder
        loose = [name for name in files if name.endswith(".rs") and "/" not in name]
        files = {f"src/{name}" if name in loose else name: file for name, file in files.items()}
    programs = _programs(files)
    if not project.package:
        members = [name.rpartition("/")[0] for name in files if name.endswith(f"/{MANIFEST}")]
        for member in sorted(name for name in members if "vendor/" not in name)[:_MAX_MEMBERS]:
            programs |= _programs(inside(files, member))
    if not programs:
        raise Unfit(f"{MANIFEST} names no package with a program, such as src/main.rs.")
    bots = [name for name, source in programs.items() if "ready" in source] or list(programs)
    own = project.package.name if project.package else ""
    if len(bots) > 1 and own not in bots:
        raise Unfit(f'{MANIFEST} has several programs. Name the bot in "default-run".')
    command = f"./target/release/{own if own in bots else bots[0]}"
    return Recipe(files, (command,), "cargo build --release --offline")


def _read(files: Files) -> _Project:
    try:
        return msgspec.convert(tomllib.loads(files[MANIFEST].text()[:MAX_BYTES]), _Project)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Unfit(f"{MANIFEST} is not valid TOML for Cargo: {error}.") from None


def _programs(files: Files) -> dict[str, str]:
    """A package's programs, each with the text of its main file."""
    project = _read(files)
    if not project.package:
        return {}
    names = {found[0]: found[1] for found in map(_FOUND_BY_CARGO.fullmatch, files) if found}
    if "src/main.rs" in files:
        names["src/main.rs"] = project.package.name
    for binary in project.bin:
        if binary.path or binary.name not in names.values():
            names[str(PurePosixPath(binary.path or "src/main.rs"))] = binary.name
    if project.package.default_run:
        return {project.package.default_run: ""}
    paths = sorted(names)[:_MAX_MEMBERS]
    return {names[path]: files[path].text()[:MAX_BYTES] if path in files else "" for path in paths}
