"""The bots' logs in a results folder: one for each version, and NAME.log leads to the latest."""

from contextlib import suppress
from pathlib import Path

from arena.players.hosting.spawner import MAX_LOG
from arena.text import printable
from arena.tournament.results.named_files import named_file


def bot_log(folder: Path, name: str, version: str | None = None) -> Path:
    """The file of a version's log. Without a version, the link to that which ran last."""
    if version is None:
        return named_file(folder / "logs", name, ".log")
    return named_file(folder / "logs" / "versions", name, f".{version}.log")


def read_bot_log(folder: Path, name: str, version: str | None = None) -> str:
    path = bot_log(folder, name, version)
    return path.read_text("utf-8", "replace") if path.exists() else ""


def append_bot_log(folder: Path, name: str, version: str, data: bytes) -> None:
    """Add to a version's log until it is full, and make it the bot's latest."""
    path = bot_log(folder, name, version)
    path.parent.mkdir(parents=True, exist_ok=True)
    if data:
        _append(path, data)
    _link_latest(folder, name, path)


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        room = MAX_LOG - file.tell()
        if room > 0:
            text = printable(data[:room].decode(errors="backslashreplace")).encode()
            if len(text) >= room:
                text = text[:room] + b"\n[The log is full.]\n"
            file.write(text)


def _link_latest(folder: Path, name: str, path: Path) -> None:
    latest = bot_log(folder, name)
    target = path.relative_to(latest.parent)
    if latest.is_symlink():
        if latest.readlink() == target:
            return
        latest.unlink()
    elif latest.exists():  # from before each version had its own
        latest.replace(bot_log(folder, name, "earlier"))
    if path.exists():
        with suppress(OSError):  # some disks have no links
            latest.symlink_to(target)
