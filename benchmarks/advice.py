"""How far the search for copies, `arena review` and `arena diff` can be trusted.

    python -m benchmarks.advice [--only copies|review|diff] [--scale 0.1]

The true differences come from long duels on arrays. Times are processor time. In full, `copies`
takes a few seconds, and `review` and `diff` about five minutes each; the default is `diff`'s first
three pairs and a tenth of the others.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import combinations, islice, product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import arena
from arena.game.batch import cards
from arena.game.batch.cards import Cards, Flags, Numbers
from arena.game.batch.hands import DEALER, ELDER, Hands
from arena.game.batch.playing import AT_ONCE, Policy, play_out
from arena.game.batch.policies.simple import GreedyPolicy
from arena.game.batch.views import Views
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.game.match.pairing import Player
from arena.game.match.records import KINDS
from arena.players.entry import Entry
from arena.sdk.bot import Bot, ask
from arena.tools.mean_score import MeanScore
from arena.tools.pricing import EXPERT, StandIn, TwoPlayers
from arena.tools.review import review_records
from arena.tools.similarity.answers import KeptAnswers
from arena.tools.similarity.matches import likenesses
from arena.tools.similarity.positions import positions
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from benchmarks.bots import heuristic

RULES = Rules()
Players = Mapping[str, Policy]  # by kind of decision


def long_duel(
    new: Players, old: Players, pairs: int, seed: int = 0, rules: Rules = RULES
) -> MeanScore:
    """NEW's real win rate less one half, over mirrored pairs."""
    scores = []
    for start in range(0, pairs, AT_ONCE):
        size = min(AT_ONCE, pairs - start)
        first = _first_dealer_wins(new, old, size, (seed, start), rules)
        second = _first_dealer_wins(old, new, size, (seed, start), rules)
        scores.append((first.astype(float) - second) / 2)
    margins = np.concatenate(scores)
    return MeanScore(float(margins.mean()), float(1.96 * margins.std() / np.sqrt(pairs)))


def _first_dealer_wins(
    first: Players, second: Players, size: int, seed: tuple[int, int], rules: Rules
) -> Flags:
    rng = np.random.default_rng(seed)
    seats = first, second
    scores = np.zeros((2, size), np.int8)  # by seat
    dealer = 0
    while (scores.max(axis=0) < rules.target).any():
        elder = 1 - dealer
        playing = np.flatnonzero(scores.max(axis=0) < rules.target)
        decks = cards.shuffle(np.full(size, cards.ALL), rng)[:, playing]
        hands = Hands.undealt(rules, len(playing))
        by_role = scores[[elder, dealer]][:, playing]
        hands.deal(np.arange(len(playing)), decks, np.array(dealer), by_role)
        hands.seed = cards.random_words(size, rng)[playing]
        play_out(hands, TwoPlayers(seats[elder], seats[dealer]))
        scores[elder, playing] = hands.score[ELDER]
        scores[dealer, playing] = hands.score[DEALER]
        dealer = elder
    return np.asarray(scores[0] >= rules.target)


def copies(scale: float) -> None:
    """Bots of four rules of thumb each, and a copy of each with 5% of its moves changed."""
    rng = Random(1)
    keys = "propose", "accept", "keep", "lead"
    every = list(product(heuristic.WEAK, heuristic.WEAK, heuristic.KEPT, heuristic.LEADS))
    rules = {f"{number:03}": one for number, one in enumerate(rng.sample(every, int(200 * scale)))}
    entries = []
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder), True)) as store:
        kept = KeptAnswers(store)
        views = [View(question.request, RULES) for question in positions(kept.rules, kept.seed)]
        for name, chosen in rules.items():
            bot = heuristic.Heuristic.with_options(**dict(zip(keys, chosen, strict=True)))
            answers = [ask(bot, view) for view in views]
            for called, actions in (name, answers), (f"{name}'", _changed(answers, views, rng)):
                entries.append(Entry(called, "", called, ()))
                kept.keep(entries[-1], actions)
        found = {likeness.bots for likeness in likenesses(kept, entries)}
    caught = sum((name, f"{name}'") in found for name in rules)
    print(f"copies found: {caught} of {len(rules)}")
    listed: dict[int, list[bool]] = {shared: [] for shared in range(4)}
    for one, other in combinations(rules, 2):
        shared = sum(mine == its for mine, its in zip(rules[one], rules[other], strict=True))
        listed[shared].append((one, other) in found)
    for shared, flags in listed.items():
        print(f"pairs with {shared} of their 4 rules alike: {sum(flags)} of {len(flags)} listed")


def _changed(answers: Sequence[str], views: Sequence[View], rng: Random) -> list[str]:
    return [
        rng.choice([other for other in view.legal if other != action])
        if rng.random() < 0.05
        else action
        for action, view in zip(answers, views, strict=True)
    ]


# In each, the expert leaves one kind of decision to a weaker bot.
WEAKNESSES = {
    "stand or propose": "hoyle",
    "refuse or accept": "hoyle",
    "discard": "hoyle",
    "lead": "hoyle",
    "answer": "random",
}


class Weakened(Bot):
    stateless = True

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._expert = arena.load_bot("builtin:expert")
        self._weaker = arena.load_bot(f"builtin:{WEAKNESSES[kind]}")

    def act_many(self, views: Sequence[View]) -> list[object]:
        pairs = zip(views, self._expert.act_many(views), strict=True)
        return [ask(self._weaker, view) if self._is_weak(view) else best for view, best in pairs]

    def _is_weak(self, view: View) -> bool:
        play = "answer" if view.lead else "lead"
        phases = "propose", "respond", "discard", "king"
        return dict(zip(phases, KINDS, strict=False)).get(view.phase, play) == self._kind


