"""Hands played on arrays, turned into lessons for the master's networks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena import Rules
from arena.game.batch import cards
from arena.game.batch.cards import ALL, Cards, Flags, Floats, Numbers, Rows
from arena.game.batch.hands import ELDER, EXCHANGE, PAIRS, SINGLES, TRICKS, Hands, Stage
from arena.game.batch.playing import Policy, chance_table, chances_after, decide
from arena.game.batch.policies.master import MasterPolicy, read
from arena.game.batch.views import Views
from arena.game.master import features, networks
from arena.game.master.features import Kind
from arena.game.master.networks import Networks, Singles

KINDS = {
    Stage.PROPOSE: Kind.EXCHANGE,
    Stage.RESPOND: Kind.EXCHANGE,
    Stage.ELDER_DISCARDS: Kind.DISCARD,
    Stage.DEALER_DISCARDS: Kind.DISCARD,
    Stage.LEAD: Kind.LEAD,
    Stage.ANSWER: Kind.ANSWER,
}
ALWAYS_PRICED = 0.15  # an action that is less likely than this is priced by lot


class Lessons(NamedTuple):
    """Decisions of one kind, a column for each."""

    inputs: Numbers
    legal: Flags
    targets: Singles  # [output, decision]: the action to copy, or what each action gains


def deal(rules: Rules, size: int, rng: np.random.Generator) -> Hands:
    """Hands at scores that are drawn by how much a point matters there."""
    scores = np.indices((rules.target, rules.target)).reshape(2, -1)
    odds = point_worth(rules, scores) * np.where(scores.any(axis=0), 1, 3)  # all games see 0-0
    chosen = rng.choice(len(odds), size, p=odds / odds.sum())
    hands = Hands.undealt(rules, size)
    decks = cards.shuffle(np.full(size, ALL), rng)
    hands.deal(np.arange(size), decks, np.arange(size) % 2, scores[:, chosen])
    hands.seed = cards.random_words(size, rng)
    hands.piles = replace(hands.piles, two_ended=True)
    return hands


def point_worth(rules: Rules, score: Numbers) -> Floats:
    """Half of what lies between winning and losing one point, in the chance of the game."""
    table = chance_table(rules)[:, :, 1]
    elders, dealers = score
    return np.asarray((table[elders + 1, dealers] - table[elders, dealers + 1]) / 2)


def turns(hands: Hands) -> Iterator[tuple[Stage, Rows]]:
    """The stages that the hands wait for, until all are over. The caller takes the actions."""
    for stages in EXCHANGE, (Stage.KING,), TRICKS:
        while (hands.stage <= int(stages[-1])).any():
            for stage in stages:
                if len(rows := hands.waiting_for(stage)):
                    yield stage, rows


def play(hands: Hands, first: Callable[[Hands, Stage, Rows], Cards], second: Policy | None) -> None:
    """Play the hands out. `first` acts for seat 0, and for seat 1 too if there is no `second`."""
    for stage, rows in turns(hands):
        if second is None:
            actions = first(hands, stage, rows)
        else:
            actions = np.zeros(len(rows), np.uint32)
            firsts = hands.turn[rows] != hands.dealer[rows]
            if firsts.any():
                actions[firsts] = first(hands, stage, rows[firsts])
            if not firsts.all():
                actions[~firsts] = decide(second, hands, stage, rows[~firsts])
        hands.apply(stage, rows, actions)


def _open(hands: Hands, stage: Stage, rows: Rows) -> Flags:
    """Which of these decisions a network takes."""
    undecided = ~hands.decided(rows)
    if stage in TRICKS:
        facts = read(KINDS[stage], Views(hands, rows))
        return undecided & features.card_matters(facts, hands.rules)
    return undecided & (stage in KINDS)


def demonstrations(hands: Hands, teacher: Policy) -> dict[Kind, list[Lessons]]:
    """What the teacher does in these hands."""
    lessons = defaultdict(list)

    def act(hands: Hands, stage: Stage, rows: Rows) -> Cards:
        actions = decide(teacher, hands, stage, rows)
        asked = _open(hands, stage, rows)
        if asked.any():
            kind = KINDS[stage]
            facts = read(kind, Views(hands, rows[asked]))
            choices = features.choices(kind, facts, hands.rules)
            taken = choices.legal & (choices.actions == actions[asked])
            lessons[kind].append(Lessons(choices.inputs, choices.legal, taken))
        return actions

    play(hands, act, None)
    return lessons


class _Decisions(NamedTuple):
    """Decisions of one stage, and the other actions that are tried in them."""

    kind: Kind
    inputs: Numbers
    legal: Flags
    rows: Rows  # for each action that is tried: its hand,
    role: Numbers  # who takes it,
    place: tuple[Rows, Rows]  # its output and its decision,
    odds: Singles  # how likely it was to be tried,
    surprise: Singles  # and the log of how much less likely it is than the action taken


class Practice:
    """Hands in which the actions not taken are played out too, on the same deal and lots."""

    def __init__(self, trained: Networks, rival: Policy | None, rng: np.random.Generator) -> None:
        self._trained = trained
        self._policy = MasterPolicy(trained)
        self._rival = rival
        self._rng = rng
        self._decisions: list[_Decisions] = []
        self._branches: list[Hands] = []

    def lessons(self, hands: Hands, temperature: float) -> dict[Kind, list[Lessons]]:
        """What each action gains over the one taken, in points and with a bonus for mixing."""
        worth = point_worth(hands.rules, hands.score)
        play(hands, self._act_and_branch, self._rival)
        branches = _joined(self._branches)
        play(branches, self._act, self._rival)
        real = chances_after(hands, ELDER)
        ends = np.cumsum([len(branch) for branch in self._branches])
        outcomes = np.split(chances_after(branches, ELDER), ends[:-1])

        lessons = defaultdict(list)
        for made, tried in zip(self._decisions, outcomes, strict=True):
            elders_gains = (tried - real[made.rows]) / worth[made.rows]
            gains = np.where(made.role == ELDER, elders_gains, -elders_gains)
            targets = np.zeros(made.legal.shape, np.float32)
            targets[made.place] = (gains + temperature * made.surprise) / made.odds
            lessons[made.kind].append(Lessons(made.inputs, made.legal, targets))
        return lessons

    def _act(self, hands: Hands, stage: Stage, rows: Rows) -> Cards:
        return decide(self._policy, hands, stage, rows)

    def _act_and_branch(self, hands: Hands, stage: Stage, rows: Rows) -> Cards:
        asked = _open(hands, stage, rows)
        actions = np.zeros(len(rows), np.uint32)
        if not asked.all():
            actions[~asked] = self._act(hands, stage, rows[~asked])
        if asked.any():
            actions[asked] = self._branch(hands, stage, rows[asked])
        return actions

    def _branch(self, hands: Hands, stage: Stage, rows: Rows) -> Cards:
        kind = KINDS[stage]
        facts = read(kind, Views(hands, rows))
        choices = features.choices(kind, facts, hands.rules)
        logits = self._trained[kind](choices.inputs)
        actions = networks.draw(choices, logits, facts.random_word, np.arange(len(rows)))
        taken = choices.legal & (choices.actions == actions)

        odds = np.minimum(networks.probabilities(choices.legal, logits) / ALWAYS_PRICED, 1)
        tried = (self._rng.random(odds.shape, np.float32) < odds) & ~taken
        kept = np.flatnonzero(tried.any(axis=0))
        output, decision = np.nonzero(tried.take(kept, axis=1))
        view = kept[decision]
        if len(kept):
            branch = hands.take(rows[view])
            self._decisions.append(
                _Decisions(
                    kind,
                    choices.inputs.take(kept, axis=1),
                    choices.legal.take(kept, axis=1),
                    rows[view],
                    branch.turn.copy(),
                    (output, decision),
                    odds[output, view],
                    (logits * taken).sum(axis=0)[view] - logits[output, view],
                )
            )
            branch.apply(stage, np.arange(len(branch)), choices.actions[output, view])
            self._branches.append(branch)
        return actions


def _joined(parts: Sequence[Hands]) -> Hands:
    """One batch of parts that were taken from the same hands."""
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts], axis=-1)
        for name in PAIRS | SINGLES
    }
    top = np.concatenate([part.piles.top for part in parts])
    bottom = np.concatenate([part.piles.bottom for part in parts])
    return Hands(parts[0].rules, arrays, replace(parts[0].piles, top=top, bottom=bottom))
