"""The bots' logs in a results folder, and what they printed at each step of a game.

Each version has a log, and NAME.log leads to the latest. Its steps are in a file beside it.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO
from unicodedata import normalize

import msgspec

from arena.game.match.pairing import Player
from arena.game.match.played import Series
from arena.players.hosting.spawner import MAX_LOG
from arena.text import file_name, printable

StepLogs = dict[int, str]  # what a bot printed in one game, by step
_SHORT = 32 << 10  # bytes
_CUT = b"\n[The rest was deleted, to keep within the ladder's storage.]\n"


def named_file(folder: Path, name: str, suffix: str) -> Path:
    """The file for a bot or a person. If the disk takes `ada` for a stored `Ada`, it has a hash."""
    plain = folder / f"{file_name(name)}{suffix}"
    hashed = folder / f"{file_name(name)}-{sha256(name.encode()).hexdigest()[:6]}{suffix}"
    return hashed if os.path.lexists(hashed) or _is_taken_in_other_case(plain) else plain


def _is_taken_in_other_case(path: Path) -> bool:
    in_other_case = path.with_name(path.name.swapcase())
    if not (os.path.lexists(path) and os.path.lexists(in_other_case)):
        return False
    listed = {normalize("NFC", other.name) for other in path.parent.iterdir()}
    return normalize("NFC", path.name) not in listed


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


def cut_log(path: Path) -> int:
    """Cut a long log or file of steps short for good, and return the bytes that this frees."""
    freed = max(path.stat().st_size - _SHORT, 0)
    if freed:
        os.truncate(path, _SHORT - len(_CUT))
        with path.open("ab") as file:
            file.write(_CUT)
    return freed


def _room_in(file: BinaryIO) -> int:
    """How many more bytes a log may take. One that was cut takes none."""
    size = file.tell()
    is_cut = size == _SHORT and os.pread(file.fileno(), len(_CUT), size - len(_CUT)) == _CUT
    return 0 if is_cut else MAX_LOG - size


def _append(path: Path, data: bytes) -> None:
    with path.open("a+b") as file:
        room = _room_in(file)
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


def _steps_file(folder: Path, player: Player) -> Path:
    return bot_log(folder, player.name, player.version).with_suffix(".steps")


def keep_step_logs(folder: Path, series: Series) -> None:
    """Append a line for each game, until the file is as large as a log may be."""
    for (number, seat), printed in series.step_logs.items():
        path = _steps_file(folder, series.pairing.seated(number)[seat])
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            if _room_in(file) > 0:
                texts = {
                    step: data.decode(errors="backslashreplace") for step, data in printed.items()
                }
                file.write(b"\n" + msgspec.json.encode([series.pairing.game_id(number), texts]))


def stored_step_logs(folder: Path, player: Player, game_id: str) -> StepLogs | None:
    path = _steps_file(folder, player)
    for line in reversed(path.read_bytes().splitlines() if path.exists() else []):
        if line.startswith(b'["%b"' % game_id.encode()):
            with suppress(msgspec.DecodeError):  # a kill may have cut it short
                return msgspec.json.decode(line, type=tuple[str, StepLogs])[1]
    return None
