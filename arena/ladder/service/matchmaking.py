"""Who plays whom on the ladder. It has no I/O, so that simulations can run it as it is.

Games are given out in heats: a few bots at one table, for long enough that starting their
processes costs little. docs/ladder.md has the reasons and the simulated figures.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from arena.ladder.status import PLACED, Goal
from arena.match.pairing import Pairing, Player
from arena.results.standings import Standing
from arena.results.store import Results
from arena.stats.ratings import MU, SIGMA
from arena.tournament.schedule import InOrder, lacking

FINE = Goal(0.07, 15_000)
_COHORT, _GUESTS = 8, 4  # newcomers in one heat, and their opponents
_NEIGHBOURS, _WAITING, _STRANGERS = 9, 2, 1  # beside the bot that a regular heat is for
_HEAT = 30.0  # seconds of one worker's time
_BOUT = 0.1, 0.6  # seconds for one pairing: from about what a process takes to start
_OVERTAKING = 3  # how much time newcomers may take, for each second that the others get
_MOVES, _REFEREE, _UNKNOWN = 14, 0.0003, 0.02  # a bot's in a game; seconds a game, and a move


class Form(NamedTuple):
    """What is known of a version that plays."""

    mu: float = MU
    sigma: float = SIGMA
    games: int = 0
    in_doubt: bool = True  # whether its rank is
    move_seconds: float | None = None

    @staticmethod
    def of(row: Standing) -> "Form":
        best, worst = row.rank_range
        return Form(row.mu, row.sigma, row.games, best < worst, row.move_seconds)

    @property
    def is_placed(self) -> bool:
        return not PLACED.lacks(self.sigma, self.games)

    @property
    def seconds(self) -> float:
        """Its part of the time that a game takes."""
        return _REFEREE + _MOVES * (self.move_seconds or _UNKNOWN)


@dataclass(eq=False)
class _Heat:
    sizes: dict[Pairing, int]  # of the pairings that are not finished
    newcomers: Sequence[Player]  # those whom it places; none in a regular heat
    seconds: float
    overtaken: float = 0  # by so many seconds of newcomers' heats


class Matchmaker:
    def __init__(self, rng: Random) -> None:
        self.unrated: set[Player] = set()  # newcomers whose next heat waits for a new rating
        self._rng = rng
        self._forms: dict[Player, Form] = {}  # in the order of arrival
        self._heats: list[_Heat] = []
        self._promised: Counter[Player] = Counter()  # games that its form does not count yet
        self._last_heat: dict[Player, int] = {}
        self._numbers = count(1)
        self._by_doubt = True  # every other regular heat is for whoever has waited longest
        self._has_arrivals = self._is_content = False
        self._wanted: InOrder | None = None

    @property
    def is_placing(self) -> bool:
        return len(self._forms) > 1 and not all(form.is_placed for form in self._forms.values())

    def seat(self, field: Sequence[Player]) -> None:
        """These play from now on. The newest come last."""
        self._has_arrivals |= not self._forms.keys() >= set(field)
        self._forms = {player: self._forms.get(player, Form()) for player in field}
        for heat in self._heats:
            sizes = heat.sizes.items()
            heat.sizes = {two: n for two, n in sizes if all(one in self._forms for one in two)}
        self._wanted, self._is_content = None, False

    def learn(self, forms: Mapping[Player, Form], results: Results) -> None:
        """The forms count all of these results."""
        self.finish(results)
        self._forms |= {player: form for player, form in forms.items() if player in self._forms}
        self.unrated.clear()
        self._promised.clear()
        for pairing, games in lacking(self._sizes(), results).items():
            self._promised.update(dict.fromkeys(pairing, games))
        self._is_content = False

    def finish(self, results: Results) -> None:
        """Strike off what has been played."""
        for heat in self._heats:
            heat.sizes = {two: heat.sizes[two] for two in lacking(heat.sizes, results)}
            if not heat.sizes:
                self.unrated.update(heat.newcomers)
        self._heats = [heat for heat in self._heats if heat.sizes]

    def wanted(self, results: Results, workers: int) -> InOrder:
        """Nothing, when more games would change nothing."""
        self.finish(results)
        if self._has_arrivals or not any(heat.newcomers for heat in self._heats):
            self._place(results)
        while not self._is_content and self._needs_a_heat(workers):
            self._is_content = not self._add_regular(results)
        if self._wanted is None or not self._heats:
            self._wanted = self._sizes()
        return self._wanted

    def _needs_a_heat(self, workers: int) -> bool:
        """One always stands in line, so that newcomers have to overtake it."""
        regular = [heat for heat in self._heats if not heat.newcomers]
        return len(regular) <= workers and sum(len(heat.sizes) for heat in regular) <= workers

    def _place(self, results: Results) -> None:
        self._has_arrivals = False
        busy = self.unrated.union(*(heat.newcomers for heat in self._heats))
        ready = [p for p, form in self._forms.items() if not (form.is_placed or p in busy)]
        newcomers = ready[::-1][:_COHORT]
        table = list(newcomers)
        for guest in range(_GUESTS if newcomers else 0):
            table += self._opponent_for(newcomers[guest % len(newcomers)], table)
        if len(table) < 2:
            return
        forms = {player: self._forms[player] for player in newcomers}
        steps = {  # doubling, so that the opponents follow the rating as it moves
            player: min(PLACED.lacks(form.sigma, form.games), max(form.games, 16))
            for player, form in forms.items()
        }
        heat = self._heat(table, steps, results, newcomers)
        is_debut = not all(form.games for form in forms.values())
        self._enqueue(heat, 0 if is_debut else self._turn_for(heat))

    def _opponent_for(self, newcomer: Player, table: list[Player]) -> list[Player]:
        """One that is well known, and about as strong as the newcomer may be."""
        own, spread = self._forms[newcomer], float(np.std([f.mu for f in self._forms.values()]))
        target = self._rng.gauss(own.mu, max(min(own.sigma, spread), spread / 4))
        others = {p: form for p, form in self._forms.items() if p not in table}
        return sorted(others, key=lambda p: abs(others[p].mu - target) + 2 * others[p].sigma)[:1]

    def _turn_for(self, heat: _Heat) -> int:
        """Ahead of all the regular heats that have not yet been overtaken enough."""
        turn = 0
        for place, other in enumerate(self._heats, 1):
            if other.newcomers or other.overtaken > _OVERTAKING * other.seconds:
                turn = place
        return turn

    def _add_regular(self, results: Results) -> bool:
        placed = [player for player, form in self._forms.items() if form.is_placed]
        wishes = {player: games for player in placed if (games := self._wish(player)) >= 1}
        if not wishes or len(placed) < 2:
            return False
        by_waiting = sorted(placed, key=lambda player: self._last_heat.get(player, 0))
        if self._by_doubt:
            doubts = dict(zip(placed, self._doubts(placed), strict=True))
            focus = max(wishes, key=doubts.__getitem__)
        else:
            focus = next(player for player in by_waiting if player in wishes)
        self._by_doubt = not self._by_doubt
        nearest = sorted(placed, key=lambda p: abs(self._forms[p].mu - self._forms[focus].mu))
        # Strangers tie the whole table together, and show a bot that beats only its neighbours.
        others = *by_waiting[:_WAITING], *self._rng.sample(placed, _STRANGERS)
        table = list(dict.fromkeys([focus, *nearest[: _NEIGHBOURS + 1], *others]))
        heat = self._heat(table, wishes, results)
        self._enqueue(heat, len(self._heats))
        return True

    def _wish(self, player: Player) -> float:
        """No more than doubles its games, since fewer may be enough to settle its rank."""
        form = self._forms[player]
        games = min(FINE.lacks(form.sigma, form.games), max(form.games, 1000)) * form.in_doubt
        return games - self._promised[player]

    def _doubts(self, players: list[Player]) -> Iterable[float]:
        """With how many others each may be out of order, times how much of that is its own blur."""
        forms = [(self._forms[player], self._promised[player]) for player in players]
        mu = np.array([form.mu for form, _ in forms])
        variance = np.array([f.sigma**2 / (1 + more / max(f.games, 1)) for f, more in forms])
        both = variance[:, None] + variance
        close = np.exp(-((mu[:, None] - mu) ** 2) / both / 2) * (1 - np.eye(len(mu)))
        return map(float, (close / both).sum(axis=1) * variance**2)

    def _heat(
        self,
        table: list[Player],
        wishes: Mapping[Player, float],
        results: Results,
        newcomers: Sequence[Player] = (),
    ) -> _Heat:
        """Each at the table who wishes for games plays all the others, as far as time allows."""
        heat, queued, number = _Heat({}, newcomers, 0), self._sizes(), next(self._numbers)
        for place, one in enumerate(table):
            for other in self._rng.sample(table[place + 1 :], len(table) - place - 1):
                wish = max(wishes.get(one, 0), wishes.get(other, 0)) / (len(table) - 1)
                if not wish or heat.seconds >= _HEAT:
                    continue
                pace = self._forms[one].seconds + self._forms[other].seconds
                least, most = (seconds / pace for seconds in _BOUT)
                most *= 5 if newcomers else 1
                games = 2 * max(round(min(max(wish, least), most) / 2), 1)
                pairing = Pairing.of(one, other)
                before = max(len(results.get(pairing, ())), queued.get(pairing, 0))
                heat.sizes[pairing] = before + before % 2 + games
                heat.seconds += games * pace
                self._promised.update(dict.fromkeys(pairing, games))
                self._last_heat |= dict.fromkeys(pairing, number)
        return heat

    def _enqueue(self, heat: _Heat, turn: int) -> None:
        for later in self._heats[turn:]:
            later.overtaken += heat.seconds
        self._heats.insert(turn, heat)
        self._wanted = None

    def _sizes(self) -> InOrder:
        sizes = InOrder()
        for heat in self._heats:
            for pairing, size in heat.sizes.items():
                sizes[pairing] = max(size, sizes.get(pairing, 0))
        return sizes
