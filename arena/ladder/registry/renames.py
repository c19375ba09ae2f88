"""The current names of renamed entrants, for commands that read a ladder's games."""

import sqlite3
from contextlib import closing
from pathlib import Path

from arena.ladder.registry.database import RegistryDamaged
from arena.tournament.results.database import LADDER_FILE, is_damage


def changed_names(folder: Path) -> dict[str, str]:
    """Each entrant's current name by its key, where they differ. The file is not upgraded."""
    uri = f"{(folder / LADDER_FILE).resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=60)) as db:
            rows = db.execute("SELECT id, key, name, removed FROM entrants").fetchall()
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            raise RegistryDamaged(folder, error) from None
        raise
    names = {key: name for _, key, name, removed in rows if not removed}
    taken = set(names.values())
    for id, key, name, removed in rows:
        if removed:  # its name may have gone to another
            names[key] = f"{name} (removed entrant {id})" if name in taken else name
            taken.add(names[key])
    return {key: name for key, name in names.items() if key != name}
