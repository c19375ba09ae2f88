"""Print the ENDINGS table of arena/game/engine/chances.py."""

from collections import defaultdict
from random import Random

from arena import Hand, load_bot
from training.local import play_out, shuffled

HANDS = 200_000
ROLES = {0: "dealer", 1: "elder", None: None}


def main() -> None:
    rng = Random("endings")
    hoyle = load_bot("builtin:hoyle")
    endings: dict[tuple[str | None, str | None], list[int]] = defaultdict(lambda: [0] * 4)
    for _ in range(HANDS):
        hand = play_out(Hand(shuffled(rng)), [hoyle, hoyle])
        king = "turned" if hand.turned[0] == "K" else ROLES[hand.king]
        endings[king, ROLES[hand.vulnerable]][(0, 1, 1, 2, 2, 3)[hand.tricks[1]]] += 1
    for key in sorted(endings, key=str):
        print(f"    {key}: {tuple(round(count * 10_000 / HANDS) for count in endings[key])},")


if __name__ == "__main__":
    main()
