"""Results that a notebook shows as tables, and games that it shows in the viewer."""

from html import escape
from typing import Any

import msgspec
from tabulate import tabulate

from arena.game.match.records import Record
from arena.report.frames import game_data
from arena.report.ranking import ranking_table, verdict
from arena.report.tables import TextTable
from arena.report.web import viewer_snippet
from arena.tournament.results import standings


def html_table(table: TextTable, caption: str = "") -> str:
    cells = tabulate(table.rows, table.headers, "html", disable_numparse=True)
    words = f"<p>{escape(caption)}</p>" if caption else ""
    # Without these classes, a name with a $ would be set as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{cells}{words}</div>'


class Standings(standings.Standings):
    """Standings that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return html_table(ranking_table(self, elo=False), verdict(self))


class GameRecord(dict[str, Any]):
    """A line of `arena export`, parsed."""

    def __init__(self, record: Record, mirror: Record) -> None:
        super().__init__(msgspec.json.decode(msgspec.json.encode(record.as_json())))
        self._pair = record, mirror

    def _repr_html_(self) -> str:
        return viewer_snippet([game_data(*self._pair), game_data(*self._pair[::-1])])
