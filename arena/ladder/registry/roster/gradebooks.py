"""The ids that Moodle's and Canvas's importers go by, from what a person's roster said."""

import re
from collections.abc import Mapping

from arena.ladder.registry.roster.columns import _PARTICIPANT


def gradebook_id(columns: Mapping[str, str], gradebook: str) -> str:
    """A row's id in this gradebook, or empty if its roster did not come from there.

    No other id is tried, since on that platform it might be a classmate's.
    """
    if gradebook == "moodle":
        return next(
            (re.sub(r"\D", "", x) for x in columns.values() if re.match(_PARTICIPANT, x)), ""
        )
    if any(heading == "Section" or "SIS" in heading for heading in columns) and "ID" in columns:
        return columns["ID"]
    return columns.get("canvas_user_id", "")
