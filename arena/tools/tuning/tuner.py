"""A tuning's games: those of the search, and those that confirm what it found.

It keeps nothing but its games. Run again, it asks for the same ones and finds them stored.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from arena.errors import ArenaError
from arena.game.engine.actions import either
from arena.game.match.pairing import BLOCK, Pairing, Player
from arena.game.match.records import Record
from arena.report.ranking import main_fault
from arena.report.tables import percent
from arena.text import count, quoted_log
from arena.tools.mean_score import MeanScore
from arena.tools.tuning.parameters import Options, Parameter
from arena.tools.tuning.report import RangeEnds, TuningReport
from arena.tools.tuning.search import Search
from arena.tools.tuning.trial import Budget, Trial, TrialSequence
from arena.tournament.results.store import Results
from arena.tournament.stats.tally import Floats
from arena.tournament.tournament import Tournament


class Tuner:
    """Tunes the tournament's first bot against the others.

    The search goes by the tournament's luck, and the report by `reported_luck`.
    `on_trial` hears what is being played, and how many games are to follow it.
    """

    report: TuningReport  # once `tune` has ended

    def __init__(
        self,
        tournament: Tournament,
        parameters: Sequence[Parameter],
        budget: Budget,
        reported_luck: str,
        on_trial: Callable[[str, int], None],
    ) -> None:
        self._tournament = tournament
        self._store = tournament.store
        self._bot = tournament.config.bots[0]
        self._parameters = parameters
        self._budget = budget
        self._reported_luck = reported_luck
        self._on_trial = on_trial
        self._games_to_come = budget.total
        self._blocks_played: set[tuple[Pairing, int]] = set()  # equal settings share them
        self._candidates: set[Player] = set()

    def tune(self) -> None:
        try:
            self._tournament.admit()
        except ArenaError as error:
            raise ArenaError("\n".join([str(error), *self._hint(self._bot.name)])) from None
        left_out = self._store.settings.left_out
        if left_out:
            raise ArenaError(f"tuning needs every bot, and {', '.join(left_out)} cannot play.")
        self._start, *self._opponents = map(self._store.player_for, self._tournament.config.bots)
        self._tournament.runner.play(TrialSequence(self._trials()))
        self._rank_the_result()

    def trouble(self) -> Iterator[str]:
        """Lines about the candidates' faults. They are not ranked, so nothing else would tell."""
        names = {candidate.name for candidate in self._candidates}
        faults = self._store.faults([*self._candidates, *self._opponents])
        faults = [found for found in faults if found.bot in names]
        if faults:
            games = count(sum(found.games for found in faults), "game")
            main = main_fault(faults)
            yield f"Candidates forfeited {games}, which count as lost ({main.kind}): {main.detail}"
            yield from quoted_log(main.log)

    @property
    def _results(self) -> Results:
        return self._tournament.runner.results

    def _trials(self) -> Iterator[Trial]:
        """The whole tuning. Each trial has been played by the time that its `yield` returns."""
        first_block = self._budget.games_of(0)[:BLOCK]
        yield from self._play([self._start], first_block, "starting")
        self._check_finished([self._start], first_block)
        yield from self._screen()
        found = yield from self._search()
        yield from self._confirm(found)

    def _screen(self) -> Iterator[Trial]:
        """Stop if a parameter changes no move. Most show in one block of games that they do."""
        rng = Random(self._store.settings.seed)
        unproven = list(self._parameters)
        for start in range(0, self._budget.screening, BLOCK):
            games = range(start, start + BLOCK)
            # One parameter may switch another off, so the others change from block to block.
            others = {each.name: each.value_at(rng.random()) for each in self._parameters}
            places = (rng.random() / 2, 1 - rng.random() / 2) if start // BLOCK % 2 else (0, 1)
            pairs = {
                each: [self._candidate(others | {each.name: each.value_at(at)}) for at in places]
                for each in unproven
            }
            settings = [setting for pair in pairs.values() for setting in pair]
            self._games_to_come -= self._games_of(2 * (len(self._parameters) - len(pairs)), games)
            if pairs:
                yield from self._play(settings, games, "testing that each option is read")
            unproven = [each for each, pair in pairs.items() if self._move_alike(pair, games)]
        if unproven:
            names = either([each.name for each in unproven])
            games_played = count(self._budget.screening * len(self._opponents), "game")
            raise ArenaError(
                f"no value of {names} changed any move of {self._bot.name} in {games_played}. "
                "Check that the bot reads that name from its options, or leave it out of --param."
            )

    def _search(self) -> Generator[Trial, None, Options]:
        budget = self._budget
        search = Search(self._parameters, self._bot.options, self._store.settings.seed)
        last_win_rate = ""
        for generation in range(budget.generations):
            candidates = list(map(self._candidate, search.propose(budget.population)))
            games = budget.games_of(generation)
            unused = budget.population - len(candidates)
            self._games_to_come -= self._games_of(unused, games)
            status = f"generation {generation + 1} of {budget.generations}{last_win_rate}"
            if generation == 0:  # a crash costs a new process, so find out from a few games
                yield from self._play(candidates, games[:BLOCK], status)
                self._check_finished(candidates, games[:BLOCK])
                yield from self._play(candidates, games[BLOCK:], status)
            else:
                yield from self._play(candidates, games, status)
            trial = Trial(candidates, self._opponents, games)
            settings = [self._store.entries[candidate].options for candidate in candidates]
            search.learn(settings, trial.scores(self._results))
            won = trial.scores(self._results, raw=True).mean()
            last_win_rate = f", the last won {percent(won)}%"
        return search.best

    def _confirm(self, found: Options) -> Iterator[Trial]:
        """Play the result and the starting options on the first deals, which the search left."""
        self._tuned = self._enter(found, "tuned")
        games = range(self._budget.confirming)
        trial = yield from self._play([self._tuned, self._start], games, "confirming")
        tuned, start = self._reported_scores(trial)
        raw_tuned, raw_start = trial.scores(self._results, raw=True).mean(axis=1).tolist()
        ends = yield from self._probe(found, tuned)
        self.report = TuningReport(
            bot=self._bot,
            options={**self._bot.options, **found},
            opponents=[opponent.name for opponent in self._opponents],
            games=len(self._blocks_played) * BLOCK,
            confirming_games=len(games) * len(self._opponents),
            win_rate=MeanScore.of(tuned, least=0),
            start_win_rate=MeanScore.of(start, least=0),
            gain=MeanScore.of(tuned - start),
            ends=ends,
            raw_win_rates=(raw_tuned, raw_start) if self._reported_luck == "adjusted" else None,
        )

    def _probe(
        self, found: Options, tuned_scores: Floats
    ) -> Generator[Trial, None, dict[Parameter, RangeEnds]]:
        """Move one parameter at a time to each end of its range."""
        games = range(self._budget.probing)
        ends = {
            each: [self._candidate({**found, each.name: end}) for end in (each.low, each.high)]
            for each in self._parameters
        }
        settings = [setting for both in ends.values() for setting in both]
        trial = yield from self._play(settings, games, "trying the ends of each range")
        changes = {
            setting: MeanScore.of(scores - tuned_scores[: len(scores)])
            for setting, scores in zip(settings, self._reported_scores(trial), strict=True)
        }
        return {
            each: RangeEnds(changes[low], changes[high], self._move_alike([low, high], games))
            for each, (low, high) in ends.items()
        }

    def _rank_the_result(self) -> None:
        """Leave a folder that ranks the tuned and the starting options, as they were reported."""
        ranked = [self._store.entries[player] for player in (self._tuned, *self._store.field)]
        challengers = self._start.name, self._tuned.name
        settings = replace(self._store.settings, challengers=challengers, luck=self._reported_luck)
        self._store.rank(ranked, settings)
        self._tournament.runner.reload()

    def _play(
        self, settings: Sequence[Player], games: range, status: str
    ) -> Generator[Trial, None, Trial]:
        self._games_to_come -= self._games_of(len(settings), games)
        self._on_trial(status, self._games_to_come)
        trial = Trial(settings, self._opponents, games)
        yield trial
        self._blocks_played.update(product(trial.wanted, games[::BLOCK]))
        return trial

    def _games_of(self, settings: int, games: range) -> int:
        return settings * len(self._opponents) * len(games)

    def _move_alike(self, settings: Sequence[Player], games: range) -> bool:
        """Whether two settings made the same moves. If all games were forfeited, nobody knows."""
        one, other = (
            [
                None if record.played.forfeit else record.played.packed
                for opponent in self._opponents
                for record in self._records([setting], opponent, games)
            ]
            for setting in settings
        )
        return one == other and any(one)

    def _reported_scores(self, trial: Trial) -> Floats:
        return trial.scores(self._results, raw=self._reported_luck == "raw")

    def _candidate(self, options: Options) -> Player:
        candidate = self._enter(options, "setting")
        self._candidates.add(candidate)
        return candidate

    def _enter(self, options: Options, role: str) -> Player:
        """Add the bot with these options to the store, under a name that no opponent has."""
        name = f"{self._bot.name}-{role}"
        while any(name == opponent.name for opponent in self._opponents):
            name += "+"
        entry = replace(self._bot, name=name, options={**self._bot.options, **options})
        return self._store.enter(entry)

    def _records(self, settings: Sequence[Player], opponent: Player, games: range) -> list[Record]:
        return [
            record
            for one in settings
            for record in self._store.records(Pairing.of(one, opponent), games.start, games.stop)
        ]

    def _check_finished(self, settings: Sequence[Player], games: range) -> None:
        """Stop if every game was forfeited: any options would seem as good as any others."""
        for opponent in self._opponents:
            records = self._records(settings, opponent, games)
            first = records[0].played.forfeit
            if first and all(record.played.forfeit for record in records):
                name = records[0].bots[first.seat]
                problem = f"no game was finished. {name} forfeited ({first.kind}): {first.detail}"
                raise ArenaError("\n".join([problem, *quoted_log(first.log), *self._hint(name)]))

    def _hint(self, failed: str) -> list[str]:
        lacks_options = any(each.name not in self._bot.options for each in self._parameters)
        if failed == self._bot.name and lacks_options:
            return ['If it needs options to start from, write "{path: BOT, options: {NAME: 1}}".']
        return []
