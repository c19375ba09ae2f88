"""Where a bot throws games away, by the expert's estimate from the bot's own view."""

import json
import shlex
from dataclasses import asdict, dataclass
from random import Random

from arena.errors import ArenaError
from arena.expert.judge import candidates, chances
from arena.match.pairing import Player
from arena.match.records import Decision
from arena.report import story
from arena.report.replay import Teller
from arena.report.tables import TextTable
from arena.results.lookup import find_bot
from arena.results.store import Store
from arena.text import count, printable

_KINDS = {
    "propose": "stand or propose",
    "respond": "refuse or accept",
    "discard": "discard",
    "king": "king",
}
KINDS = (*_KINDS.values(), "lead", "answer")
CAVEAT = "These are estimates by builtin:expert, from what the bot could see, not from hindsight."


@dataclass(frozen=True)
class Judgement:
    game: str
    step: int
    kind: str
    position: str
    action: str
    better: str
    loss: float  # in the chance of winning the game


@dataclass(frozen=True)
class Review:
    bot: str
    games: int
    judgements: list[Judgement]

    def by_kind(self) -> dict[str, dict[str, float]]:
        losses = {kind: [j.loss for j in self.judgements if j.kind == kind] for kind in KINDS}
        return {
            kind: {"decisions": len(lost), "loss_per_game": sum(lost) / self.games}
            for kind, lost in losses.items()
        }

    def costliest(self, most: int) -> list[Judgement]:
        return sorted((j for j in self.judgements if j.loss), key=lambda j: -j.loss)[:most]


def review(store: Store, name: str, most: int) -> Review:
    bot = find_bot(store, name)
    return review_of(store, next(player for player in store.field if player.name == bot), most)


def review_of(store: Store, player: Player, most: int) -> Review:
    bot, theirs = player.name, store.outcomes_of(player)
    played = [(two, number) for two, games in theirs.items() for number, _ in games.winners()]
    sample = Random(0).sample(played, min(most, len(played)))
    records = [r for two, n in sorted(sample) if (r := store.record(two, n)) and r.played.packed]
    judgements = [
        _judge(record.id, decision, decision.action)
        for record in records
        for decision in record.decisions()
        if decision.player.name == bot and decision.action
    ]
    if not judgements:
        raise ArenaError(f"{bot} has made no decision that could be reviewed.")
    return Review(bot, len(records), judgements)


def _judge(game: str, decision: Decision, action: str) -> Judgement:
    view = decision.hand.view()
    actions = list(dict.fromkeys([*candidates(view), action]))
    estimate = dict(zip(actions, chances(view, actions).clip(0, 1).tolist(), strict=True))
    better = max(candidates(view), key=estimate.__getitem__)
    kind = _KINDS.get(view.phase) or ("answer" if view.lead else "lead")
    position = Teller(colour=False)("; ".join(story.position(decision.hand)))
    return Judgement(
        game,
        decision.step,
        kind,
        position,
        action,
        better,
        max(estimate[better] - estimate[action], 0),
    )


def render_review(found: Review, store: Store, form: str, most: int) -> str:
    kinds, worst = found.by_kind(), found.costliest(most)
    debug = [
        f"arena debug {shlex.quote(str(store.folder))} {j.game} --step {j.step}" for j in worst
    ]
    if form == "json":
        costliest = [asdict(j) | {"debug": line} for j, line in zip(worst, debug, strict=True)]
        facts = {"bot": found.bot, "games": found.games, "note": CAVEAT}
        return json.dumps(facts | {"kinds": kinds, "costliest": costliest}, indent=2)
    rows = [
        (kind, f"{k['decisions']:,}", f"{100 * k['loss_per_game']:.2f}%")
        for kind, k in kinds.items()
    ]
    total = sum(kind["loss_per_game"] for kind in kinds.values())
    rows.append(("all", f"{len(found.judgements):,}", f"{100 * total:.2f}%"))
    lines = [f"{found.bot}, in a sample of {count(found.games, 'game')}", ""]
    lines += [TextTable(["Decision", "Count", "Winning chance lost a game"], rows).text(), ""]
    for j, line in zip(worst, debug, strict=True):
        lines += [f"-{100 * j.loss:.1f}%: it chose {j.action}; better is {j.better}"]
        lines += [f"  {j.position}", f"  {line}", ""]
    return printable("\n".join([*lines, CAVEAT]))
