"""What tools leave among a bot's files, and what is never part of its copy."""

_NAMES = {".git", ".venv", "__pycache__", ".DS_Store", "__MACOSX"}


def is_clutter(name: str) -> bool:
    return name in _NAMES or (name.startswith(".") and name.endswith("_cache"))
