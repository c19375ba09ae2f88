import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.game.match.pairing import Pairing, Player, side_in
from arena.game.match.played import FaultKind, Forfeit, Played
from arena.tournament.workers.blocks import Block, culprit_of

AB = Pairing(Player("a"), Player("b"))


def test_the_rest_of_a_block_has_its_place():
    rest = Block(AB, range(47, 60))
    assert (rest.games, rest.place) == (13, (AB, 40))


@pytest.mark.parametrize(("number", "culprit", "loser"), [(6, 0, 0), (7, 0, 1), (6, 1, 1)])
def test_after_five_faults_in_a_row_games_are_skipped(number, culprit, loser):
    culprits = dict.fromkeys(range(number - 5, number), culprit)
    forfeit = Forfeit(loser, FaultKind.SKIPPED, "it had faulted in 5 games in a row")
    assert Block(AB, [number], culprits).forfeit_if_skipped() == Played(
        number, 1 - loser, b"", forfeit
    )
    for other in None, 1 - culprit:
        assert Block(AB, [number], culprits | {number - 5: other}).forfeit_if_skipped() is None


def test_a_streak_ends_with_its_block():
    assert Block(AB, [22], dict.fromkeys(range(22), 0)).forfeit_if_skipped() is None


def halves(block):
    return block.half(0), block.half(1)


def play(block, faults):
    """The games that a referee plays, where `faults` says who would forfeit each."""
    games = []
    while block.numbers and not block.needs_other_half():
        number = block.numbers[0]
        culprit = faults[number]
        fault = None if culprit is None else Forfeit(side_in(culprit, number), FaultKind.CRASH, "")
        games.append(block.forfeit_if_skipped() or Played(number, 0, b"", fault))
        block = block.after(games[-1])
    return games


@given(st.lists(st.sampled_from([0, 0, 0, 0, 1, None]), min_size=20, max_size=20))
def test_halves_and_then_what_they_leave_give_the_games_of_the_whole(faults):
    whole = Block(AB, range(20))
    games = [game for half in halves(whole) for game in play(half, faults)]
    culprits = {game.number: culprit_of(game) for game in games}
    left = Block(AB, [number for number in range(20) if number not in culprits], culprits)
    games += [game for half in halves(left) for game in play(half, faults)]
    assert sorted(games) == play(whole, faults)


def test_halves_cost_a_hopeless_bot_no_more_faults():
    even, odd = (play(half, [0] * 20) for half in halves(Block(AB, range(20))))
    assert [game.number for game in even + odd] == [0, 2, 4, 1, 3]
