"""Which of a folder's scripts look like a bot.

Judged from their words: a stranger's file is neither run nor parsed in the arena's process.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import PurePosixPath

from arena.players.submissions.files import Files, inside

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import)[ \t].*|\brequire\(.{0,200}")
_SUBCLASS = re.compile(r"(?m)^[ \t]*class[ \t]+\w+[ \t]*\(([^()]{1,200})\)")
_CLASS = re.compile(r"(?m)^class +(\w+)")
_NOT_A_BOT = re.compile(r"\s*[\w.]*(TestCase|Enum|Exception|Error|NamedTuple|TypedDict|object)\s*")
_READS = re.compile(r"(?<!\w\.)\b(sys\.|process\.)?stdin\b(?!\s*=)|(open|read\w{0,8}|FileIO)\(0\b")
_PROMPTS = re.compile(r"\b(raw_|file)?input\b(?!\s*=)")
_LAUNCHES = re.compile(
    r"\b(runpy|importlib|__import__|ctypes|pty|serve)\b"
    r"|\b(subprocess\.\w+|Popen|(check_)?call|check_output|system) *\("
    r"|\b(\w*_)?(exec|spawn)[lv]?p?e? *\("
    r"|\bfrom subprocess import .{0,80}\brun\b"
)
# In what follows a launch: the program does not get the arena's pipes, or is the arena itself.
_TRIES_OUT = re.compile(
    r"""\b(stdin *= *[\w.]*PIPE|input=|capture_output|check_output)|["']arena\W+(check|duel|run)"""
)
_FAKES_INPUT = re.compile(r"""sys\.stdin\W{1,6}(io\.)?StringIO""")
_BLOCK = re.compile(r"(?m)^(?=[^\s#)\]}])")  # where a statement starts at the margin
_DEFINITION = re.compile(r"(?:async +)?(?:def|class) +(\w+)")


def speaks_protocol(text: str) -> bool:
    return "ready" in text and bool(_READS.search(text) or _PROMPTS.search(text))


def defines_bot(text: str) -> bool:
    return _has_subclass(text) and "arena" in _imported(text)


def module_in_package(path: str, files: Files) -> list[str]:
    """A script's dotted name in parts, if it imports its neighbours as only a module can."""
    *folders, name = path.split("/")
    if not (folders and name.endswith(".py")):
        return []
    start = len(folders) - 1
    while start and "/".join([*folders[:start], "__init__.py"]) in files:
        start -= 1
    module = [*folders[start:], name.removesuffix(".py")]
    if not all(map(str.isidentifier, module)):
        return []
    package = "/".join(folders[: start + 1])
    neighbours = {_module(other) for other in inside(files, package)} - {module[0]}
    lines = "\n".join(_IMPORT.findall(files[path].text()))
    is_relative = re.search(r"from +\.", lines)
    imported = re.findall(rf"(?:from|import) +{module[0]}(?:\.| +import +)(\w+)", lines)
    return module if is_relative or neighbours.intersection(imported) else []


class Scripts:
    """Scripts that may import each other, by their names."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._imports: dict[str, set[str]] = {}
        for name, text in texts.items():
            words = _imported(text)
            others = texts.keys() - {name}
            self._imports[name] = {other for other in others if _module(other) in words}

    def helpers(self, name: str) -> set[str]:
        """The scripts that it imports, directly or not."""
        found = set[str]()
        new = self._imports[name]
        while new:
            found |= new
            new = {other for helper in new for other in self._imports[helper]} - found
        return found - {name}

    def outermost(self, names: Iterable[str]) -> list[str]:
        """Those of the names that none of the others imports."""
        names = list(names)
        imported = {helper for name in names for helper in self._imports.get(name, ())}
        return [name for name in names if name not in imported] or names

    def is_bot(self, name: str) -> bool:
        text = self._texts[name]
        helpers = [self._texts[other] for other in self.helpers(name)]
        if defines_bot(text) or speaks_protocol(text):
            return True
        if _has_subclass(text) and any(map(defines_bot, helpers)):
            return True
        return speaks_protocol(self._what_runs(name))

    def bots_extended_by(self, code: str) -> set[str]:
        """The bots that it imports, and with a class from which it makes one of its own."""
        words = _imported(code)
        bases = set(re.findall(r"\w+", " ".join(_SUBCLASS.findall(code))))
        return {
            name
            for name, text in self._texts.items()
            if _module(name) in words and bases & set(_CLASS.findall(text)) and self.is_bot(name)
        }

    def may_play(self, name: str) -> bool:
        """Whether anything that it runs could answer the arena. Nothing in a test does."""
        text = self._texts[name]
        running = self._what_runs(name)
        if _FAKES_INPUT.search(text):
            return defines_bot(text)
        only_imports = not re.sub("#.*", "", _IMPORT.sub("", text)).strip()
        return bool(
            self.is_bot(name)
            or _READS.search(running)
            or (_PROMPTS.search(running) and "json" in running)
            or _passes_on_its_pipes(running)
            or (only_imports and self._imports[name])
        )

    def _what_runs(self, name: str) -> str:
        """Its text, its helpers' statements, and those of their definitions that are called on."""
        running = [self._texts[name]]
        definitions: dict[str, list[str]] = defaultdict(list)
        for helper in self.helpers(name):
            for block in _BLOCK.split(self._texts[helper]):
                defined = _DEFINITION.match(block)
                if defined:
                    definitions[defined[1]].append(block)
                elif not block.startswith(("if __name__", '"""')):
                    running.append(block)
        for block in running:  # it grows as it is read
            words = set(re.findall(r"\w+", re.sub(r"\b(unit|py)test\.main\b", "", block)))
            for word in words:
                running += definitions.pop(word, [])
        return "\n".join(running)


def _passes_on_its_pipes(text: str) -> bool:
    """Whether a script may let another program have its input and its output."""
    starts = [launch.start() for launch in _LAUNCHES.finditer(text)]
    if not starts:
        return "stdin" in text or "subprocess" in text
    return not all(_TRIES_OUT.search(text, *span) for span in pairwise([*starts, len(text)]))


def _imported(text: str) -> set[str]:
    """The words of a script's imports, but not the names that it takes from the arena."""
    lines = [re.sub(r"(?<=from arena)\b.*", "", line) for line in _IMPORT.findall(text)]
    return {word for line in lines for word in re.findall(r"\w+", line)}


def _module(name: str) -> str:
    """The word by which a script is imported: its own, or its package's."""
    return PurePosixPath(name.partition("/")[0]).stem


def _has_subclass(text: str) -> bool:
    return not all(map(_NOT_A_BOT.fullmatch, _SUBCLASS.findall(text)))
