from contextlib import closing

import pytest

from arena.game.match.pairing import Pairing
from arena.game.match.played import Played, Series
from arena.players.entry import Entry
from arena.tournament.results.settings import StoredSettings
from arena.tournament.results.standings import stored_standings
from arena.tournament.results.store import Store


@pytest.mark.parametrize("ladder", [True, False])
def test_on_a_ladder_the_games_of_retired_versions_still_count(tmp_path, ladder):
    strong, weak, retired = (Entry(name, "", name, ("x",)) for name in ("b", "a", "retired"))
    with closing(Store(tmp_path, writing=True)) as store:
        store.rank([strong, weak], StoredSettings(seed="1", count_retired=ladder))
        for entry, won in (strong, 80), (weak, 20):
            pairing = Pairing.of(store.player_for(entry), store.enter(retired))
            games = [Played(n, (n >= won) ^ n % 2, b"") for n in range(100)]
            store.add([Series(pairing, games)], [])
        standings, among_the_ranked = stored_standings(store)
        own = store.outcomes_of(store.player_for(weak))
    assert among_the_ranked == {}
    assert [games.wins for games in own.values()] == [(20, 80)] * ladder
    assert [(row.bot, row.wins, row.rank_range) for row in standings.ranking] == (
        [("b", 80, (1, 1)), ("a", 20, (2, 2))] if ladder else [("a", 0, (1, 2)), ("b", 0, (1, 2))]
    )
