"""For `replay --log`: what one bot printed during one game."""

from contextlib import closing

from arena.errors import ConfigError
from arena.game.match.pairing import Player
from arena.game.match.records import Record
from arena.players.hosting.process import Fault
from arena.tools.bench import describe, stored_host
from arena.tournament.results.logs import bot_log
from arena.tournament.results.lookup import find_bot
from arena.tournament.results.step_logs import StepLogs, stored_step_logs
from arena.tournament.results.store import Store

_ASKED_AGAIN = (
    "No output of {} is marked as this game's, so it was asked again, in a new process. "
    "Marks are missing for games in flight, and once the log is full."
)


def find_step_logs(store: Store, record: Record, name: str) -> tuple[StepLogs, str]:
    """With a note on where they come from, if they are not simply those of the game."""
    name = name if name in record.bots else find_bot(store, name)
    if name not in record.bots:
        raise ConfigError(f"{name} did not play in {record.id}: {' and '.join(record.bots)} did.")
    player = record.players[record.bots.index(name)]
    stored = player._replace(name=store.stored_name(name))
    step_logs = stored_step_logs(store.folder, stored, record.id)
    if step_logs:
        return step_logs, ""
    logs = bot_log(store.folder, stored.name, stored.version), bot_log(store.folder, stored.name)
    if any(log.exists() for log in logs):
        step_logs = _ask_again(store, record, player)
    if step_logs:
        return step_logs, _ASKED_AGAIN.format(name)
    return {}, f"{name} printed nothing in this game."


def _ask_again(store: Store, record: Record, player: Player) -> StepLogs:
    entry = store.entries[player]
    step_logs = StepLogs()
    with closing(stored_host(store)) as host:
        for decision in record.decisions():
            step = decision.step
            # A fault's own log is stored with it.
            if decision.player != player or decision.action is None:
                continue
            try:
                bot = host.conversation(entry, 0)
                host.take_logs()  # of its start
                now = bot.ask(decision.question)
            except Fault as fault:
                host.dismiss(entry, 0, fault)
                return step_logs | {step: "\n".join(["[This time it faulted.]", *describe(fault)])}
            text = b"".join(host.take_logs().values()).decode(errors="backslashreplace")
            if text:
                step_logs[step] = text.rstrip("\n")
            if text and now != decision.action:
                step_logs[step] += f"\n[This time it said {now}.]"
    return step_logs
