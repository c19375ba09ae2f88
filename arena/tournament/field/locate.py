"""From a path, a glob or `builtin:NAME` to what was handed in."""

# ruff: noqa: PTH112, PTH113, PTH114

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from os.path import isdir, isfile, islink, lexists  # unlike pathlib's, these never raise
from pathlib import Path
from typing import NamedTuple

from arena.bots import FOLDER as BUILTINS
from arena.errors import suggest
from arena.files import STORE_FILE
from arena.players.submissions import archives, exports
from arena.players.submissions.candidates import as_meant, may_hold_bot
from arena.players.submissions.files import MAX_DEPTH, Spool, Unfit
from arena.players.submissions.intake import HandedIn
from arena.players.submissions.revisions import at_revision
from arena.tournament.config import values

_DOCUMENTS = re.compile(
    r"(?i)readme|licen[cs]e|thumbs\.db|index\.html|__.*|.*(~|\.(md|txt|pyc|ini|ya?ml))"
)


class Located(NamedTuple):
    hand_ins: list[HandedIn]
    globbed: bool = False
    passed_over: tuple[Path, ...] = ()  # files that a glob met, and that are not bots


class _Match(NamedTuple):
    path: Path
    through_link: bool = False  # one that the pattern met, and did not name


def _is_pattern(text: str) -> bool:
    return bool(re.search(r"[*?[]", text))


@dataclass
class Locator:
    """Finds what the paths of one config lead to."""

    base: Path  # where paths start
    without: Collection[Path] = ()  # files that are part of no bot
    # Gives the names of the files that must not be joined with their entrant's others.
    apart: Callable[[], Collection[str]] = set
    spool: Spool = field(default_factory=Spool)

    def locate(self, text: str) -> Located:
        if text.lower().startswith("builtin:"):
            return Located([HandedIn.at(_builtin(text.partition(":")[2].strip().lower()))])
        path = values.path(text, self.base)
        if path.exists():
            return Located([HandedIn.at(path, str(path), self.without)])
        for at in re.finditer("(?<=.)@(?=.)", text):  # a path and a revision may both have one
            bot = values.path(text[: at.start()], self.base)
            revision = text[at.end() :]
            old = None if _is_pattern(text) else at_revision(bot, revision, self.spool)
            if old:
                return Located([old])
        met = exports.by_entrant(list(self._expand(path)), self.apart)
        if not _is_pattern(text):
            if not met:
                raise ValueError(f"{text} does not exist. {_likely_meant(path, self.base)}")
            return Located(met)
        met = [one for one in met if one.entrant or not _is_clutter(one)]
        bots = [one for one in met if _is_meant_as_bot(one)]
        if not bots:
            raise ValueError(f"{text} matches no bot. Patterns start from {self.base.resolve()}.")
        others = {one.source for one in met} - {one.source for one in bots}
        return Located(bots, True, tuple(sorted(others)))

    def _expand(self, pattern: Path) -> Iterator[HandedIn]:
        """What a pattern matches. Unlike `glob`, this enters archives and tells of links."""
        start = self.base if pattern.is_relative_to(self.base) else Path(pattern.anchor)
        parts = pattern.relative_to(start).parts
        found = [_Match(start)]
        for depth, part in enumerate(parts, 1):
            is_named = not any(map(_is_pattern, parts[:depth]))
            found = [deeper for match in found for deeper in _step(match, part, is_named)]
            if archives.is_archive(part) and parts[depth:]:
                for path, through_link in filter(lambda match: isfile(match.path), found):
                    inside = exports.in_archive(path, parts[depth:], self.spool)
                    yield from (replace(one, through_link=through_link) for one in inside)
        for path, through_link in found:
            yield replace(HandedIn.at(path, without=self.without), through_link=through_link)

    def file_in(self, command: list[str]) -> str:
        """The one word of a command that names a file. An interpreter's path does not count."""
        words = [word for word in command if isfile(values.path(word, self.base))]
        if len(words) > 1 and words[0] == command[0] and words[0].startswith("/"):
            del words[0]
        if len(words) != 1:
            found = f"several files ({', '.join(words)})" if words else "no file that exists"
            raise ValueError(f'the command names {found}. Add "path:" with the file or folder.')
        return words[0]

    def in_copy(self, command: list[str], handed: HandedIn) -> list[str]:
        """The command, with the path of a bot's one file changed to the name of its copy."""
        if handed.is_folder:
            return command
        same = [word for word in command if values.path(word, self.base) == handed.source]
        return [handed.source.name if word in same else word for word in command]


def _builtin(name: str) -> Path:
    known = sorted(file.stem for file in BUILTINS.glob("*.py"))
    if name not in known:
        raise ValueError(f'there is no built-in bot "{name}". {suggest(name, known)}')
    return BUILTINS / f"{name}.py"


def _step(match: _Match, part: str, is_named: bool) -> list[_Match]:
    """What one more part of a pattern leads to. `is_named` if it has had no wildcard so far."""
    if part == "**":
        return _below(match)
    if not _is_pattern(part):
        names = [part] if lexists(match.path / part) else []
    else:
        try:
            names = sorted(name for name in os.listdir(match.path) if exports.matches(name, part))  # noqa: PTH208
        except OSError:
            names = []
    paths = [match.path / name for name in names]
    return [_Match(path, match.through_link or (not is_named and islink(path))) for path in paths]


def _below(start: _Match) -> list[_Match]:
    """A folder, and all that is in it. Links may form a loop, so each is followed once."""
    found = [start]
    level = [start]
    followed = set[Path]()
    for _ in range(MAX_DEPTH):
        level = [deeper for match in level for deeper in _step(match, "*", is_named=False)]
        found += level
        for match in [match for match in level if islink(match.path) and isdir(match.path)]:
            target = match.path.resolve()
            leads_upward = match.path.parent.resolve().is_relative_to(target)
            if target in followed or leads_upward:
                level.remove(match)
            followed.add(target)
    return found


def _is_clutter(handed: HandedIn) -> bool:
    path = handed.source
    if not handed.is_folder:
        return bool(_DOCUMENTS.fullmatch(as_meant(path.name)))
    holds_results = path.name == "results" and any(path.glob(f"*/{STORE_FILE}"))
    return holds_results or path.name.startswith("__")


def _is_meant_as_bot(handed: HandedIn) -> bool:
    if handed.is_folder:
        return True
    if handed.home == handed.source and not isfile(handed.source):
        return False
    try:
        files = handed.files(handed.label)
        return any(may_hold_bot(name, file) for name, file in files.items())
    except (Unfit, OSError):  # it is left out, with the reason
        return True


def _likely_meant(path: Path, base: Path) -> str:
    if isfile(path.parent) and archives.is_archive(path.parent.name):
        return f'"{path.parent.name}/*" enters all that the archive holds.'
    neighbours = [other.name for other in path.parent.iterdir()] if isdir(path.parent) else []
    if (BUILTINS / f"{path.name.lower()}.py").exists() and f"{path.name}.py" not in neighbours:
        return f'Did you mean "builtin:{path.name.lower()}"?'
    close = get_close_matches(path.name, neighbours, n=1)
    if close:
        return f'Did you mean "{close[0]}"?'
    return f"Paths start from {base.resolve()}."
