"""What all packages know about files."""

import os
from pathlib import Path

STORE_FILE = "arena.db"  # marks a results folder, which is never part of a bot


def write_whole(path: Path, text: str) -> None:
    """Write a file so that neither a reader nor a full disk ever meets half of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, "utf-8", "replace")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
