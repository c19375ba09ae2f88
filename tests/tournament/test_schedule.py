from itertools import product

import pytest

from arena.game.match.pairing import Pairing, Player
from arena.tournament import schedule
from arena.tournament.formats import Gauntlet, RoundRobin
from arena.tournament.schedule import InOrder, lacking
from arena.tournament.stats.outcomes import Outcomes
from arena.tournament.workers.blocks import Block
from tests.helpers import outcomes

A, B, C = map(Player, "abc")
AB = Pairing(A, B)
AC = Pairing(A, C)
BC = Pairing(B, C)


def batches(wanted, results, taken=(), workers=2, capacity=32):
    found = schedule.batches(wanted, results, taken, workers, capacity, lambda block: block)
    return [[one._replace(numbers=list(one.numbers)) for one in batch] for batch in found]


def block(pairing, start, stop):
    return Block(pairing, list(range(start, stop)))


def test_only_the_missing_games_of_blocks_are_played():
    wanted = {AB: 50, AC: 4, BC: 40}
    results = {AB: outcomes("W" * 27), AC: outcomes("W" * 6)}
    assert lacking(wanted, results) == {AB: 23, BC: 40}
    (batch,) = batches(wanted, results, taken={(BC, 0)}, workers=1, capacity=32)
    assert sorted(batch) == [block(AB, 27, 40), block(AB, 40, 50), block(BC, 20, 40)]


def test_a_block_with_one_half_stored_lacks_the_other():
    even_games = Outcomes((number, 0) for number in (0, 2, 4))
    assert batches({AB: 8}, {AB: even_games}) == [[Block(AB, [1, 3, 5, 6, 7])]]


def test_every_pairing_gets_200_games_before_any_gets_more():
    blocks = [block for batch in batches({AB: 420, AC: 200}, {}) for block in batch]
    assert [block.pairing for block in blocks] == [AB] * 10 + [AC] * 10 + [AB] * 11
    assert [block.block_start for block in blocks if block.pairing == AB] == list(range(0, 420, 20))


def test_an_order_is_kept_from_its_start():
    wanted = InOrder({BC: 60, AC: 40, AB: 44})
    wanted.start = 20
    results = {BC: outcomes("W" * 22)}
    assert lacking(wanted, results) == {BC: 38, AC: 20, AB: 24}
    assert batches(wanted, results, taken={(AC, 20)}) == [
        [block(BC, 22, 40), block(BC, 40, 60)],
        [block(AB, 20, 40), block(AB, 40, 44)],
    ]


def starts(batch, capacity):
    """How many processes one worker starts, if it ends those that were used longest ago."""
    alive = {}
    started = 0
    for block in batch:
        for process in product(block.pairing, {number % 2 for number in block.numbers}):
            started += 0 if alive.pop(process, None) else 1
            alive[process] = True
        while len(alive) > capacity:
            del alive[next(iter(alive))]
    return started


@pytest.mark.parametrize(
    ("workers", "expected", "real", "most"),
    [
        (2, 1000, 1000, 200),
        (2, 50, 50, 350),
        (2, 50, 36, 2800),
        (2, 4, 4, 5100),
        (1, 1000, 1000, 200),
        (3, 1000, 1000, 500),
        (8, 1000, 1000, 620),
    ],
)
def test_a_hundred_bots_start_few_processes(workers, expected, real, most):
    wanted = RoundRobin([Player(f"{number:02}") for number in range(100)], 4).sizes
    shares = batches(wanted, {}, workers=workers, capacity=expected)
    games = [(block.pairing, n) for batch in shares for block in batch for n in block.numbers]
    assert sorted(games) == sorted(product(wanted, range(4)))
    assert len(shares) == workers and max(map(len, shares)) - min(map(len, shares)) < workers
    assert sum(starts(batch, real) for batch in shares) <= most


def test_in_a_gauntlet_each_bot_meets_all_challengers_before_it_is_ended():
    wanted = Gauntlet([Player(f"{n:02}") for n in range(100)], 4, ["05", "50", "95"]).sizes
    (batch,) = batches(wanted, {}, workers=1, capacity=12)
    assert starts(batch, 12) == 2 * 100
