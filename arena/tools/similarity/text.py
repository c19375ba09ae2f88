"""Bots that play alike, as `arena similar` prints them."""

import json
import textwrap
from collections.abc import Sequence

from arena.report.tables import WIDTH, TextTable, percent, spreadsheet
from arena.tools.similarity.matches import HINT, Likeness


def render_similar(found: Sequence[Likeness], least: float, form: str) -> str:
    """JSON and CSV call the positions "hands", which is their released name."""
    if form == "json":
        keys = "bots", "agreement", "hands", "kind"
        return json.dumps([dict(zip(keys, likeness, strict=True)) for likeness in found], indent=2)
    if form == "csv":
        figures = [[*likeness.bots, likeness.agreement, likeness.positions] for likeness in found]
        return spreadsheet([["bot", "other", "agreement", "hands"], *figures])
    rows = [[*like.bots, percent(like.agreement), f"{like.positions:,}"] for like in found]
    table = TextTable(["Bot", "Plays like", "Agreement %", "Positions"], rows, words=[0, 1])
    if not found:
        shown = f"No two bots agree in {least:.0%} of the positions or more."
    else:
        shown = table.text() if form == "table" else table.markdown()
    return f"{shown}\n\n{textwrap.fill(HINT, WIDTH)}"
