"""What a bot printed at each of its steps. It is kept in a file beside the bot's log."""

from contextlib import suppress
from pathlib import Path

import msgspec

from arena.game.match.pairing import Player
from arena.game.match.played import Series
from arena.players.hosting.spawner import MAX_LOG
from arena.tournament.results.logs import bot_log

StepLogs = dict[int, str]  # by step


def _file(folder: Path, player: Player) -> Path:
    return bot_log(folder, player.name, player.version).with_suffix(".steps")


def keep_step_logs(folder: Path, series: Series) -> None:
    """Append a line for each game, until the file is as large as a log may be."""
    for (number, seat), printed in series.step_logs.items():
        path = _file(folder, series.pairing.seated(number)[seat])
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            if file.tell() < MAX_LOG:
                texts = {
                    step: data.decode(errors="backslashreplace") for step, data in printed.items()
                }
                file.write(b"\n" + msgspec.json.encode([series.pairing.game_id(number), texts]))


def stored_step_logs(folder: Path, player: Player, game_id: str) -> StepLogs | None:
    path = _file(folder, player)
    for line in reversed(path.read_bytes().splitlines() if path.exists() else []):
        if line.startswith(b'["%b"' % game_id.encode()):
            with suppress(msgspec.DecodeError):  # a kill may have cut it short
                return msgspec.json.decode(line, type=tuple[str, StepLogs])[1]
    return None
