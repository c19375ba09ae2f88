"""The bots' logs in a results folder."""

from pathlib import Path

from arena.hosting.spawner import MAX_LOG
from arena.text import file_name, printable


def bot_log(folder: Path, name: str) -> Path:
    return folder / "logs" / f"{file_name(name)}.log"


def append_bot_log(folder: Path, name: str, data: bytes) -> None:
    path = bot_log(folder, name)
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        if (room := MAX_LOG - file.tell()) > 0:
            text = printable(data[:room].decode(errors="backslashreplace")).encode()
            file.write(text[:room] + b"\n[The log is full.]\n" * (len(text) >= room))
