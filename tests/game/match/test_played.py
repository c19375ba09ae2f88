import pytest

from arena.game.match.played import (
    FaultKind,
    Forfeit,
    Played,
    is_well_formed,
    pack_action,
    pack_end,
    skipped,
    streaks_after,
    unpack,
)

CRASH = Forfeit(0, FaultKind.CRASH, "oops")


def test_packed_hands_come_back():
    actions = [(1, "propose"), (0, "accept"), (1, "7C 8D KS"), (0, "none"), (0, "7C 8C")]
    packed = b"".join(pack_action(*action) for action in actions) + pack_end((0, 63))
    packed += pack_action(1, "KS") + pack_end((2, 63))
    assert list(unpack(packed)) == [(actions, (0, 63)), ([(1, "KS")], (2, 63))]
    assert pack_action(1, "7C 8D") == b"\xc0\x49"


@pytest.mark.parametrize(
    ("winner", "packed", "forfeit", "is_whole"),
    [
        (0, pack_end((5, 3)), None, True),
        (1, pack_end((0, 1)) + pack_end((4, 6)), None, True),
        (1, b"", CRASH, True),
        (1, pack_end((5, 4)), None, False),
        (0, b"", None, False),
        (2, b"", CRASH, False),
        (1, "", CRASH, False),
        (1, b"\x00", CRASH, False),
    ],
)
def test_a_stored_game_is_well_formed(winner, packed, forfeit, is_whole):
    assert is_well_formed(Played(0, winner, packed, forfeit), target=5) is is_whole


def test_a_streak_follows_the_player_and_ends_with_any_other_game():
    assert streaks_after((2, 3), Played(0, 1, b"", CRASH)) == (3, 0)
    assert streaks_after((2, 3), Played(1, 1, b"", CRASH)) == (0, 4)
    assert streaks_after((2, 3), Played(0, 1, b"")) == (0, 0)


@pytest.mark.parametrize(
    ("number", "streaks", "loser"), [(6, (5, 0), 0), (7, (5, 0), 1), (6, (0, 5), 1)]
)
def test_after_five_faults_in_a_row_games_are_skipped(number, streaks, loser):
    forfeit = Forfeit(loser, FaultKind.SKIPPED, "it had faulted in 5 games in a row")
    assert skipped(number, streaks) == Played(number, 1 - loser, b"", forfeit)
    assert skipped(number, (4, 0)) is None
