"""Whether the ladder's matchmaker places newcomers quickly, and whether resubmitting pays.

    python -m benchmarks.matchmaking

The matchmaker and the ratings are the real ones. Pairs are drawn from known skills.
"""

from collections.abc import Callable
from itertools import count
from random import Random
from statistics import NormalDist, fmean, stdev

from arena.game.match.pairing import Pairing, Player
from arena.ladder.service.matchmaking import BotEstimate, Matchmaker
from arena.tournament.results.standings import tally_of
from arena.tournament.schedule import lacking
from arena.tournament.stats.intervals import certainty
from arena.tournament.stats.outcomes import Outcomes
from arena.tournament.stats.ratings import BETA, converged
from benchmarks.simulations import odds

_PAIRS = (0, 1), (1, 0), (0, 0)  # the seats that win a pair which is won, lost and split
_RATE_EVERY = 2000  # games, unless a newcomer waits
_MOVE = 0.0005  # seconds, which makes about 70 games a second


class Simulated:
    """A ladder with one worker, whose bots are called 0, 1, 2 and so on."""

    def __init__(self, bots: int, spread: float, seed: int) -> None:
        self.rng = Random(seed)
        self.skills: dict[Player, float] = {}
        self.active: dict[str, Player] = {}
        self.estimates: dict[Player, BotEstimate] = {}
        self.results: dict[Pairing, Outcomes] = {}
        self.games = 0
        self._matchmaker = Matchmaker(Random(seed))
        self._editions = count()
        self._rated_at = 0
        for bot in range(bots):
            self.upload(str(bot), self.rng.gauss(0, spread))

    def upload(self, name: str, skill: float) -> Player:
        player = Player(name, "", next(self._editions))
        self.skills[player] = skill
        self.estimates[player] = BotEstimate()
        self.activate(player)
        return player

    def activate(self, player: Player) -> None:
        self.active.pop(player.name, None)
        self.active[player.name] = player
        self._matchmaker.set_players({one: self.estimates[one] for one in self.active.values()})

    def rating(self, player: Player) -> float:
        return self.estimates[player].mu - 3 * self.estimates[player].sigma

    def rank(self, name: str) -> int:
        own = self.rating(self.active[name])
        return 1 + len([other for other in self.active.values() if self.rating(other) > own])

    def play(self, pairing: Pairing, games: int) -> None:
        lead = self.skills[pairing.first] - self.skills[pairing.second]
        chances = odds(NormalDist(0, 2**0.5 * BETA).cdf(lead))
        outcomes = self.results.setdefault(pairing, Outcomes())
        for seats in self.rng.choices(_PAIRS, chances, k=games // 2):
            for seat in seats:
                outcomes.add(len(outcomes), seat)
        self.games += games

    def rate(self) -> None:
        field = [*self.active.values()]
        counted = [*field, *sorted(self.skills.keys() - field)]
        tally = tally_of(counted, self.results)
        fit = converged(tally)
        games = tally.by_bot(*[tally.wins.sum(axis=1)] * 2)
        best, worst = certainty(tally, fit, fit).of_first(len(field)).rank_ranges().T
        for n, player in enumerate(counted):
            in_doubt = n >= len(field) or best[n] < worst[n]
            self.estimates[player] = BotEstimate(
                fit.mu[n], fit.sigma[n], int(games[n]), in_doubt, _MOVE
            )
        self._matchmaker.take_ratings(self.estimates, self.results)
        self._rated_at = self.games

    def run(self, games: int, until: Callable[[], bool] = lambda: False) -> bool:
        """For about so many games. True if it came to rest before that."""
        end = self.games + games
        self.rate()
        while self.games < end and not until():
            due = lacking(self._matchmaker.wanted(self.results, 1), self.results)
            if not due and self._rated_at == self.games:
                return True
            if due:
                self.play(*next(iter(due.items())))
                self._matchmaker.finish(self.results)
            if not due or self._matchmaker.unrated or self.games > self._rated_at + _RATE_EVERY:
                self.rate()
        self.rate()
        return False


def by_the_matchmaker(ladder: Simulated, new: Player) -> None:
    ladder.run(10**6, until=lambda: ladder.estimates[new].is_firm)


def by_random_pairing(ladder: Simulated, new: Player) -> None:
    field = [*ladder.active.values()]
    while not ladder.estimates[new].is_firm:
        own_pairs = 0
        while own_pairs < 5:
            pairing = Pairing.of(*ladder.rng.sample(field, 2))
            ladder.play(pairing, 2)
            own_pairs += new in pairing
        ladder.rate()


def placing(
    place: Callable[[Simulated, Player], None], bots: int, spread: float, runs: int
) -> tuple[float, float]:
    """A newcomer's games until it is placed, and the whole ladder's."""
    own = []
    in_all = []
    for seed in range(runs):
        ladder = Simulated(bots, spread, seed)
        ladder.run(500 * bots)
        skills = Random(-seed)
        for number in range(5):
            before = ladder.games
            ladder.active.pop(f"new {number - 1}", None)
            new = ladder.upload(f"new {number}", skills.gauss(0, spread))
            place(ladder, new)
            own.append(ladder.estimates[new].games)
            in_all.append(ladder.games - before)
    return fmean(own), fmean(in_all)


def never(ladder: Simulated, last: bool) -> None:
    pass


def always(ladder: Simulated, last: bool) -> None:
    ladder.upload("twin", ladder.skills[ladder.active["0"]])


def while_behind(ladder: Simulated, last: bool) -> None:
    if ladder.rank("twin") > ladder.rank("0"):
        always(ladder, last)


def back_to_the_luckiest(ladder: Simulated, last: bool) -> None:
    if last:
        versions = (player for player in ladder.skills if player.name == "twin")
        ladder.activate(max(versions, key=ladder.rating))
    else:
        always(ladder, last)


def resubmitting(
    habit: Callable[[Simulated, bool], None], between: int, runs: int
) -> tuple[float, float, float]:
    """Among 12 bots, a twin of bot 0 has ten chances to upload itself again.

    Returns the places by which it ends ahead of bot 0, their standard error, and the share of
    those games that others played among themselves.
    """
    gains = []
    shares = []
    for seed in range(runs):
        ladder = Simulated(11, 0.5, seed)
        always(ladder, False)
        ladder.run(10_000)
        before = ladder.games
        others = _without_the_twin(ladder)
        for turn in range(10):
            habit(ladder, turn == 9)
            ladder.run(between)
        gains.append(ladder.rank("0") - ladder.rank("twin"))
        shares.append((_without_the_twin(ladder) - others) / (ladder.games - before))
    return fmean(gains), stdev(gains) / runs**0.5, fmean(shares)


def _without_the_twin(ladder: Simulated) -> int:
    return sum(len(games) for two, games in ladder.results.items() if "twin" not in two.names)


def main() -> None:
    print("to place a newcomer among 60: its games, and the ladder's")
    for spread in 1.5, 5.0:
        for place in by_the_matchmaker, by_random_pairing:
            own, in_all = placing(place, 60, spread, 6)
            name = place.__name__.replace("_", " ")
            print(f"  skills spread by {spread}, {name}: {own:.0f}, {in_all:,.0f}", flush=True)
    print("resubmitting: places gained on an equal bot, and the share of games left to the others")
    for between in 200, 4000:
        for habit in never, always, while_behind, back_to_the_luckiest:
            gain, error, share = resubmitting(habit, between, 40)
            words = f"{between:,} games apart, {habit.__name__.replace('_', ' ')}"
            print(f"  {words}: {gain:+.1f} ± {error:.1f}, {share:.0%}", flush=True)


if __name__ == "__main__":
    main()
