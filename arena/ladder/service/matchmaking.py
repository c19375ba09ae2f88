"""Who plays whom on the ladder. It has no I/O, so that simulations can run it as it is.

Games are given out in rounds: a few bots that meet for long enough that starting their processes
costs little. A newcomer is a bot whose rating is not firm yet. Newcomers have rounds of their own,
which may overtake the regular rounds of the others in the queue. Slow bots take no part in rounds,
and get one pair of games at a time. docs/ladder.md has the outline, and docs/measurements.md the
simulated figures.
"""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from arena.game.match.pairing import Pairing, Player
from arena.ladder.service.timing import game_seconds
from arena.ladder.status import FIRM, Goal
from arena.tournament.results.standings import Standing
from arena.tournament.results.store import Results
from arena.tournament.schedule import InOrder, lacking
from arena.tournament.stats.ratings import MU, SIGMA

FINE = Goal(sigma=0.07, games=15_000)  # at which a bot needs no more games, even with an open rank

# A newcomers' round has up to so many newcomers, and so many opponents for them.
_NEWCOMERS = 8
_OPPONENTS = 4
# A regular round is for one bot, and has these beside it.
_NEIGHBOURS = 9  # the nearest in rating
_LONGEST_WAITING = 2
_AT_RANDOM = 1

# In seconds of one worker's time.
_LONGEST_ROUND = 30.0
_SHORTEST_PAIRING = 0.1  # about what a process takes to start
_LONGEST_PAIRING = 0.6
_LONGEST_NEWCOMERS_PAIRING = 3.0

_OVERTAKING = 3  # how much time newcomers may take, for each second that the others get
_NEWCOMERS_WEIGHT = 4  # on the time for slow games, against 1 for a firm rating


class BotEstimate(NamedTuple):
    """What is known of a version that plays."""

    mu: float = MU
    sigma: float = SIGMA
    games: int = 0
    in_doubt: bool = True  # whether more games could change its rank
    move_seconds: float | None = None

    @staticmethod
    def of(row: Standing, move_seconds: float | None) -> "BotEstimate":
        best, worst = row.rank_range
        return BotEstimate(row.mu, row.sigma, row.games, best < worst, move_seconds)

    @property
    def is_firm(self) -> bool:
        return not FIRM.games_needed(self.sigma, self.games)

    @property
    def games_wanted(self) -> float:
        """The games to plan once its rating is firm. They come in steps, as few may be enough."""
        if not self.in_doubt:
            return 0
        return min(FINE.games_needed(self.sigma, self.games), max(self.games, 1000))

    @property
    def weight(self) -> int:
        """Its weight when time is shared out among bots."""
        if not self.is_firm:
            return _NEWCOMERS_WEIGHT
        return 1 if self.games_wanted >= 1 else 0

    @property
    def seconds(self) -> float:
        """Its part of the time that a game takes."""
        return game_seconds(self.move_seconds)


Estimates = Mapping[Player, BotEstimate]


def opponent_for(
    player: Player, estimates: Estimates, excluded: Container[Player], rng: Random
) -> Player | None:
    """An opponent whose rating is well known, and near one that the player may have."""
    own = estimates[player]
    spread = float(np.std([estimate.mu for estimate in estimates.values()]))
    target = rng.gauss(own.mu, max(min(own.sigma, spread), spread / 4))
    others = [other for other in estimates if other != player and other not in excluded]
    return min(
        others, key=lambda p: abs(estimates[p].mu - target) + 2 * estimates[p].sigma, default=None
    )


def regular_round_for(
    focus: Player, estimates: Estimates, longest_waiting_first: Sequence[Player], rng: Random
) -> list[Player]:
    """The bots of the regular round that is for `focus`.

    Random opponents tie the whole ranking together, and show a bot that beats only its neighbours.
    """
    others = [player for player in longest_waiting_first if player != focus]
    nearest = sorted(others, key=lambda player: abs(estimates[player].mu - estimates[focus].mu))
    waiting = longest_waiting_first[:_LONGEST_WAITING]
    at_random = rng.sample(longest_waiting_first, _AT_RANDOM)
    return list(dict.fromkeys([focus, *nearest[:_NEIGHBOURS], *waiting, *at_random]))


def slow_part(estimates: Estimates, slow: Collection[Player]) -> float:
    """The part of the time that the slow bots get: as much for each as for any other bot."""
    weights = sum(estimate.weight for estimate in estimates.values())
    return sum(estimates[player].weight for player in slow) / weights if weights else 0


def slow_pairing(
    estimates: Estimates,
    slow: Iterable[Player],
    used: Mapping[str, float],
    taken: Collection[Pairing],
    rng: Random,
) -> Pairing | None:
    """The next pair for the slow bot whose entrant has had the least time for its weight.

    `used` has seconds by name, and `taken` the pairings that are being played.
    """

    def opponents_of(player: Player) -> set[Player]:
        return {one for pairing in taken if player in pairing for one in pairing} - {player}

    def time_had(player: Player) -> float:
        promised = 2 * estimates[player].seconds * len(opponents_of(player))
        return (used.get(player.name, 0) + promised) / estimates[player].weight

    for player in sorted((player for player in slow if estimates[player].weight), key=time_had):
        opponent = opponent_for(player, estimates, opponents_of(player), rng)
        if opponent:
            return Pairing.of(player, opponent)
    return None


