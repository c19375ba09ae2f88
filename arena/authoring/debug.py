"""One request from a stored game, put to a bot again."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.authoring.bench import describe, scratch_host
from arena.config.load import config_from_flags
from arena.engine.hand import Hand
from arena.errors import ConfigError
from arena.hosting.conversation import hello
from arena.hosting.entry import Entry, Limits
from arena.hosting.host import Host
from arena.hosting.process import Fault
from arena.hosting.setup import Setup
from arena.match.deals import opponent_tag
from arena.match.records import Record
from arena.report import story
from arena.report.replay import Teller
from arena.results.store import Store
from arena.text import printable, quoted_log
from arena.workers.referee import ask, request


@dataclass(frozen=True)
class Decision:
    step: int
    bot: str
    hand: Hand
    request: dict[str, Any]
    action: str | None  # None where the bot faulted


def decisions(record: Record) -> Iterator[Decision]:
    """Every request of a game, as the referee sent it."""
    deals = record.deals
    seeds, step = (deals.seeds(0), deals.seeds(1)), 0

    def decision(step: int, hand: Hand, action: str | None) -> Decision:
        tag = opponent_tag(record.seed, record.bots[1 - hand.turn])
        return Decision(
            step, record.bots[hand.turn], hand, request(hand, next(seeds[hand.turn]), tag), action
        )

    for latest, steps in record.hands():
        for step, before, action, latest in steps:  # noqa: B007 (the last one is wanted)
            if len(before.legal) > 1:
                yield decision(step, before, action)
    if record.played.forfeit and record.played.forfeit.request:
        yield decision(step + 1, latest, None)


def find_decision(record: Record, step: int | None) -> Decision:
    asked = list(decisions(record))
    for decision in asked:
        if decision.step == step or (step is None and decision.action is None):
            return decision
    if not asked and (forfeit := record.played.forfeit):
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
    tell, forfeit = Teller([decision.bot]), record.played.forfeit
    then = decision.action or (f"{forfeit.kind}: {printable(forfeit.detail)}" if forfeit else "")
    return [
        tell(f"Game {record.id}, step {decision.step}: {{0}}", bold=True),
        *(f"  {tell(line)}" for line in story.position(decision.hand)),
        f"In the game: {then}",
    ]


def request_lines(store: Store, decision: Decision) -> list[str]:
    greeting = hello(store.bots[decision.bot], store.rules, Limits(**store.settings["limits"]))
    return [
        json.dumps(line, separators=(",", ":")) for line in (greeting, decision.request | {"id": 1})
    ]


def ask_again(store: Store, decision: Decision, other: str | None) -> tuple[bool, list[str]]:
    """Whether the stored bot, or the other version, now answers legally; and what it says."""
    entry, opened = _host_for(store, store.bots[decision.bot], other)
    with opened as host:
        try:
            action = ask(host.player(entry, 0), decision.hand, decision.request)
        except Fault as fault:
            host.dismiss(entry, 0, fault)
            if fault.kind == "crash" and not fault.log:
                fault.detail += "; any traceback is above"
            return False, describe(fault)
    return True, [
        action,
        *quoted_log(host.take_logs().get(entry.name, b"").decode(errors="replace")),
    ]


def _host_for(
    store: Store, entry: Entry, other: str | None
) -> tuple[Entry, AbstractContextManager[Host]]:
    limits, mode = Limits(**store.settings["limits"]), store.settings["sandbox"]
    if other is None:
        folder = Path(store.folder).resolve()
        return entry, closing(
            Host(Setup(store.rules, limits, mode, folder / "bots", (folder,)), attached=True)
        )
    config = replace(
        config_from_flags([other], {"sandbox": mode}), rules=store.rules, limits=limits
    )
    newer = config.bots[0]
    newer = replace(newer, options=newer.options or entry.options, env=newer.env or entry.env)
    return newer, scratch_host(config, attached=True)
