"""How a Cargo project is built, and which of its programs is the bot."""

import re
import tomllib
from pathlib import PurePosixPath

import msgspec

from arena.documents import MAX_BYTES
from arena.players.submissions.files import Files, Unfit, inside
from arena.players.submissions.recipes import Recipe

MANIFEST = "Cargo.toml"
_MAX_READ = 20  # members of a workspace, and programs of a package
_IN_SRC_BIN = re.compile(r"src/bin/([^/]+?)(?:/main)?\.rs")  # programs that Cargo finds by itself


class _Package(msgspec.Struct, rename="kebab"):
    name: str
    default_run: str = ""


class _Binary(msgspec.Struct):
    name: str
    path: str = ""


class _Manifest(msgspec.Struct):
    package: _Package | None = None  # a workspace may have none of its own
    bin: list[_Binary] = []


def recipe(files: Files) -> Recipe:
    """The recipe for the project whose Cargo.toml is at the top of these files."""
    files = {name: file for name, file in files.items() if not name.startswith("target/")}
    manifest = _read_manifest(files)
    if not manifest.bin and not inside(files, "src"):  # uploaded one by one, without their folder
        loose = [name for name in files if name.endswith(".rs") and "/" not in name]
        files = {f"src/{name}" if name in loose else name: file for name, file in files.items()}
    if manifest.package:
        bot = _choose(_programs(files), preferred=manifest.package.name)
    else:
        bot = _choose(_programs_of_workspace(files))
    return Recipe(files, (f"./target/release/{bot}",), "cargo build --release --offline")


def _choose(programs: dict[str, str], preferred: str = "") -> str:
    """The program that speaks the protocol. Of several, only the `preferred` one can be chosen."""
    if not programs:
        raise Unfit(f"{MANIFEST} names no package with a program, such as src/main.rs.")
    bots = [name for name, source in programs.items() if "ready" in source] or list(programs)
    if preferred in bots:
        return preferred
    if len(bots) > 1:
        raise Unfit(f'{MANIFEST} has several programs. Name the bot in "default-run".')
    return bots[0]


def _read_manifest(files: Files) -> _Manifest:
    try:
        return msgspec.convert(tomllib.loads(files[MANIFEST].text()[:MAX_BYTES]), _Manifest)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Unfit(f"{MANIFEST} is not valid TOML for Cargo: {error}.") from None


def _programs_of_workspace(files: Files) -> dict[str, str]:
    members = [name.rpartition("/")[0] for name in files if name.endswith(f"/{MANIFEST}")]
    programs: dict[str, str] = {}
    for member in sorted(name for name in members if "vendor/" not in name)[:_MAX_READ]:
        programs |= _programs(inside(files, member))
    return programs


def _programs(files: Files) -> dict[str, str]:
    """A package's programs by their names, each with the text of its main file."""
    manifest = _read_manifest(files)
    if not manifest.package:
        return {}
    if manifest.package.default_run:
        return {manifest.package.default_run: ""}
    name_at = {found[0]: found[1] for found in map(_IN_SRC_BIN.fullmatch, files) if found}
    if "src/main.rs" in files:
        name_at["src/main.rs"] = manifest.package.name
    for binary in manifest.bin:
        if binary.path or binary.name not in name_at.values():
            name_at[str(PurePosixPath(binary.path or "src/main.rs"))] = binary.name
    return {
        name_at[path]: files[path].text()[:MAX_BYTES] if path in files else ""
        for path in sorted(name_at)[:_MAX_READ]
    }