def size_after(played: int, games: int) -> int:
    """A pairing's size with so many more games, which start with a new pair."""
    return played + played % 2 + games


@dataclass(eq=False)
class _Round:
    """Pairings among a few bots, which are played together."""

    newcomers: Sequence[Player]  # those whom it is for; none in a regular round
    sizes: dict[Pairing, int] = field(default_factory=dict)  # of the unfinished pairings
    seconds: float = 0  # that it should take
    overtaken_for: float = 0  # the seconds of the rounds that were put ahead of it
    # The first version of each entrant that has overtaken it, by name.
    overtaken_by: dict[str, Player] = field(default_factory=dict)

    def may_be_overtaken_by(self, other: "_Round", is_debut: bool) -> bool:
        """Whether that newcomers' round may go first. `is_debut` if it has a bot without games.

        Only one version of each entrant may, so that uploading often cannot take all the play.
        """
        if all(self.overtaken_by.get(one.name, one) != one for one in other.newcomers):
            return False
        return is_debut or self.overtaken_for <= _OVERTAKING * self.seconds


class Matchmaker:
    """Keeps a queue of rounds for the bots that are not slow.

    Tell it who plays with `set_players`, and each new rating with `take_ratings`. Then `wanted`
    gives the games of its rounds.
    """

    def __init__(self, rng: Random) -> None:
        self.unrated: set[Player] = set()  # newcomers whose next round waits for a new rating
        self._rng = rng
        self._estimates: dict[Player, BotEstimate] = {}  # in the order of arrival
        self._rounds: list[_Round] = []
        self._promised: Counter[Player] = Counter()  # games given out that no rating counts yet
        self._last_round: dict[Player, int] = {}  # its number
        self._round_numbers = count(1)
        self._by_doubt = True  # else the next regular round is for whoever has waited longest
        self._has_arrivals = False  # players who have come since the last newcomers' round
        self._all_have_enough = False  # until the players or their ratings change
        self._wanted: InOrder | None = None  # kept, since a new object makes the runner plan anew

    def set_players(self, estimates: Estimates) -> None:
        """Set who plays from now on. The newest come last."""
        self._has_arrivals |= not self._estimates.keys() >= estimates.keys()
        self._estimates = dict(estimates)
        for round in self._rounds:
            playing = (pairing for pairing in round.sizes if estimates.keys() >= set(pairing))
            round.sizes = {pairing: round.sizes[pairing] for pairing in playing}
        self._wanted = None
        self._all_have_enough = False

    def take_ratings(self, estimates: Estimates, results: Results) -> None:
        """Take in new ratings, which count all of these results."""
        self.finish(results)
        self._estimates |= {
            player: estimate for player, estimate in estimates.items() if player in self._estimates
        }
        self.unrated.clear()
        self._promised.clear()
        for pairing, games in lacking(self._queued_sizes(), results).items():
            self._promised.update(dict.fromkeys(pairing, games))
        self._all_have_enough = False

    def finish(self, results: Results) -> None:
        """Remove the pairings and the rounds that have been played."""
        for round in self._rounds:
            unfinished = lacking(round.sizes, results)
            round.sizes = {pairing: round.sizes[pairing] for pairing in unfinished}
            if not round.sizes:
                self.unrated.update(round.newcomers)
        self._rounds = [round for round in self._rounds if round.sizes]

    def wanted(self, results: Results, workers: int) -> InOrder:
        """The games to play, in order. There are none when more would change nothing."""
        self.finish(results)
        if self._has_arrivals or not (self._rounds and self._rounds[0].newcomers):
            self._add_newcomers_round(results)
        while not self._all_have_enough and self._needs_a_round(workers):
            self._all_have_enough = not self._add_regular_round(results)
        if self._wanted is None or not self._rounds:
            self._wanted = self._queued_sizes()
        return self._wanted

    def _needs_a_round(self, workers: int) -> bool:
        """Whether few regular games are queued. Some must be, to limit the newcomers' share."""
        return sum(len(round.sizes) for round in self._rounds if not round.newcomers) <= workers

    def _add_newcomers_round(self, results: Results) -> None:
        self._has_arrivals = False
        busy = self.unrated.union(*(round.newcomers for round in self._rounds))
        not_firm = [one for one, estimate in self._estimates.items() if not estimate.is_firm]
        newcomers = [one for one in reversed(not_firm) if one not in busy][:_NEWCOMERS]
        if not newcomers or len(self._estimates) < 2:
            return
        bots = list(newcomers)
        for number in range(_OPPONENTS):
            newcomer = newcomers[number % len(newcomers)]
            opponent = opponent_for(newcomer, self._estimates, bots, self._rng)
            if opponent:
                bots.append(opponent)
        estimates = {player: self._estimates[player] for player in newcomers}
        games_wanted = {  # doubling, so that the opponents follow the rating as it moves
            player: min(FIRM.games_needed(estimate.sigma, estimate.games), max(estimate.games, 16))
            for player, estimate in estimates.items()
        }
        round = self._make_round(bots, games_wanted, results, newcomers)
        is_debut = not all(estimate.games for estimate in estimates.values())
        self._enqueue(round, self._place_for(round, is_debut))

    def _place_for(self, round: _Round, is_debut: bool) -> int:
        """Where a newcomers' round goes in the queue: ahead of the regular rounds that allow it.

        Other newcomers' rounds at that place stay ahead of it, unless it is a debut.
        """
        place = 0
        for index, other in enumerate(self._rounds):
            if other.newcomers:
                stays_ahead = index == place and not is_debut
            else:
                stays_ahead = not other.may_be_overtaken_by(round, is_debut)
            if stays_ahead:
                place = index + 1
        return place

    def _add_regular_round(self, results: Results) -> bool:
        """Add a regular round to the queue, and return whether any bot wanted one."""
        firm = [player for player, estimate in self._estimates.items() if estimate.is_firm]
        lacks = {one: self._estimates[one].games_wanted - self._promised[one] for one in firm}
        games_wanted = {player: games for player, games in lacks.items() if games >= 1}
        if not games_wanted or len(firm) < 2:
            return False
        by_waiting = sorted(firm, key=lambda player: self._last_round.get(player, 0))
        if self._by_doubt:
            doubts = dict(zip(firm, self._doubts(firm), strict=True))
            focus = max(games_wanted, key=doubts.__getitem__)
        else:
            focus = next(player for player in by_waiting if player in games_wanted)
        self._by_doubt = not self._by_doubt
        bots = regular_round_for(focus, self._estimates, by_waiting, self._rng)
        self._enqueue(self._make_round(bots, games_wanted, results), len(self._rounds))
        return True

    def _doubts(self, players: list[Player]) -> Iterable[float]:
        """How much more games of each player would do to settle the order.

        That grows with the number of ratings that overlap its own, and with its own variance.
        """
        estimates = [self._estimates[player] for player in players]
        mu = np.array([estimate.mu for estimate in estimates])
        games = np.array([max(estimate.games, 1) for estimate in estimates])
        promised = np.array([self._promised[player] for player in players])
        variance = np.array([estimate.sigma**2 for estimate in estimates]) / (1 + promised / games)
        joint_variance = variance[:, None] + variance
        overlap = np.exp(-((mu[:, None] - mu) ** 2) / joint_variance / 2) * (1 - np.eye(len(mu)))
        return map(float, (overlap / joint_variance).sum(axis=1) * variance**2)

    def _make_round(
        self,
        bots: list[Player],
        games_wanted: Mapping[Player, float],
        results: Results,
        newcomers: Sequence[Player] = (),
    ) -> _Round:
        """A round in which each bot in `games_wanted` meets all the others, time allowing."""
        round = _Round(newcomers)
        queued = self._queued_sizes()
        number = next(self._round_numbers)
        longest = _LONGEST_NEWCOMERS_PAIRING if newcomers else _LONGEST_PAIRING
        for place, one in enumerate(bots):
            later = bots[place + 1 :]
            for other in self._rng.sample(later, len(later)):
                most_wanted = max(games_wanted.get(one, 0), games_wanted.get(other, 0))
                if not most_wanted or round.seconds >= _LONGEST_ROUND:
                    continue
                seconds = self._estimates[one].seconds + self._estimates[other].seconds  # a game
                at_least = max(most_wanted / (len(bots) - 1), _SHORTEST_PAIRING / seconds)
                games = _whole_pairs(min(at_least, longest / seconds))
                pairing = Pairing.of(one, other)
                before = max(len(results.get(pairing, ())), queued.get(pairing, 0))
                round.sizes[pairing] = size_after(before, games)
                round.seconds += games * seconds
                self._promised.update(dict.fromkeys(pairing, games))
                self._last_round |= dict.fromkeys(pairing, number)
        return round

    def _enqueue(self, round: _Round, place: int) -> None:
        for later in self._rounds[place:]:
            later.overtaken_for += round.seconds
            for newcomer in round.newcomers:
                later.overtaken_by.setdefault(newcomer.name, newcomer)
        self._rounds.insert(place, round)
        self._wanted = None

    def _queued_sizes(self) -> InOrder:
        sizes = InOrder()
        for round in self._rounds:
            for pairing, size in round.sizes.items():
                sizes[pairing] = max(size, sizes.get(pairing, 0))
        return sizes


def _whole_pairs(games: float) -> int:
    return 2 * max(round(games / 2), 1)
