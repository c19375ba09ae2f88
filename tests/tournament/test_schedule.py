from arena.game.match.pairing import Block, Pairing, Player
from arena.tournament.formats import RoundRobin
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
    assert list(batches(wanted, results, taken={(BC, 0)})) == [
        [Block(AB, 27, 40)],
        [Block(AB, 40, 50)],
        [Block(BC, 20, 40)],
    ]


def test_every_pairing_gets_200_games_before_any_gets_more():
    blocks = [block for (block,) in batches({AB: 420, AC: 200}, {}, set())]
    assert [block.pairing for block in blocks] == [AB] * 10 + [AC] * 10 + [AB] * 11
    assert [block.start for block in blocks if block.pairing == AB] == list(range(0, 420, 20))


def test_an_order_is_kept_from_its_start():
    wanted = InOrder({BC: 60, AC: 40, AB: 44})
    wanted.start = 20
    results = {BC: outcomes("W" * 22)}
    assert lacking(wanted, results) == {BC: 38, AC: 20, AB: 24}
    assert list(batches(wanted, results, taken={(AC, 1)})) == [
        [Block(BC, 22, 40), Block(BC, 40, 60)],
        [Block(AB, 20, 40), Block(AB, 40, 44)],
    ]


def test_in_a_large_field_a_batch_is_one_bot_against_a_band():
    players = [Player(f"{number:02}") for number in range(17)]
    small = batches(RoundRobin(players[:16], 2).sizes, {}, set())
    assert {len(batch) for batch in small} == {1}
    large = list(batches(RoundRobin(players, 40).sizes, {}, set()))
    assert [len(batch) // 2 for batch in large] == [*range(1, 15), 14, 14, 1, 2]
    assert {block.pairing for block in large[15]} == {(one, players[16]) for one in players[:14]}
