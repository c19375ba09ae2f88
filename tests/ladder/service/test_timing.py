import pytest

from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import Played, Series
from arena.ladder.service.rating import pause_between_ratings
from arena.ladder.service.timing import Timing
from tests.ladder.service.conftest import plain


def games(number, move_seconds):
    series = Series(Pairing(Player("Ada", "a"), Player("Bo", "b")), [Played(0, 0, b"")] * number)
    series.clocks[0].add_batch(14 * number * move_seconds, 14 * number)
    return [series]


def test_a_bot_is_as_slow_as_its_recent_games():
    timing = Timing(lambda: 0)
    timing.guess("a", 0.9)
    assert timing.is_slow("b", "a") and not timing.is_slow("b")
    timing.stored(games(10_000, 0.001))
    timing.guess("a", 0.9)
    assert timing.game_seconds("a") == pytest.approx(0.014, rel=0.05)
    timing.stored(games(1, 0.9))
    assert timing.is_slow("a")


def test_the_use_of_time_and_the_pace_are_recent_ones():
    now = [0]
    timing = Timing(lambda: now[0])
    timing.stored(games(200, 1))
    assert timing.used == {"Ada": 2800, "Bo": 0}
    now[0] = 9
    timing.stored(games(100, 1))
    assert timing.used["Ada"] == 2100
    assert timing.games_a_second() == 30
    now[0] = 11
    assert timing.games_a_second() == 10


def test_ratings_take_a_bounded_part_of_the_time():
    assert pause_between_ratings(3, is_awaited=True) == 6
    assert pause_between_ratings(3, is_awaited=False) == 36
    assert pause_between_ratings(0.01, is_awaited=False) == 1


def test_slow_house_bots_never_hold_every_worker(ladder, desk, monkeypatch):
    monkeypatch.setattr("arena.ladder.service.timing.SLOW_GAME", 0.3)
    sleepy = plain(before="import time").replace('== "act":', '== "act":\n        time.sleep(0.03)')
    desk.write("slow.py", sleepy)
    twins = [{"name": f"{name} twin", "path": f"{name}.py"} for name in ("slow", "house")]
    ladder = ladder(bots=["slow.py", "house.py", *twins], workers=2)
    held = set()

    def has_played():
        workers = ladder.service.activity().workers
        held.add(sum("slow" in str(pairings) for pairings in workers))
        return any(
            "slow" in row.bot and row.games for row in ladder.service.board.standings.ranking
        )

    ladder.run_until(has_played, tick=0.3)
    assert max(held) == 1
