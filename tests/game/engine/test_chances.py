import pytest

from arena import Rules, winning_chance


@pytest.mark.parametrize(
    ("score", "chance"),
    [
        ((0, 0), 0.5014804016803792),
        ((90, 99), 0.0067510818158999265),
        ((99, 97), 0.8027464911173287),
        ((99, 99), 0.5711857628474305),
    ],
)
def test_the_chances_stay_the_same_to_the_last_bit_since_the_experts_play_hangs_on_them(
    score, chance
):
    assert winning_chance(score, dealer=True, rules=Rules(target=100)) == chance
