"""The search, and the games that confirm what it found.

It keeps nothing but its games. Run again, it asks for the same ones and finds them stored.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from random import Random

import numpy as np
from cmaes import CMA

from arena.authoring.tuning.budget import Budget
from arena.authoring.tuning.findings import Ends, Estimate, TuningReport
from arena.authoring.tuning.parameters import Parameter
from arena.authoring.tuning.trial import Scores, Trial, Trials
from arena.errors import ArenaError
from arena.match.pairing import BLOCK, Pairing, Player
from arena.report.ranking import main_fault
from arena.report.tables import percent
from arena.text import count, quoted_log
from arena.tournament.tournament import Tournament

_SIGMA = 0.3  # how widely the first generation spreads, as a share of each range
_MARGIN = 0.1  # beyond each end, where the end itself is played. Without it none ever would be

Options = Mapping[str, float]


class Tuner:
    """Tunes the tournament's first bot against the others.

    `tell` hears what is going on, and how many games are to follow those in play.
    """

    findings: TuningReport

    def __init__(
        self,
        tournament: Tournament,
        parameters: Sequence[Parameter],
        budget: Budget,
        tell: Callable[[str, int], None],
    ) -> None:
        self._tournament = tournament
        self._store = tournament.store
        self._bot = tournament.config.bots[0]
        self._parameters = parameters
        self._budget = budget
        self._tell = tell
        self._to_come = budget.total
        self._games = 0

    def tune(self) -> None:
        try:
            self._tournament.admit()
        except ArenaError as error:
            raise ArenaError("\n".join([str(error), *self._hint(self._bot.name)])) from None
        if left_out := self._store.settings.left_out:
            raise ArenaError(f"tuning needs every bot, and {', '.join(left_out)} cannot play.")
        self._start, *self._opponents = map(self._store.player_for, self._tournament.config.bots)
        self._tried = [self._start]
        self._tournament.runner.play(Trials(self._trials()))

    def _trials(self) -> Iterator[Trial]:
        yield from self._try_out()
        found = yield from self._search()
        yield from self._confirm(found)

    def _try_out(self) -> Generator[Trial, None, None]:
        first = self._budget.confirming
        yield from self._play([self._start], first, BLOCK, "starting")
        self._check_finished([self._start], first)

    def _check_finished(self, settings: Sequence[Player], first: int) -> None:
        """Where every game is forfeited, any options would seem as good as any others."""
        for opponent in self._opponents:
            pairings = (Pairing.of(setting, opponent) for setting in settings)
            games = list(chain(*(self._store.records(p, first, first + BLOCK) for p in pairings)))
            if all(game.played.forfeit for game in games) and (lost := games[0].played.forfeit):
                name = games[0].bots[lost.seat]
                lines = [f"no game was finished. {name} forfeited ({lost.kind}): {lost.detail}"]
                raise ArenaError("\n".join([*lines, *quoted_log(lost.log), *self._hint(name)]))

    def _hint(self, name: str) -> list[str]:
        lacks_options = any(each.name not in self._bot.options for each in self._parameters)
        hint = 'If it needs options to start from, write "{path: BOT, options: {NAME: 1}}".'
        return [hint] * (name == self._bot.name and lacks_options)

    def _search(self) -> Generator[Trial, None, Options]:
        budget, options = self._budget, self._bot.options
        search = CMA(
            mean=np.array([each.place_of(options.get(each.name)) for each in self._parameters]),
            sigma=_SIGMA,
            bounds=np.tile([-_MARGIN, 1 + _MARGIN], (len(self._parameters), 1)),
            seed=Random(self._store.settings.seed).getrandbits(32),
            population_size=budget.population,
        )
        # The best candidate is mostly the luckiest, and even the mean wanders with each one's luck.
        means = deque[Scores](maxlen=budget.generations // 4)
        lately = ""
        for generation in range(budget.generations):
            places = [search.ask() for _ in range(budget.population)]
            candidates = [self._enter(self._options_at(place)) for place in places]
            first = budget.confirming + generation * budget.candidate
            status = f"generation {generation + 1} of {budget.generations}{lately}"
            if not generation:  # a crash costs a new process, so find out from a few games
                yield Trial(candidates, self._opponents, range(first, first + BLOCK))
                self._check_finished(candidates, first)
            scores = yield from self._play(candidates, first, budget.candidate, status)
            rates = [float(each.mean()) for each in scores]
            search.tell([(place, -rate) for place, rate in zip(places, rates, strict=True)])
            means.append(search.mean.copy())
            lately = f", the last won {percent(sum(rates) / len(rates))}%"
        return self._options_at(np.mean(means, axis=0))

    def _confirm(self, found: Options) -> Iterator[Trial]:
        """On the first deals, which the search has left alone."""
        budget, tuned = self._budget, self._enter(found, "tuned")
        new, old = yield from self._play([tuned, self._start], 0, budget.confirming, "confirming")
        ends = yield from self._probe(found, new)
        ranked = [self._store.entries[player] for player in (tuned, *self._store.field)]
        challengers = self._start.name, tuned.name
        self._store.rank(ranked, replace(self._store.settings, challengers=challengers))
        self.findings = TuningReport(
            bot=self._bot,
            options={**self._bot.options, **found},
            opponents=[opponent.name for opponent in self._opponents],
            games=self._games,
            confirming_games=budget.confirming * len(self._opponents),
            win_rate=Estimate.of(new, least=0),
            start_win_rate=Estimate.of(old, least=0),
            gain=Estimate.of(new - old),
            ends=ends,
            raw_win_rates=self._raw_win_rates(tuned),
        )

    def _raw_win_rates(self, tuned: Player) -> tuple[float, float] | None:
        if self._store.settings.luck != "adjusted":
            return None
        trial = Trial([], self._opponents, range(self._budget.confirming))
        results = self._tournament.runner.results
        new, old = (trial.scores(one, results, raw=True) for one in (tuned, self._start))
        return float(new.mean()), float(old.mean())

    def _probe(
        self, found: Options, scores: Scores
    ) -> Generator[Trial, None, dict[Parameter, Ends]]:
        """Move one parameter at a time to each end of its range."""
        games = self._budget.probing
        ends = {
            each: [self._enter({**found, each.name: end}) for end in (each.low, each.high)]
            for each in self._parameters
        }
        settings = [setting for both in ends.values() for setting in both]
        played = yield from self._play(settings, 0, games, "trying the ends of each range")
        changes = {
            setting: Estimate.of(its - scores[: len(its)])
            for setting, its in zip(settings, played, strict=True)
        }
        return {
            each: Ends(changes[low], changes[high], self._moves(low) == self._moves(high))
            for each, (low, high) in ends.items()
        }

    def _moves(self, setting: Player) -> list[bytes]:
        pairings = (Pairing.of(setting, opponent) for opponent in self._opponents)
        games = (self._store.records(two, 0, self._budget.probing) for two in pairings)
        return [game.played.packed for game in chain(*games)]

    def _play(
        self, settings: Sequence[Player], first: int, games: int, status: str
    ) -> Generator[Trial, None, list[Scores]]:
        self._to_come -= len(settings) * len(self._opponents) * games
        self._tell(status, self._to_come)
        yield (trial := Trial(settings, self._opponents, range(first, first + games)))
        self._games += len(trial.wanted) * games  # equal candidates play only once
        return [trial.scores(setting, self._tournament.runner.results) for setting in settings]

    def _options_at(self, places: Iterable[float]) -> Options:
        pairs = zip(self._parameters, places, strict=True)
        return {each.name: each.value_at(place) for each, place in pairs}

    def _enter(self, options: Options, role: str = "candidate") -> Player:
        name = f"{self._bot.name}-{role}"
        while any(name == opponent.name for opponent in self._opponents):
            name += "+"
        entry = replace(self._bot, name=name, options={**self._bot.options, **options})
        self._tried.append(self._store.enter(entry))
        return self._tried[-1]

    def trouble(self) -> Iterator[str]:
        """The candidates are not ranked, so nothing else would tell of their faults."""
        candidates = set(self._tried).difference(self._store.field)
        names = {candidate.name for candidate in candidates}
        faults = [f for f in self._store.faults([*candidates, *self._opponents]) if f.bot in names]
        if faults:
            games, main = count(sum(found.games for found in faults), "game"), main_fault(faults)
            yield f"Candidates forfeited {games}, which count as lost ({main.kind}): {main.detail}"
            yield from quoted_log(main.log)
