from itertools import combinations

from arena.game.match.pairing import Pairing
from arena.tournament.loading import load_config
from arena.tournament.opening import running
from arena.tournament.runner import Watcher


class Relay:
    """The third bot joins, and the first leaves, long before the first two have played out."""

    def __init__(self, store, entries):
        self.store, self.late = store, entries[2]
        self.players = [store.enter(entry) for entry in entries[:2]]
        self.opening = Pairing.of(*self.players)
        self.sizes = {self.opening: 1_000_000}

    def wanted(self, results, caught_up):
        if self.opening in self.sizes and self.opening in results:
            self.players.append(self.store.enter(self.late))
            self.sizes = {Pairing.of(*self.players[1:]): 30}
        return self.sizes


def test_bots_join_and_leave_while_the_workers_play(desk):
    config = load_config(desk.config("builtin:greedy", "builtin:hoyle", "builtin:random"))
    with running(config, desk.path / "results", Watcher()) as tournament:
        store = tournament.store
        tournament.runner.play(relay := Relay(store, config.bots))
        stored = store.outcomes(relay.players)
    begun, never, joined = (stored.get(Pairing.of(*two)) for two in combinations(relay.players, 2))
    assert 0 < len(begun) < 100_000 and never is None and len(joined) == 30