def review(scale: float) -> None:
    games = int(2000 * scale)
    pairs = int(12_000 * scale)
    print(f"points lost: by a review of {games:,} games, and by a duel of {2 * pairs:,} others")
    for kind, weaker in WEAKNESSES.items():
        match = arena.play(Weakened(kind), "builtin:expert", games, seed=kind)
        cost = review_records(match._records, Player("Weakened"), 0, Watcher()).cost
        weakened = StandIn({**EXPERT.policies, kind: weaker})
        truth = long_duel(EXPERT.by_kind(), weakened.by_kind(), pairs)
        print(f"{kind} as {weaker}: review {cost}, duel {truth}", flush=True)


class VersionedPolicy(GreedyPolicy):
    """bots/versioned.py on arrays."""

    def __init__(self, options: Mapping[str, int]) -> None:
        self._options = options

    def propose(self, views: Views) -> Flags:
        return _strength(views.hand) < self._options["stand"]

    def accept(self, views: Views) -> Flags:
        return _strength(views.hand) < self._options["refuse"]

    def declare_king(self, views: Views) -> Flags:
        return _strength(views.hand) < self._options["conceal"]

    def lead(self, views: Views) -> Cards:
        return self._play(views, 6 - cards.count(views.hand) != self._options["lead_low"])

    def answer(self, views: Views) -> Cards:
        return self._play(views, 6 - cards.count(views.hand) == self._options["answer_high"])

    def _play(self, views: Views, high: Flags) -> Cards:
        lowest = cards.first_listed(cards.of_lowest_rank(views.playable), views.trump)
        return np.where(high, super().lead(views), lowest)


def _strength(hands: Cards) -> Numbers:
    points = np.array([place % 8 + 8 * (place < 8) for place in range(32)] + [0])
    return np.asarray(points[cards.number(cards.split(hands))].sum(axis=0))


FIRST_VERSION = {"stand": 30, "refuse": 30, "conceal": 99, "lead_low": 0, "answer_high": 0}
CHANGES = {
    "stand": range(22, 42, 2),
    "refuse": range(22, 42, 2),
    "conceal": range(52, 60),
    "lead_low": range(5),
    "answer_high": range(5),
}


def close_versions() -> Iterator[tuple[dict[str, int], dict[str, int], MeanScore]]:
    """Two versions that differ in one option and by 0.5 to 2 points. The options take turns."""
    rng = Random(1)
    while True:
        for option, values in CHANGES.items():
            while True:
                base = FIRST_VERSION | {key: rng.randrange(26, 38) for key in ("stand", "refuse")}
                new, old = (base | {option: value} for value in rng.sample(values, 2))
                players = [dict.fromkeys(KINDS, VersionedPolicy(one)) for one in (new, old)]
                if not 0.005 < abs(long_duel(players[0], players[1], 8000, seed=1).mean) < 0.02:
                    continue
                truth = long_duel(players[0], players[1], 64_000)
                if 0.005 < abs(truth.mean) < 0.02:
                    yield new, old, truth
                    break


def diff(scale: float) -> None:
    """Each command as a user runs it, with its defaults, and on other deals than the other."""
    totals = Counter[str]()
    seconds = {"diff": 0.0, "duel": 0.0}
    for number, (new, old, truth) in enumerate(islice(close_versions(), max(int(10 * scale), 3))):
        found, diff_seconds = _command("diff", new, old, f"diff {number}")
        duel, duel_seconds = _command("duel", new, old, f"duel {number}")
        gain = MeanScore(found["gain"], found["gain_interval"][1] - found["gain"])
        played = MeanScore(duel["win_rate"] - 0.5, duel["win_rate_interval"][1] - duel["win_rate"])
        saving = (played.margin / gain.margin) ** 2 * duel["games"] / found["games"]
        [option] = [key for key in new if new[key] != old[key]]
        print(
            f"{option} {old[option]} to {new[option]}: truly {truth}\n"
            f"  diff {gain} in {found['games']:,} games, {diff_seconds:.1f} s\n"
            f"  duel {played} in {duel['games']:,} games, {duel_seconds:.1f} s; {duel['verdict']}\n"
            f"  for the same margin, a duel needs {saving:.1f} times the games",
            flush=True,
        )
        totals["pairs"] += 1
        totals["diff has the right sign"] += gain.mean * truth.mean > 0
        totals["diff's interval holds the truth"] += abs(gain.mean - truth.mean) < gain.margin
        totals["the duel is right"] += (duel["verdict"] == "better") == (truth.mean > 0)
        seconds["diff"] += diff_seconds
        seconds["duel"] += duel_seconds
    print(*(f"{what}: {times}" for what, times in totals.items()), sep="\n")
    print(f"diff takes {seconds['diff'] / seconds['duel']:.2f} of the duels' time")


def _command(
    name: str, new: Mapping[str, int], old: Mapping[str, int], seed: str
) -> tuple[dict[str, Any], float]:
    path = str(Path(__file__).with_name("bots") / "versioned.py")
    versions = {"new": new, "old": old}
    bots = [json.dumps({"name": n, "path": path, "options": o}) for n, o in versions.items()]
    flags = "--seed", seed, "--format", "json", "--workers", "1", "--sandbox", "off"
    command = [str(Path(sys.executable).with_name("arena")), name, *bots, *flags]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return json.loads(done.stdout), seconds


def main() -> None:
    parts = {"copies": copies, "review": review, "diff": diff}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--scale", type=float, default=0.1, help="1 is the full size")
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.scale)


if __name__ == "__main__":
    main()
