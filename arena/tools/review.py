"""`arena review`: what a bot's decisions cost it, against the expert's, by rollouts."""

import json
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

from arena import search
from arena.errors import ArenaError
from arena.game.engine.view import View
from arena.game.expert.judge import chances, choose_many
from arena.game.match.pairing import Player
from arena.game.match.records import KINDS, Record, kind_of
from arena.report.tables import WIDTH, TextTable
from arena.text import count, printable
from arena.tools.disagreements import Change, Disagreement, Totals, debug_command
from arena.tools.mean_score import MeanScore
from arena.tools.pricing import EXPERT, StandIn, gains, stand_in_for
from arena.tournament.results.lookup import find_bot
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher

CAVEAT = (
    "These are estimates. Each hand is played on from the true deal, after the bot's action and "
    "after the expert's: by the expert for the bot, and for its opponent by the built-in rules "
    "that are most like theirs. Later hands are valued as between equals."
)
# For each thing that the bot does, the words for what the expert does in its place.
_BETTER = {
    "stands": "proposing",
    "proposes": "standing",
    "refuses": "accepting",
    "accepts": "refusing",
    "declares": "concealing",
    "conceals": "declaring",
    "more cards": "throwing fewer",
    "fewer cards": "throwing more",
    "a trump": "a plain card",
    "a plain card": "a trump",
    "a higher card": "a lower one",
    "a lower card": "a higher one",
}
_GAMES_AT_ONCE = 100
_DEALS = 150  # over which a single decision is judged
_SUSPECTS_PER_MISTAKE = 2  # decisions that are judged, for each mistake that is to be listed


@dataclass(frozen=True)
class Mistake:
    """A decision that is a mistake by what the bot could see, and not only in hindsight."""

    game: str
    step: int
    kind: str
    position: str
    action: str
    better: str
    loss: float  # in the chance of winning the game
    loss_interval: tuple[float, float]


@dataclass(frozen=True)
class Review:
    """What one bot's decisions cost it in a sample of its games."""

    bot: str
    decisions: Counter[str]  # by kind
    costs: Totals  # by `Change` from the expert's action to the bot's
    opponent: StandIn
    mistakes: list[Mistake]  # the costliest first
    forfeits: int  # by the bot, among the reviewed games

    @property
    def games(self) -> int:
        return self.costs.games

    @property
    def cost(self) -> MeanScore:
        """How much more often the expert would have won in the bot's place."""
        return self.costs.total()

    def changes(self, kind: str) -> list[Change]:
        """The ways in which it differs from the expert in one kind of decision."""
        return [change for change in self.costs.counts if change.kind == kind]

    def differences(self, kind: str) -> int:
        return sum(self.costs.counts[change] for change in self.changes(kind))

    def cost_of(self, kind: str) -> MeanScore:
        return self.costs.effect(*self.changes(kind))

    def errors(self, kind: str) -> list[tuple[str, MeanScore]]:
        """The directions in which a kind of decision clearly errs, in words, with their costs."""
        costs = {change: self.costs.effect(change) for change in self.changes(kind)}
        return [(_in_words(way), cost) for way, cost in costs.items() if cost.mean > cost.margin]

    def by_kind(self) -> dict[str, dict[str, Any]]:
        """Each kind's figures, as JSON. A loss below 0 means that the bot beat the expert there."""
        effects = {kind: self.cost_of(kind) for kind in KINDS}
        return {
            kind: {
                "decisions": self.decisions[kind],
                "differences": self.differences(kind),
                "loss_per_game": effect.mean,
                "loss_interval": effect.interval,
                "stands_out": effect.stands_out,
                "errors": [
                    {"error": words, "loss_per_game": cost.mean, "loss_interval": cost.interval}
                    for words, cost in self.errors(kind)
                ],
            }
            for kind, effect in effects.items()
        }


def _in_words(change: Change) -> str:
    if change.how == "throws other cards":
        return "You throw the right number of cards, but the wrong ones"
    if change.how.endswith("another suit"):
        return f"You {change.kind} with the right rank, but in the wrong suit"
    verb, space, rest = change.how.partition(" ")
    better = _BETTER[rest.removeprefix("with ") or verb]
    return f"You {verb.removesuffix('s')}{space}{rest} where {better} is better"


def review(store: Store, name: str, games: int, worst: int, watcher: Watcher) -> Review:
    bot = find_bot(store, name)
    player = next(player for player in store.field if player.name == bot)
    return review_of(store, player, games, worst, watcher)


def review_of(
    store: Store, player: Player, games: int, worst: int = 5, watcher: Watcher | None = None
) -> Review:
    """Review a sample of a player's stored games, and list up to `worst` mistakes."""
    return review_records(_sample(store, player, games), player, worst, watcher or Watcher())


def review_records(
    records: Sequence[Record], player: Player, worst: int, watcher: Watcher
) -> Review:
    early = chain.from_iterable(record.decisions() for record in records[:_GAMES_AT_ONCE])
    opponent = stand_in_for([decision for decision in early if decision.player != player])
    decisions = Counter[str]()
    costs = Totals()
    suspects: list[tuple[float, Disagreement]] = []
    for start in range(0, len(records), _GAMES_AT_ONCE):
        watcher.progress(start, len(records))
        some = records[start : start + _GAMES_AT_ONCE]
        for record in some:
            costs.add_game(record)
        disagreements = _disagreements(some, player, decisions)
        priced = zip(disagreements, gains(disagreements, EXPERT, opponent), strict=True)
        for disagreement, gain in priced:
            costs.add(disagreement.record, disagreement.change, -gain)
        if worst:
            suspects += [(_loss_by_expert(each), each) for each in disagreements]
            suspects.sort(key=lambda suspect: -suspect[0])
            del suspects[_SUSPECTS_PER_MISTAKE * worst :]
    if not decisions:
        raise ArenaError(f"{player.name} has made no decision that could be reviewed.")
    watcher.progress(len(records), len(records))
    confirmed = filter(None, (_judge(disagreement) for _, disagreement in suspects))
    mistakes = sorted(islice(confirmed, worst), key=lambda mistake: -mistake.loss)
    forfeits = sum(_is_forfeited_by(player, record) for record in records)
    return Review(player.name, decisions, costs, opponent, mistakes, forfeits)


