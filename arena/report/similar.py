"""Bots that play alike, whatever their language and their names.

Both games of a pair have the same cards and seeds, with the seats swapped. So two copies of one
bot play both games in the same way, and the stored games already hold the evidence.
"""

import json
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from arena.match.pairing import Pairing
from arena.match.played import Played, WrittenHand, unpack
from arena.report.tables import WIDTH, TextTable, percent, spreadsheet
from arena.results.store import Store

MAX_PAIRS = 100  # of a pairing. More would hardly change its figure
HINT = (
    "Agreement is the share of hands that the two played identically from both seats. It is a "
    "hint and no proof: two untouched starters agree too, and so may two simple bots. Only bots "
    "that have played each other are compared."
)


class Likeness(NamedTuple):
    bots: tuple[str, str]
    agreement: float
    hands: int  # that were compared


def similar(store: Store, least: float) -> list[Likeness]:
    """The most alike first."""
    found = []
    for pairing in store.pairings(store.field):
        hands = list(_hands_alike(store, pairing))
        if hands and (agreement := sum(hands) / len(hands)) >= least:
            found.append(Likeness(pairing.names, round(agreement, 4), len(hands)))
    return sorted(found, key=lambda likeness: (-likeness.agreement, likeness.bots))


def _hands_alike(store: Store, pairing: Pairing) -> Iterator[bool]:
    """For each hand that began at the same score in both games of its pair."""
    records = store.records(pairing, 0, 2 * MAX_PAIRS)
    games = {record.played.number: record.played for record in records}
    for number in range(0, 2 * MAX_PAIRS, 2):
        if number in games and number + 1 in games:
            first, second = (_finished_hands(games[n]) for n in (number, number + 1))
            for one, other in zip(first, second, strict=False):
                yield one.actions == other.actions
                if one.score != other.score:
                    break


def _finished_hands(game: Played) -> list[WrittenHand]:
    """Two bots that both crash are not alike for that."""
    hands = list(unpack(game.packed))
    return hands[:-1] if game.forfeit else hands


def render_similar(found: list[Likeness], least: float, form: str) -> str:
    if form == "json":
        return json.dumps([likeness._asdict() for likeness in found], indent=2)
    if form == "csv":
        figures = [[*likeness.bots, likeness.agreement, likeness.hands] for likeness in found]
        return spreadsheet([["bot", "other", "agreement", "hands"], *figures])
    rows = [[*like.bots, percent(like.agreement), f"{like.hands:,}"] for like in found]
    table = TextTable(["Bot", "Other", "Agreement %", "Hands"], rows, words=[0, 1])
    shown = table.text() if form == "table" else table.markdown()
    nothing = f"No two bots agree in {least:.0%} of their hands or more."
    return f"{shown if found else nothing}\n\n{textwrap.fill(HINT, WIDTH)}"
