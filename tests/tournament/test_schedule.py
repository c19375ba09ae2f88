import pytest

from arena.game.match.pairing import Block, Pairing, Player
from arena.tournament.formats import Gauntlet, RoundRobin
from arena.tournament.schedule import InOrder, batches, lacking
from tests.helpers import outcomes

A, B, C = map(Player, "abc")
AB = Pairing(A, B)
AC = Pairing(A, C)
BC = Pairing(B, C)


def test_only_the_missing_ends_of_blocks_are_played():
    wanted = {AB: 50, AC: 4, BC: 40}
    results = {AB: outcomes("W" * 27), AC: outcomes("W" * 6)}
    assert lacking(wanted, results) == {AB: 23, BC: 40}
    (batch,) = batches(wanted, results, taken={(BC, 0)}, workers=1, capacity=32)
    assert sorted(batch) == [Block(AB, 27, 40), Block(AB, 40, 50), Block(BC, 20, 40)]


def test_every_pairing_gets_200_games_before_any_gets_more():
    blocks = [block for batch in batches({AB: 420, AC: 200}, {}, set(), 2, 32) for block in batch]
    assert [block.pairing for block in blocks] == [AB] * 10 + [AC] * 10 + [AB] * 11
    assert [block.start for block in blocks if block.pairing == AB] == list(range(0, 420, 20))


def test_an_order_is_kept_from_its_start():
    wanted = InOrder({BC: 60, AC: 40, AB: 44})
    wanted.start = 20
    results = {BC: outcomes("W" * 22)}
    assert lacking(wanted, results) == {BC: 38, AC: 20, AB: 24}
    assert list(batches(wanted, results, taken={(AC, 1)}, workers=2, capacity=32)) == [
        [Block(BC, 22, 40), Block(BC, 40, 60)],
        [Block(AB, 20, 40), Block(AB, 40, 44)],
    ]


def starts(batch, capacity):
    """How many processes one worker starts, if it ends those that were used longest ago."""
    alive = {}
    started = 0
    for block in batch:
        for player in block.pairing:
            started += 0 if alive.pop(player, None) else 2
            alive[player] = True
        while 2 * len(alive) > capacity:
            del alive[next(iter(alive))]
    return started


@pytest.mark.parametrize(
    ("expected", "real", "most"), [(1000, 1000, 350), (50, 50, 660), (50, 36, 3000), (4, 4, 10_200)]
)
def test_a_hundred_bots_start_few_processes(expected, real, most):
    wanted = RoundRobin([Player(f"{number:02}") for number in range(100)], 4).sizes
    first, second = batches(wanted, {}, set(), workers=2, capacity=expected)
    assert sorted(block.pairing for block in first + second) == sorted(wanted)
    assert len(first) == len(second)
    assert starts(first, real) + starts(second, real) <= most


def test_in_a_gauntlet_each_bot_meets_all_challengers_before_it_is_ended():
    wanted = Gauntlet([Player(f"{n:02}") for n in range(100)], 4, ["05", "50", "95"]).sizes
    (batch,) = batches(wanted, {}, set(), workers=1, capacity=12)
    assert starts(batch, 12) == 2 * 100
