"""First files for a new user. Nothing is ever overwritten."""

from collections.abc import Mapping
from pathlib import Path

from arena.errors import ArenaError

_STARTERS = Path(__file__).with_name("starters")


def new_tournament(folder: Path) -> list[Path]:
    config = _STARTERS / "config.yaml"
    bot = _STARTERS / "python" / "bot.py"
    return _write({folder / "config.yaml": config, folder / "my_bot.py": bot})


def new_bot(path: Path, language: str) -> list[Path]:
    """A folder, or one file if `path` is that of a Python script."""
    if path.suffix == ".py" and language == "python":
        return _write({path: _STARTERS / "python" / "bot.py"})
    if path.is_file() or any(path.glob("*")):
        raise ArenaError(f"{path} already exists, and is left as it is. Choose another name.")
    return _write({path / file.name: file for file in starter(language)})


def languages() -> list[str]:
    return sorted(folder.name for folder in _STARTERS.iterdir() if starter(folder.name))


def starter(language: str) -> list[Path]:
    return sorted((_STARTERS / language).glob("[Bb]ot.*"))


def _write(files: Mapping[Path, Path]) -> list[Path]:
    for path in files:
        if path.exists() or path.is_symlink():
            raise ArenaError(f"{path} already exists, and is left as it is. Nothing was written.")
    for path, starter in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(starter.read_bytes())
    return list(files)
