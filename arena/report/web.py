"""What every page is made of: the templates, the style and the script.

A page extends `base.html`, and takes its parts from the macros of `parts.html`, each of which
says there what it is given:

    {% extends "base.html" %}
    {% import "parts.html" as parts %}
    {% block main %}<section>{{ parts.ranking(standings.ranking, links) }}</section>{% endblock %}

    templates(my_folder).get_template("mine.html").render(title="Cup", links=MyLinks(), ...)

That page is one file. A site serves `ASSETS` from a folder and gives its address as `assets`, and
then nothing is inline, so that `default-src 'self'` is policy enough. The script listens on the
document, so parts may be replaced in a live page.
"""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Protocol

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena import __version__, text
from arena.report import tables
from arena.report.frames import FAULTS, GameData, fault_words, with_symbols
from arena.report.ranking import ADJUSTED

FOLDER = Path(__file__).with_name("assets")
_WORD_START = re.compile(r"(?<=[ _./-])[^ _./-]")
_KEPT_AFTER = 6  # letters kept from where a name parts from the one most like it


class Links(Protocol):
    """Where a page's parts lead. Where the answer is None, they show plain text."""

    def bot(self, name: str) -> str | None:
        """Its profile."""

    def games(self, bot: str, opponent: str = "", result: str = "") -> str | None:
        """A list of its games. `result` is won, lost, lost-both or forfeited."""

    def game(self, game_id: str) -> str | None:
        """A replay."""


class Asset(NamedTuple):
    media_type: str
    text: str

    @property
    def digest(self) -> str:
        """As a content security policy names it."""
        return "sha256-" + b64encode(sha256(self.text.encode()).digest()).decode()


def read_files(*names: str, folder: Path = FOLDER) -> str:
    return "\n".join((folder / name).read_text("utf-8") for name in names)


# Scripts that are joined share one block, so they see each other's names and leave none behind.
_VIEWER_SCRIPT = (
    'if (!customElements.get("arena-viewer")) {\n'
    + read_files("cards.js", "felt.js", "position.js", "viewer.js")
    + "}\n"
)
_PARTS_SCRIPT = "{\n" + read_files("events.js", "ranking.js", "games.js") + "}\n"
_VIEWER_STYLE = read_files("viewer.css", "felt.css")

ASSETS = {
    "arena.css": Asset("text/css", read_files("page.css", "parts.css") + _VIEWER_STYLE),
    "arena.js": Asset("text/javascript", '"use strict";\n' + _PARTS_SCRIPT + _VIEWER_SCRIPT),
    "icon.svg": Asset("image/svg+xml", read_files("icon.svg")),
}


@cache
def templates(*folders: Path) -> Environment:
    """The templates of these folders, and the shared ones."""
    jinja = Environment(
        loader=FileSystemLoader([*folders, FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    jinja.filters |= {
        "counted": text.count,
        "duration": text.duration,
        "one_line": text.one_line,
        "printable": text.printable,
        "percent": tables.percent,
        "percent_span": tables.percent_span,
        "short_names": short_names,
        "thousands": "{:,}".format,
        "with_symbols": with_symbols,
    }
    jinja.globals |= {
        "ADJUSTED": ADJUSTED,
        "ASSETS": ASSETS,
        "FAULTS": FAULTS,
        "assets": None,
        "fault_words": fault_words,
        "span": tables.span,
        "version": __version__,
    }
    return jinja


def viewer_snippet(games: list[GameData]) -> str:
    """A viewer for another program's page, such as a notebook, which may hold any number.

    It opens the first game, and the second is its mirror, if given. It styles nothing but itself.
    """
    template = templates().get_template("snippet.html")
    return template.render(games=games, style=_VIEWER_STYLE, script=_VIEWER_SCRIPT)


def short_names(names: Iterable[str], width: int = 18) -> dict[str, str]:
    """Each name, cut to the part that tells it from the others. One that has none stays whole."""
    ordered = sorted(set(names))
    cut = {}
    for place, name in enumerate(ordered):
        neighbours = [other for other in ordered[max(place - 1, 0) : place + 2] if other != name]
        shared = max((_shared_length(name, other) for other in neighbours), default=0)
        end = min(len(name), max(width, shared + _KEPT_AFTER))
        start = max(end - width, 0)
        if start and (word := _WORD_START.search(name, start, shared + 1)):
            start = word.start()
        part = "…" * (start > 0) + name[start:end] + "…" * (end < len(name))
        cut[name] = part if len(part) < len(name) else name
    uses = Counter(cut.values())
    return {name: part if uses[part] == 1 else name for name, part in cut.items()}


def _shared_length(one: str, other: str) -> int:
    """The length of the start that two names have in common."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
