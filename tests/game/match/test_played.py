import pytest

from arena.game.match.played import (
    FaultKind,
    Forfeit,
    Played,
    is_well_formed,
    pack_action,
    pack_end,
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
