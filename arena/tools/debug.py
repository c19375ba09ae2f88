"""Asking a bot again about a stored game: one request for `debug`, or all for a replay's logs."""

import json
from contextlib import AbstractContextManager, closing
from dataclasses import replace

from arena.errors import ConfigError
from arena.game.match.pairing import Player
from arena.game.match.played import FaultKind
from arena.game.match.records import Decision, Record
from arena.players.entry import Entry
from arena.players.hosting.conversation import hello
from arena.players.hosting.host import Host
from arena.players.hosting.process import Fault
from arena.report import story
from arena.report.replay import Teller
from arena.text import printable, quoted_log
from arena.tools.hosts import fault_lines, scratch_host
from arena.tournament.loading import config_from_flags
from arena.tournament.opening import stored_setup
from arena.tournament.results.logs import StepLogs, bot_log, stored_step_logs
from arena.tournament.results.lookup import find_bot
from arena.tournament.results.selection import PairingGames, usual_id
from arena.tournament.results.store import Store

_ASKED_AGAIN = (
    "No output of {} is marked as this game's, so it was asked again, in a new process. "
    "Marks are missing for games in flight, and once the log is full."
)


def find_decision(record: Record, step: int | None) -> Decision:
    """The decision at this step. Without a step, the one at which a bot faulted."""
    asked = list(record.decisions())
    for decision in asked:
        if decision.step == step or (step is None and decision.action is None):
            return decision
    forfeit = record.played.forfeit
    if not asked and forfeit:
        raise ConfigError(
            f"no bot was asked anything in game {record.id}. "
            f"{record.bots[forfeit.seat]} forfeited it: {forfeit.detail}"
        )
    if step is None:
        raise ConfigError(
            f"nobody faulted in game {record.id}. Add --step N, as `arena replay` numbers them."
        )
    nearest = sorted(sorted((d.step for d in asked), key=lambda other: abs(other - step))[:2])
    raise ConfigError(
        f"no bot was asked at step {step}: it was forced, or is not in the game. "
        f"Try {' or '.join(map(str, nearest))}."
    )


def introduction(record: Record, decision: Decision) -> list[str]:
    tell = Teller([decision.player.name])
    forfeit = record.played.forfeit
    then = decision.action or (f"{forfeit.kind}: {printable(forfeit.detail)}" if forfeit else "")
    return [
        tell(f"Game {record.id}, step {decision.step}: {{0}}", bold=True),
        *(f"  {tell(line)}" for line in story.position(decision.hand)),
        f"In the game: {then}",
    ]


def request_lines(store: Store, decision: Decision) -> list[str]:
    greeting = hello(store.entries[decision.player], store.settings.rules, store.settings.limits)
    return [
        json.dumps(line, separators=(",", ":")) for line in (greeting, decision.request | {"id": 1})
    ]


def ask_again(store: Store, decision: Decision, other: str | None) -> tuple[bool, list[str]]:
    """Whether the stored bot, or the other version, now answers legally; and what it says."""
    entry, opened = _host_for(store, store.entries[decision.player], other)
    with opened as host:
        try:
            action = host.conversation(entry, 0).ask(decision.question)
        except Fault as fault:
            host.dismiss(entry, 0, fault)
            if fault.kind is FaultKind.CRASH and not fault.log:
                fault.detail += "; any traceback is above"
            return False, fault_lines(fault)
    printed = b"".join(host.take_logs().values()).decode(errors="replace")
    return True, [action, *quoted_log(printed)]


def _host_for(
    store: Store, entry: Entry, other: str | None
) -> tuple[Entry, AbstractContextManager[Host]]:
    """The bot to ask, which is `other` if that is given, and a host with the store's settings."""
    if other is None:
        return entry, closing(Host(stored_setup(store), attached=True))
    config = config_from_flags([other], {"sandbox": store.settings.sandbox})
    config = replace(config, rules=store.settings.rules, limits=store.settings.limits)
    newer = config.bots[0]
    newer = replace(newer, options=newer.options or entry.options, env=newer.env or entry.env)
    return newer, scratch_host(config, attached=True)


def find_step_logs(store: Store, record: Record, name: str) -> tuple[StepLogs, str]:
    """What a bot printed at each step, and a note if that does not come from the game itself."""
    if name not in record.bots:
        name = find_bot(store, name, [PairingGames(store, record.pairing)])
    if name not in record.bots:
        raise ConfigError(f"{name} did not play in {record.id}: {' and '.join(record.bots)} did.")
    player = record.players[record.bots.index(name)]
    stored = player._replace(name=store.stored_name(name))
    step_logs = stored_step_logs(store.folder, stored, usual_id(record))
    if step_logs:
        return step_logs, ""
    logs = bot_log(store.folder, stored.name, stored.version), bot_log(store.folder, stored.name)
    if any(log.exists() for log in logs):
        step_logs = _logs_from_asking_again(store, record, player)
    if step_logs:
        return step_logs, _ASKED_AGAIN.format(name)
    return {}, f"{name} printed nothing in this game."


def _logs_from_asking_again(store: Store, record: Record, player: Player) -> StepLogs:
    entry = store.entries[player]
    step_logs = StepLogs()
    with closing(Host(stored_setup(store))) as host:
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
                step_logs[step] = "\n".join(["[This time it faulted.]", *fault_lines(fault)])
                break
            text = b"".join(host.take_logs().values()).decode(errors="backslashreplace")
            if text:
                step_logs[step] = text.rstrip("\n")
            if text and now != decision.action:
                step_logs[step] += f"\n[This time it said {now}.]"
    return step_logs
