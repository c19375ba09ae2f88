import shutil
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from arena.ladder.registry.registry import Registry
from arena.ladder.service import lineup
from arena.ladder.service.timed_final import FinalLimits, duration, next_size
from arena.tournament.config.ladder import Final
from arena.tournament.loading import load_ladder
from tests.helpers import DATA


def lineup_of(snapshot, ranks, most, names=None):
    keys = {key: key for key in snapshot.by_key}
    return lineup.lineup_of(snapshot, ranks, most, names or keys)


def test_the_final_admits_the_house_and_the_best_entrants(registry):
    for name in "Worst", "Best", "Unranked", "Second", "Hidden", "Benched", "Withdrawn":
        version = registry.accept(registry.upload(name))
    registry.versions.withdraw(registry.entrant("Withdrawn"))
    registry.versions.bench(replace(version.entry, name="Benched", digest="digest6"), "why")
    registry.versions.set_house_bots([replace(version.entry, name="house")])
    registry.entrants.hide(registry.entrant("Hidden"), True)
    registry.entrants.rename(registry.entrant("Best"), "Renamed")
    registry.entrant("Idle")
    ranks = {"Hidden": 1, "Best": 2, "Second": 3, "Worst": 4, "house": 5}

    chosen = lineup_of(registry.snapshot(), ranks, most=2)
    assert [entry.name for entry in chosen.bots] == ["Best", "Second", "house"]
    assert chosen.left_out == {
        "Worst": "not among the ladder's best 2 entrants",
        "Unranked": "not among the ladder's best 2 entrants",
        "Benched": "benched, because it kept faulting",
        "Withdrawn": "withdrawn",
        "Idle": "no accepted upload",
    }
    assert len(lineup_of(registry.snapshot(), ranks, most=None).bots) == 5


@pytest.mark.parametrize(("late", "words"), [(False, "for practice only"), (True, "no accepted")])
def test_a_practice_upload_is_named_if_it_came_before_the_deadline(registry, late, words):
    version = registry.accept(registry.upload("Ada", practice=True))
    closes = version.uploaded + (-60 if late else 60)
    registry.settings.move_deadline(datetime.fromtimestamp(closes, UTC))
    assert words in lineup_of(registry.snapshot(), {}, None).left_out["Ada"]


def test_a_final_that_a_release_finished_stays_finished_under_the_same_terms(desk):
    shutil.copy(DATA / "ladder-1.db", desk.path / "ladder.db")
    with closing(Registry(desk.path)) as registry:
        snapshot = registry.snapshot()

    def fingerprint(games=4, final="games: 4", more=""):
        text = f"bots: []\ngames: {games}\nladder: {{final: {{{final}}}}}\n{more}"
        config = load_ladder(desk.write("cup.yaml", text))
        names = {key: entrant.name for key, entrant in snapshot.by_key.items()}
        return lineup.fingerprints(lineup_of(snapshot, {}, None, names), config)[1]

    assert fingerprint() == fingerprint(games=6) == snapshot.final
    others = [
        fingerprint(games=2),
        fingerprint(final="games: 4, top: 1"),
        fingerprint(final="games: 4, within: 1h"),
        fingerprint(more="marks: [{mark: pass, against: builtin:greedy, wins: 45%}]"),
        fingerprint(more="marks: [{mark: pass, against: builtin:greedy, wins: 50%}]"),
    ]
    assert len({snapshot.final, *others}) == 6


@pytest.mark.parametrize(
    ("within", "seconds"), [(None, (60, 600)), (100, (60, 100)), (1, (12, 12))]
)
def test_how_long_a_final_takes(within, seconds):
    terms = Final(games=100, within=within)
    assert duration([1, 2, 3], 10, terms, workers=2) == seconds


@pytest.mark.parametrize(
    ("size", "spent", "then"),
    [
        (2, 0, 4),  # it doubles
        (16, 1, 20),  # up to the first games
        (20, 1, 30),  # and then grows by half
        (90, 1, 100),
        (100, 1, 100),
        (10, 50, 16),  # half of the time that is left
        (10, 80, 12),
        (10, 90, 10),
        (10, 200, 10),
    ],
)
def test_the_rounds_of_a_timed_final(size, spent, then):
    assert next_size(size, spent, FinalLimits(first_games=20, most_games=100, seconds=100)) == then
