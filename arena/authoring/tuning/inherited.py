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

    def could_be_proposed(candidate: Player) -> bool:
        tuned = {each.name: options[candidate].get(each.name) for each in parameters}
        in_range = all(each.holds(tuned[each.name]) for each in parameters)
        return in_range and options[candidate] == {**bot.options, **tuned}

    if not all(map(could_be_proposed, options)):
        return []
    # Only probes play the first games. They are at the ends of the ranges, and so reveal them.
    probes = who_played(range(BLOCK))
    for parameter in parameters:
        probed = {options[probe][parameter.name] for probe in probes}
        if probed and not {parameter.low, parameter.high} <= probed:
            return []
    generations = []
    for generation in range(budget.generations):
        games = budget.games_of(generation)
        candidates = who_played(games)
        went_on = who_played(range(games.stop, games.stop + BLOCK))
        # If they all went on, its generations were longer than those of this budget.
        if len(candidates) < 2 or set(candidates) <= set(went_on):
            break
        generations.append(candidates)
    return generations
