"""The master's training from start to end: what it plays, for how long, and how it learns."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from arena import Rules
from arena.game.batch.cards import Numbers
from arena.game.batch.policies.expert import ExpertPolicy
from arena.game.batch.policies.master import MasterPolicy
from arena.game.master import networks
from arena.game.master.features import Kind
from arena.game.master.networks import Networks, Singles
from training.master.network import Network, Soap
from training.master.practice import Lessons, Practice, deal, demonstrations

HIDDEN = [128, 64, 64]
BATCH = 1536  # decisions

STANDARD = Rules()
PRESETS = Rules.preset("casual"), Rules.preset("additive")
VARIANTS = (
    Rules(bonus="none", turned_king=False),
    Rules(must_trump=False, dealer_min_discard=2, target=7),
    Rules(announce_count=True, bonus="for_elder", bonus_stacks=True),
    Rules(dealer_min_discard=3, bonus_stacks=True, target=3),
    Rules(must_trump=False, announce_count=True, bonus="none", target=6),
    Rules(dealer_min_discard=1, bonus="for_elder", target=10),
    Rules(dealer_min_discard=5, announce_count=True),
)

COPYING_ROUNDS = 16
COPYING_HANDS = 6000  # in a round, under the standard rules
COPYING_EPOCHS = 3
COPYING_RATE = 6e-3

ROUNDS = 1100
HANDS = 5000  # of self-play in a round, under the standard rules
RIVAL_HANDS = 2500  # and against the copy of the expert
RATE = 1.3e-3
FIRST_TEMPERATURE, LAST_TEMPERATURE = 0.03, 0.008  # in points, for each nat of entropy


class Student:
    """The four networks in training, with their optimisers."""

    def __init__(self, examples: dict[Kind, Lessons], rng: np.random.Generator) -> None:
        self.networks = {
            kind: Network([len(lessons.inputs), *HIDDEN, len(lessons.legal)], rng)
            for kind, lessons in examples.items()
        }
        self._rng = rng
        self.forget_gradients()

    def forget_gradients(self) -> None:
        self._optimisers = {q: list(map(Soap, net.layers)) for q, net in self.networks.items()}

    def learn(self, lessons: dict[Kind, Lessons], rate: float, copying: bool) -> None:
        """One pass over the lessons, in a random order."""
        for kind, whole in lessons.items():
            network = self.networks[kind]
            order = self._rng.permutation(whole.legal.shape[1])
            for places in np.array_split(order, max(1, round(len(order) / BATCH))):
                inputs, legal, targets = Lessons._make(part.take(places, axis=1) for part in whole)
                *values, logits = network.activations(inputs)
                chances = networks.probabilities(legal, logits)
                if copying:  # the slope of the cross-entropy, with a little doubt
                    wanted = targets + np.float32(0.01) * legal
                    slope = chances * wanted.sum(axis=0) - wanted
                else:  # and of the expected loss
                    slope = chances * ((chances * targets).sum(axis=0) - targets)
                gradients = network.gradients(values, slope / BATCH)
                for optimiser, gradient in zip(self._optimisers[kind], gradients, strict=True):
                    optimiser.step(gradient, rate)

    def rounded(self) -> Networks:
        return {q: networks.Network(network.rounded()) for q, network in self.networks.items()}

    def save(self, path: Path) -> None:
        layers = {
            f"{kind}{index}": layer
            for kind, network in self.networks.items()
            for index, layer in enumerate(network.rounded())
        }
        np.savez_compressed(path, allow_pickle=False, **layers)


def train(path: Path) -> None:
    student = copy_expert(np.random.default_rng(1))
    for done in improve(student, np.random.default_rng(2)):
        if done % 50 == 0:
            student.save(path)
            print(f"round {done} of {ROUNDS}", file=sys.stderr)
    student.save(path)


def copy_expert(rng: np.random.Generator) -> Student:
    rounds = [
        _joined(
            demonstrations(deal(rules, size, rng), ExpertPolicy())
            for rules, size in [(STANDARD, COPYING_HANDS), *_other_rules(number)]
        )
        for number in range(COPYING_ROUNDS)
    ]
    student = Student(rounds[0], rng)
    passes = rounds * COPYING_EPOCHS
    for number, lessons in enumerate(passes):
        student.learn(lessons, COPYING_RATE * (1 - number / len(passes)), copying=True)
    return student


def improve(student: Student, rng: np.random.Generator) -> Iterator[int]:
    """Practise round by round, and yield how many are done."""
    # The copy stands in for the expert, which is five times slower.
    rival = MasterPolicy({q: _decisive(network) for q, network in student.rounded().items()})
    student.forget_gradients()
    for number in range(ROUNDS):
        progress = number / ROUNDS
        temperature = FIRST_TEMPERATURE * (LAST_TEMPERATURE / FIRST_TEMPERATURE) ** progress
        tables = [(rules, size, None) for rules, size in [(STANDARD, HANDS), *_other_rules(number)]]
        lessons = _joined(
            Practice(student.networks, opponent, rng).lessons(deal(rules, size, rng), temperature)
            for rules, size, opponent in [*tables, (STANDARD, RIVAL_HANDS, rival)]
        )
        student.learn(lessons, RATE * min(1 - progress, (number + 1) / 5), copying=False)
        yield number + 1


def _decisive(network: Callable[[Numbers], Singles]) -> Callable[[Numbers], Singles]:
    return lambda inputs: 8 * network(inputs)


def _other_rules(number: int) -> list[tuple[Rules, int]]:
    """What a round plays beside the standard rules, and how many hands of each."""
    return [*((rules, 1200) for rules in PRESETS), (VARIANTS[number % len(VARIANTS)], 600)]


def _joined(parts: Iterable[dict[Kind, list[Lessons]]]) -> dict[Kind, Lessons]:
    found = list(parts)
    return {
        kind: Lessons(
            *map(np.hstack, zip(*(each for part in found for each in part[kind]), strict=True))
        )
        for kind in Kind
    }
