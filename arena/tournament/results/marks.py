"""A bot's mark, worked out from its games against the yardsticks and from nothing else."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import FaultKind, Forfeit
from arena.text import fold
from arena.tournament.results.settings import MarkedPerson, Threshold
from arena.tournament.results.store import Results, Store
from arena.tournament.stats.outcomes import Outcomes, Pairs
from arena.tournament.stats.thresholds import WinRateEstimate, next_look


@dataclass(frozen=True)
class Measurement:
    """The games of one bot against one yardstick that its test has counted."""

    pairs: Pairs  # as the bot sees them
    finished: bool
    wins_by_forfeit: int = 0

    @property
    def games(self) -> int:
        return 2 * sum(self.pairs)

    @property
    def wins(self) -> int:
        return 2 * self.pairs.won + self.pairs.split

    @property
    def win_rate(self) -> float | None:
        return self.wins / self.games if self.games else None

    @property
    def games_wanted(self) -> int:
        return self.games if self.finished else 2 * next_look(sum(self.pairs))

    def reaches(self, threshold: Threshold) -> bool:
        return self.win_rate is not None and self.win_rate >= threshold.wins

    def reaches_unaided(self, threshold: Threshold) -> bool:
        """Whether it would, had it lost every game that the yardstick forfeited."""
        unaided = self.wins - self.wins_by_forfeit
        return bool(self.games) and unaided / self.games >= threshold.wins

    def is_close_to(self, threshold: Threshold) -> bool:
        return self.finished and not WinRateEstimate.of(*self.pairs).is_clear_of(threshold.wins)


def measure(
    bot: Player, yardstick: Player, thresholds: Sequence[Threshold], results: Results
) -> Measurement:
    """Run the test of one bot against one yardstick on the games so far.

    Games count in their order and only at the test's looks, so timing cannot sway it.
    """
    pairing = Pairing.of(bot, yardstick)
    outcomes = results.get(pairing, Outcomes())
    rates = [threshold.wins for threshold in thresholds if threshold.yardstick == yardstick]
    pairs = Pairs()
    while True:
        look = next_look(sum(pairs))
        counted = outcomes.until(look).pairs
        if sum(counted) < look:
            return Measurement(pairs, finished=False)
        pairs = counted if bot == pairing.first else counted.reversed()
        if WinRateEstimate.of(*pairs).decides(rates):
            return Measurement(pairs, finished=True)


@dataclass(frozen=True)
class Assessment:
    """How one bot stands against every threshold. It has no mark until it is finished."""

    thresholds: Sequence[Threshold]
    measurements: dict[Player, Measurement]  # by yardstick

    @property
    def finished(self) -> bool:
        return all(measurement.finished for measurement in self.measurements.values())

    @property
    def mark(self) -> str | int | float | None:
        return self._highest.mark if self._highest and not self.is_withheld else None

    @property
    def is_withheld(self) -> bool:
        """Whether its mark would rest on games that a yardstick forfeited."""
        highest = self._highest
        return highest is not None and not self.of(highest).reaches_unaided(highest)

    @property
    def close(self) -> bool:
        """Whether the games could not tell the bot from a threshold that could change its mark."""
        deciding = self.thresholds[max(self._passed - 1, 0) :]
        return self.finished and any(self.of(each).is_close_to(each) for each in deciding)

    @property
    def next(self) -> Threshold | None:
        """The threshold after the last one that is reached."""
        above = self.thresholds[self._passed :]
        return above[0] if above and self.finished and not self.is_withheld else None

    def of(self, threshold: Threshold) -> Measurement:
        return self.measurements[threshold.yardstick]

    @property
    def _highest(self) -> Threshold | None:
        """The last threshold that is reached, once the games are over."""
        return self.thresholds[self._passed - 1] if self._passed and self.finished else None

    @property
    def _passed(self) -> int:
        """The place of the last threshold that is reached, from 1."""
        places = enumerate(self.thresholds, 1)
        return max((place for place, each in places if self.of(each).reaches(each)), default=0)


def yardsticks_of(thresholds: Sequence[Threshold]) -> list[Player]:
    return list(dict.fromkeys(threshold.yardstick for threshold in thresholds))


def assess(
    bot: Player,
    thresholds: Sequence[Threshold],
    results: Results,
    forfeits: Callable[[Pairing], Collection[int]],
) -> Assessment:
    """The bot's assessment. `forfeits` gives the numbers of a pairing's forfeited games."""
    measurements = {}
    for yardstick in yardsticks_of(thresholds):
        measured = measure(bot, yardstick, thresholds, results)
        pairing = Pairing.of(bot, yardstick)
        numbers = forfeits(pairing) if measured.games else ()  # or the store may not know the bot
        forfeited = {number for number in numbers if number < measured.games}
        winners = dict(results[pairing].winners()) if forfeited else {}
        own_side = int(bot != pairing.first)
        by_forfeit = sum(winners[number] == own_side for number in forfeited)
        measurements[yardstick] = replace(measured, wins_by_forfeit=by_forfeit)
    return Assessment(thresholds, measurements)


@dataclass(frozen=True)
class MarkRow:
    person: MarkedPerson
    assessment: Assessment | None = None  # None if they have no bot that can play
    forfeits: int = 0  # by their bot, in the counted games
    skipped: int = 0  # those of the forfeits that were not played
    yardstick_forfeits: int = 0  # a mark that would rest on these is withheld
    resembles: tuple[str, ...] = ()  # the names of bots that theirs may be a copy of
    fault: str = ""  # the commonest one behind `forfeits`
    chosen_file: str | None = None  # the file that played, if another could have been the bot
    # On a ladder without thresholds: their entrant's cells in the final's ranking, by heading.
    ranking: Mapping[str, object] = field(default_factory=dict)
    folder: Path | None = None  # the results folder with its games
    awaited: bool = False  # they have a later deadline, and their mark is still to come

    @property
    def mark(self) -> str | int | float | None:
        return self.assessment.mark if self.assessment else None


@dataclass(frozen=True)
class MarkSheet:
    name: str
    thresholds: Sequence[Threshold]
    rows: Sequence[MarkRow]


def mark_sheet(store: Store, people: Sequence[MarkedPerson] | None = None) -> MarkSheet:
    """A row for each of `people`, by name. By default they are those that the store knows."""
    thresholds = store.settings.marks.thresholds
    if people is None:
        people = store.settings.marks.people
    bots = {person.player for person in people if person.player}
    results = store.outcomes({*bots, *yardsticks_of(thresholds)})

    def row(person: MarkedPerson) -> MarkRow:
        if not person.player:
            return MarkRow(person)
        assessment = assess(person.player, thresholds, results, store.forfeits)
        forfeits = _forfeits(store, person.player, assessment)
        own = [forfeit for player, forfeit in forfeits if player == person.player]
        entry = store.entries.get(person.player)
        return MarkRow(
            person,
            assessment,
            forfeits=len(own),
            skipped=sum(forfeit.kind is FaultKind.SKIPPED for forfeit in own),
            yardstick_forfeits=len(forfeits) - len(own),
            fault=_commonest_fault(own),
            chosen_file=entry.chosen_file if entry else None,
            folder=store.folder,
        )

    by_name = sorted(people, key=lambda person: (fold(person.name), person.entrant))
    return MarkSheet(store.settings.name, thresholds, list(map(row, by_name)))


def _commonest_fault(forfeits: Sequence[Forfeit]) -> str:
    """The words of the commonest fault. Skipped games only follow from others, and don't count."""
    details = Counter(one.detail for one in forfeits if one.kind is not FaultKind.SKIPPED)
    return max(details, key=details.__getitem__, default="")


def _forfeits(store: Store, bot: Player, assessment: Assessment) -> list[tuple[Player, Forfeit]]:
    """Who forfeited and why, for each counted game that ended so."""
    found = []
    for yardstick, measurement in assessment.measurements.items():
        pairing = Pairing.of(bot, yardstick)
        if measurement.games and store.forfeits(pairing):
            games = (record.played for record in store.records(pairing, 0, measurement.games))
            found += [
                (pairing.seated(game.number)[game.forfeit.seat], game.forfeit)
                for game in games
                if game.forfeit
            ]
    return found
