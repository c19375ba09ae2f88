"""A Jupyter notebook as a script: its code cells, without magics and without what it can spare."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import msgspec

from arena.submissions import pruning, scripts
from arena.submissions.files import File, Files, Unfit
from arena.submissions.recipes import Recipe

MAX_BYTES = 50 << 20  # with its outputs
MAX_CODE = 4 << 20
_SCRIPT = "notebook.py"
_AUTOSAVES = ".ipynb_checkpoints/"
_MAX_WRITTEN = 100
_SKIP_TAG = re.compile(r"(?i)(skip|ignore|remove.cell|train|test|raises).*")
_WRAPS_PYTHON = "time", "capture", "prun"  # cell magics whose body runs once, as it is
_WRITEFILE = re.compile(
    r"(?:write)?file +(-a +)?(?:\./)?((?:\w[\w.-]{0,100}/){0,5}\w[\w.-]{0,100}) *"
)
_CELL_MAGIC = re.compile(r"(?:\s*+#.*+)*+\s*+%%")
_CONTINUED_MAGIC = re.compile(r"(?m)^[ \t]*[!%](?:.*\\\n)+")
_BARE_PIP = re.compile(r"(?m)^(?=pip3? install )")
_RUN = re.compile(r"(?m)^%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$")
_INSTALL = re.compile(r"(?m)^[ \t]*[!%](?:\S{1,40} -m )?pip3? install +((?:[^#&|;>\n]|>=)*+)")
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*(\[[\w,-]+\])?([=<>~!]=[\w.*]+)?")


class _Metadata(msgspec.Struct):
    tags: list[str] = []


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


@dataclass
class _Contents:
    code: dict[int, str] = field(default_factory=dict)  # by the cell's number
    written: dict[str, str] = field(default_factory=dict)  # by %%writefile
    packages: list[str] = field(default_factory=list)


def has_bot(name: str, file: File) -> bool:
    contents = _read(name, file)
    return any(map(_is_bot, ["\n".join(contents.code.values()), *contents.written.values()]))


def code(name: str, file: File) -> str:
    return "\n".join(_read(name, file).code.values())


def recipe(files: Files, name: str, label: str) -> Recipe:
    """The script takes the notebook's place, so that new outputs are not a new version."""
    contents = _read(name, files[name])
    files = {other: file for other, file in files.items() if other != name}
    files = {other: file for other, file in files.items() if _AUTOSAVES not in other}
    written = {}
    for other, text in contents.written.items():
        if _has_room(files, other):
            written[other] = text
            files[other] = File.of(text)
    if contents.packages and "requirements.txt" not in files:
        files["requirements.txt"] = File.of("\n".join([*contents.packages, ""]))

    if bots := [other for other, text in written.items() if _is_bot(text)]:
        return Recipe(files, ("bot.py" if "bot.py" in bots else bots[-1],))
    script, notes = pruning.script(contents.code, files.keys(), name)
    script_name = _SCRIPT
    while script_name in files or not _has_room(files, script_name):
        script_name = f"{PurePosixPath(script_name).stem}_.py"
    files[script_name] = File.of(script)
    return Recipe(files, (script_name,), notes=tuple(f"{label}: {note}" for note in notes))


def _has_room(files: Files, name: str) -> bool:
    """Nothing can be both a file and a folder."""
    return not any(name.startswith(f"{o}/") or o.startswith(f"{name}/") for o in files)


def _is_bot(text: str) -> bool:
    return scripts.defines_bot(text) or scripts.speaks_protocol(text)


def _read(name: str, file: File) -> _Contents:
    if file.size > MAX_BYTES:
        raise Unfit(f"{name} is over the limit of 50 MB for a notebook. Clear its outputs.")
    try:
        data = file.start(MAX_BYTES).removeprefix(codecs.BOM_UTF8)
        cells = msgspec.json.decode(data, type=_Notebook).cells
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Unfit(f"{name} is damaged, or is not a Jupyter notebook: {error}.") from None
    contents = _Contents()
    size = 0
    for number, cell in enumerate(cells, 1):
        if cell.cell_type == "code" and not any(map(_SKIP_TAG.fullmatch, cell.metadata.tags)):
            source = re.sub(r"\r\n?", "\n", "".join(cell.source))
            size += len(source)
            if size > MAX_CODE:
                raise Unfit(f"{name} is over the limit of 4 MB of code for a notebook.")
            _add(contents, number, source)
    return contents


def _add(contents: _Contents, number: int, source: str) -> None:
    plain = _CONTINUED_MAGIC.sub(lambda magic: magic[0].replace("\\\n", " "), source)
    plain = _RUN.sub(r"from \1 import *", _BARE_PIP.sub("%", plain))
    for line in _INSTALL.findall(plain):
        words = [word.strip("'\"") for word in line.split()]
        if "-r" not in words:
            contents.packages += filter(_REQUIREMENT.fullmatch, words)
    if not (start := _CELL_MAGIC.match(source)):
        contents.code[number] = plain
        return
    magic, _, body = source[start.end() :].partition("\n")
    if (target := _WRITEFILE.fullmatch(magic)) and len(contents.written) < _MAX_WRITTEN:
        append, name = target.groups()
        before = contents.written.get(name, "") if append else ""
        contents.written[name] = f"{before}{body}\n"
    elif magic.partition(" ")[0] in _WRAPS_PYTHON:
        contents.code[number] = body
