"""The answers that a results folder keeps: a small file for each version and each reference.

They are outside the store, since any command may add to them and all can be had again by asking.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

import msgspec

from arena import __version__
from arena.players.entry import Entry
from arena.report.publish import write_whole
from arena.tools.similarity.positions import FORMAT
from arena.tournament.results.store import Store

FOLDER = "answers"
Actions = Sequence[str | None]  # by position; None where the bot gave no legal answer


class KeptAnswers:
    """Answers by bot, which is an entry or the name of a reference."""

    def __init__(self, store: Store) -> None:
        self.rules = store.settings.rules
        self.seed = store.settings.seed
        asked = sha256(repr((FORMAT, self.rules, self.seed)).encode()).hexdigest()[:12]
        self._folder = store.folder / FOLDER / asked
        self._known: dict[str, Actions] = {}  # by the file's name

    def of(self, bot: Entry | str) -> Actions:
        """Empty if it has not been asked."""
        name = _file_name(bot)
        if name not in self._known:
            with suppress(FileNotFoundError, msgspec.DecodeError):
                data = (self._folder / name).read_bytes()
                self._known[name] = msgspec.json.decode(data, type=list[str | None])
        return self._known.get(name, ())

    def keep(self, bot: Entry | str, actions: Actions) -> None:
        """In a folder that cannot be written they are kept by this object alone."""
        name = _file_name(bot)
        self._known[name] = actions
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._folder / name, json.dumps(actions))


def _file_name(bot: Entry | str) -> str:
    if isinstance(bot, Entry):
        return f"{bot.version}.json"
    return f"{bot.replace(':', '-')}-{__version__}.json"
