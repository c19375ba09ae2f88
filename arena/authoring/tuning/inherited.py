"""The generations of a tuning that was begun by a release which searched by CMA-ES.

Those candidates cannot be proposed again, but the surface can be fitted to any settings' games.
That release shared out its games as `Budget` does, and called its settings NAME-candidate.
"""

from collections.abc import Sequence

from arena.authoring.tuning.budget import Budget
from arena.authoring.tuning.parameters import Parameter
from arena.authoring.tuning.trial import Trial
from arena.hosting.entry import Entry
from arena.match.pairing import BLOCK, Player
from arena.results.store import Results, Store


def inherited_generations(
    store: Store,
    results: Results,
    bot: Entry,
    opponents: Sequence[Player],
    parameters: Sequence[Parameter],
    budget: Budget,
) -> list[list[Player]]:
    """The candidates of each generation that has been played, if the flags were the same."""
    options = {
        player: entry.options
        for player, entry in store.entries.items()
        if entry.name.rstrip("+") == f"{bot.name}-candidate" and entry.program == bot.program
    }

    def who_played(games: range) -> list[Player]:
        return [one for one in options if Trial([one], opponents, games).is_played(results)]

    def fits(candidate: Player) -> bool:
        its = options[candidate]
        tuned = {each.name: its.get(each.name) for each in parameters}
        in_range = all(each.holds(tuned[each.name]) for each in parameters)
        return in_range and its == {**bot.options, **tuned}

    if not all(map(fits, options)):
        return []
    probes = who_played(range(BLOCK))  # they tried the ends of the ranges that it had
    for each in parameters:
        if probes and not {each.low, each.high} <= {options[probe][each.name] for probe in probes}:
            return []
    generations = []
    for generation in range(budget.generations):
        games = budget.games_of(generation)
        candidates = who_played(games)
        ended_here = set(candidates).difference(who_played(range(games.stop, games.stop + BLOCK)))
        if len(candidates) < 2 or not ended_here:
            break
        generations.append(candidates)
    return generations