def _sample(store: Store, player: Player, size: int) -> list[Record]:
    """Up to `size` of its games, as whole pairs in a random order, without any never dealt."""
    by_pair = defaultdict(list)
    for pairing, outcomes in sorted(store.outcomes_of(player).items()):
        for number, _ in outcomes.winners():
            by_pair[pairing, number // 2].append((pairing, number))
    pairs = list(by_pair.values())
    Random(0).shuffle(pairs)
    records = (store.record(*game) for game in islice(chain.from_iterable(pairs), size))
    return [record for record in records if record and record.played.packed]


def _disagreements(
    records: Sequence[Record], player: Player, decisions: Counter[str]
) -> list[Disagreement]:
    """Where the expert would have acted otherwise. It adds all the player's to `decisions`."""
    made = [
        (record, decision, decision.action)
        for record in records
        for decision in record.decisions()
        if decision.player == player and decision.action
    ]
    decisions.update(kind_of(decision.hand) for _, decision, _ in made)
    experts = choose_many([View(decision.request, record.rules) for record, decision, _ in made])
    compared = (Disagreement(*one, other) for one, other in zip(made, experts, strict=True))
    return [each for each in compared if each.action != each.other]


def _loss_by_expert(disagreement: Disagreement) -> float:
    """The loss by the expert's networks, which only picks the decisions to judge by rollouts."""
    view = View(disagreement.decision.request, disagreement.record.rules)
    own, experts = chances(view, [disagreement.action, disagreement.other])
    return float(experts - own)


def _judge(disagreement: Disagreement) -> Mistake | None:
    """Judge by rollouts over deals that fit the bot's view. None unless the loss stands out."""
    record, decision, action, better = disagreement
    view = View(decision.request, record.rules)
    worth = search.rollouts(view, _DEALS, weighted=True, policy="expert", actions=[action, better])
    difference = worth[better] - worth[action]
    loss = MeanScore(difference.mean, difference.margin)
    if loss.mean <= loss.margin:
        return None
    kind = kind_of(decision.hand)
    return Mistake(
        record.id,
        decision.step,
        kind,
        disagreement.position,
        action,
        better,
        loss.mean,
        loss.interval,
    )


def _is_forfeited_by(player: Player, record: Record) -> bool:
    forfeit = record.played.forfeit
    return forfeit is not None and record.players[forfeit.seat] == player


def render_review(found: Review, folder: Path, form: str) -> str:
    if form == "json":
        return json.dumps(_as_json(found, folder), indent=2)
    return printable("\n".join(_lines(found, folder)))


def _as_json(found: Review, folder: Path) -> dict[str, Any]:
    return {
        "bot": found.bot,
        "games": found.games,
        "note": CAVEAT,
        "cost": found.cost.mean,
        "cost_interval": found.cost.interval,
        "forfeits": found.forfeits,
        "stand_in": asdict(found.opponent),
        "kinds": found.by_kind(),
        "costliest": [
            asdict(mistake) | {"debug": debug_command(folder, mistake.game, mistake.step)}
            for mistake in found.mistakes
        ],
    }


def _lines(found: Review, folder: Path) -> Iterator[str]:
    yield f"{found.bot}, in a sample of {count(found.games, 'game')}"
    yield ""
    rows = [
        _row(kind, found.decisions[kind], found.differences(kind), found.cost_of(kind))
        for kind in KINDS
    ]
    rows.append(_row("all", found.decisions.total(), found.costs.counts.total(), found.cost))
    headers = "Decision", "Count", "Unlike the expert", "Win % lost", ""
    yield TextTable(headers, rows, words=[0, 4]).text()
    yield ""
    errors = [error for kind in KINDS for error in found.errors(kind)]
    for words, cost in sorted(errors, key=lambda error: -error[1].mean):
        yield f"{words}: {cost} points lost."
    if errors:
        yield ""
    for mistake in found.mistakes:
        yield f"-{mistake.loss:.1%}: it chose {mistake.action}; better is {mistake.better}"
        yield f"  {mistake.position}"
        yield f"  {debug_command(folder, mistake.game, mistake.step)}"
        yield ""
    notes = [CAVEAT, f"Those rules make {found.opponent.agreement:.0%} of its opponents' moves."]
    if found.forfeits:
        notes.append(f"It also forfeited {count(found.forfeits, 'game')}, which is not counted.")
    yield textwrap.fill(" ".join(notes), WIDTH)


def _row(kind: str, decisions: int, differences: int, cost: MeanScore) -> list[str]:
    if not differences:
        return [kind, f"{decisions:,}", "0", "", ""]
    verdict = "costly" if cost.mean > 0 else "the bot is right"
    shown = verdict if cost.stands_out else "within noise"
    return [kind, f"{decisions:,}", f"{differences:,}", str(cost), shown]
