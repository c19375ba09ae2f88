"""A diff as a table, or as JSON."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.report.tables import WIDTH, TextTable, percent
from arena.text import count, printable
from arena.tools.diff.differences import Diff
from arena.tools.disagreements import Change, debug_command
from arena.tools.mean_score import MeanScore

CAVEAT = (
    "This is an estimate, and a duel is the proof. Each hand is played on from the true deal, "
    "after either action, by the old bot on both sides. Later hands are valued as between equals, "
    "and a bot's answer is taken to depend on the position alone."
)
_FAR_APART = 0.6  # the agreement below which the bots are hardly versions of each other


def render_diff(found: Diff, folder: Path, form: str) -> str:
    if form == "json":
        return json.dumps(_as_json(found, folder), indent=2)
    return printable("\n".join(_lines(found, folder)))


def _as_json(found: Diff, folder: Path) -> dict[str, Any]:
    total = found.gains.total()
    return {
        "new": found.new.name,
        "old": found.old.name,
        "games": found.gains.games,
        "positions": found.positions.total(),
        "faults": found.faults,
        "coverage": found.coverage,
        "agreement": found.agreement,
        "gain": total.mean,
        "gain_interval": total.interval,
        "note": CAVEAT,
        "differences": [_change_as_json(found, change, folder) for change in found.changes],
    }


def _change_as_json(found: Diff, change: Change, folder: Path) -> dict[str, Any]:
    effect = found.gains.effect(change)
    example = found.example(change)
    return {
        "kind": change.kind,
        "change": change.how,
        "count": found.gains.counts[change],
        "positions": found.positions[change.kind],
        "gain": effect.mean,
        "gain_interval": effect.interval,
        "stands_out": effect.stands_out,
        "example": {
            "game": example.record.id,
            "step": example.decision.step,
            "position": example.position,
            "new": example.action,
            "old": example.other,
            "debug": debug_command(folder, example.record.id, example.decision.step),
        },
    }


def _lines(found: Diff, folder: Path) -> Iterator[str]:
    new = found.new.name
    old = found.old.name
    asked = f"{count(found.positions.total(), 'position')} from {count(found.gains.games, 'game')}"
    if found.faults:
        yield f"Faults left {count(found.faults, 'position')} without a price."
    if not found.changes:
        yield f"{new} and {old} agree in all {asked}."
        return
    agreement = percent(min(found.agreement, 0.999))  # never rounded up to 100%
    yield f"{new} and {old} agree in {agreement}% of {asked}."
    if found.has_too_many_faults:
        yield f"The figures below cover only about {found.coverage:.0%} of the play."
        yield "For an estimate, mend the faults first: `arena check` shows them."
    else:
        yield _verdict(new, old, found.gains.total())
    if found.agreement < _FAR_APART:
        yield "They part too often for a gain to be more than rough: prefer a duel."
    yield ""
    headers = "Where they part, the new bot", "Times", "Of", "Win % gained", ""
    rows = [_row(found, change) for change in found.changes]
    yield TextTable(headers, rows, words=[0, 4]).text()
    yield ""
    clear = [change for change in found.changes if found.gains.effect(change).stands_out]
    for change in clear:
        example = found.example(change)
        yield f"Where it {change.how} ({example.action}, not {example.other}):"
        yield f"  {example.position}"
        yield f"  {debug_command(folder, example.record.id, example.decision.step)}"
    if clear:
        yield ""
    yield textwrap.fill(CAVEAT, WIDTH)


def _verdict(new: str, old: str, gain: MeanScore) -> str:
    if not gain.stands_out:
        return f"Neither is clearly better: {new} gains {gain} points of win rate."
    word = "better" if gain.mean > 0 else "worse"
    return f"{new} seems {word} than {old}: {gain} points of win rate."


def _row(found: Diff, change: Change) -> list[str]:
    gain = found.gains.effect(change)
    verdict = "better" if gain.mean > 0 else "worse"
    return [
        change.how,
        f"{found.gains.counts[change]:,}",
        f"{found.positions[change.kind]:,}",
        str(gain),
        verdict if gain.stands_out else "within noise",
    ]
