"""The HTML report: one file, with no outside requests."""

import json
from base64 import b64encode
from dataclasses import asdict
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arena import __version__, text
from arena.match.records import Record
from arena.report import tables
from arena.report.chart import rating_chart
from arena.report.frames import chosen_games, pair_frames
from arena.report.profile import profiles
from arena.report.ranking import main_fault, verdict
from arena.results.standings import Standings
from arena.results.store import Results, Store

MAX_DETAILED = 100  # bots in the heat map, the chart, the profiles and the faults
_ASSETS = Path(__file__).with_name("assets")


def report_page(
    store: Store, standings: Standings, results: Results, seed: bool = False, logs: bool = False
) -> str:
    """The seed gives away every deck, and a log may hold anything, so both stay out by default."""
    faults = [
        list(group) for _, group in groupby(store.faults(store.field), key=lambda found: found.bot)
    ]
    ends = [end for row in standings.ranking for end in row.win_rate_interval]
    return _render(
        "report.html",
        title=standings.name,
        standings=standings,
        verdict=verdict(standings),
        axis=(min([*ends, 0.45]) // 0.1 / 10, min(1, max([*ends, 0.55]) // 0.1 / 10 + 0.1)),
        profiles=dict(list(profiles(store, standings, results).items())[:MAX_DETAILED]),
        chart=rating_chart(store, standings, results, MAX_DETAILED),
        faults=[(kinds, main_fault(kinds)) for kinds in faults[:MAX_DETAILED]],
        options={
            player.name: json.dumps(store.entries[player].options, ensure_ascii=False)
            for player in store.field
            if store.entries[player].options
        },
        settings=asdict(store.settings),
        games=chosen_games(store, standings, results),
        first=None,
        show_seed=seed,
        show_logs=logs,
    )


def replay_page(store: Store, record: Record) -> str:
    games = pair_frames(store, record.pairing, record.played.number // 2)
    return _render("replay.html", title=" against ".join(record.bots), games=games, first=record.id)


def _render(template: str, **values: Any) -> str:
    jinja = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    helpers = (
        tables.percent,
        tables.percent_span,
        text.count,
        text.duration,
        text.one_line,
        text.printable,
    )
    jinja.filters |= {helper.__name__.replace("count", "counted"): helper for helper in helpers}
    style, script = (
        "".join((_ASSETS / name).read_text("utf-8") for name in names)
        for names in (["page.css", "viewer.css"], ["tables.js", "viewer.js"])
    )
    return jinja.get_template(template).render(
        style=Markup(style),
        script=Markup(script),
        script_hash=Markup(b64encode(sha256(script.encode()).digest()).decode()),
        span=tables.span,
        version=__version__,
        **values,
    )
