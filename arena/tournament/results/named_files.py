"""Files that are named after bots or people, on a disk that may ignore the case of letters."""

import os
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

from arena.text import file_name


def named_file(folder: Path, name: str, suffix: str) -> Path:
    """NAME and the suffix. If the disk would take `ada` for an existing `Ada`, it gets a hash."""
    plain = folder / f"{file_name(name)}{suffix}"
    hashed = folder / f"{file_name(name)}-{sha256(name.encode()).hexdigest()[:6]}{suffix}"
    return hashed if os.path.lexists(hashed) or _is_anothers(plain) else plain


def _is_anothers(path: Path) -> bool:
    in_other_case = path.with_name(path.name.swapcase())
    if not (os.path.lexists(path) and os.path.lexists(in_other_case)):
        return False
    listed = {normalize("NFC", other.name) for other in path.parent.iterdir()}
    return normalize("NFC", path.name) not in listed
