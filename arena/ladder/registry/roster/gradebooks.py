"""The ids that Moodle's and Canvas's importers go by, from what a person's roster said."""

from arena.ladder.registry.roster.headings import participant_number
from arena.ladder.registry.snapshot import Person


def gradebook_id(person: Person, gradebook: str) -> str:
    """The person's id in this gradebook, or empty if the roster did not come from there.

    No other id is tried, since on that platform it might be a classmate's.
    """
    columns = person.columns
    if gradebook == "moodle":
        return next(filter(None, map(participant_number, columns.values())), "")
    if any(heading == "Section" or "SIS" in heading for heading in columns) and "ID" in columns:
        return columns["ID"]
    return columns.get("canvas_user_id", "")
