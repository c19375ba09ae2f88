"""Write arena/luck/endings.json: how the reference's hands end, for each `dealer_min_discard`.

No other rule changes how it plays. This takes about a minute.
"""

import json

import numpy as np

from arena.luck.playouts import SAMPLES, Position, Stage, play_out
from arena.luck.values import ENDINGS

DECKS = 500  # at once
ROUNDS = 60  # for each rank that may be turned
ROLES = None, "elder", "dealer"
RESULTS = np.array([0, 1, 1, 2, 2, 3])  # by the elder's tricks, as in `engine.chances.ENDINGS`


def endings(min_discard: int, rounds: int = ROUNDS) -> list[list[object]]:
    rng = np.random.default_rng(min_discard)
    counts = np.zeros((4, 3, 4), np.int64)  # the fourth king is the turned one
    cards = np.tile(np.uint32(1) << np.arange(32, dtype=np.uint32), (DECKS, 1))
    for rank in [*range(8)] * rounds:
        dealt = Position(0, 0, 0, 1 << rank, 0, 5, 5, Stage.PROPOSE, 21)
        king, vulnerable, tricks = play_out(
            np.tile(dealt, (DECKS, 1)), rng.permuted(cards, axis=1), min_discard, SAMPLES
        )
        np.add.at(counts, (king + 3 * (rank == 7), vulnerable, RESULTS[tricks]), 1)
    return [
        [king, vulnerable, *counts[k, v].tolist()]
        for k, king in enumerate([*ROLES, "turned"])
        for v, vulnerable in enumerate(ROLES)
    ]


def main() -> None:
    tables = (",\n  ".join(map(json.dumps, endings(fewest))) for fewest in range(6))
    ENDINGS.write_text("[[" + "],\n [".join(tables) + "]]\n")


if __name__ == "__main__":
    main()
