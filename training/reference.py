"""Write luck/endings.json: how the reference's hands end, for each `dealer_min_discard`.

No other rule changes how it plays. This takes about a minute.
"""

import json

import numpy as np

from arena import Hand, Rules
from arena.game.batch.convert import from_hands
from arena.game.batch.playing import play_out
from arena.game.engine.cards import DECK
from arena.tournament.luck.values import ENDINGS, REFERENCE, sample

DECKS = 500  # at once
ROUNDS = 60  # for each rank that may be turned
ROLES = None, "elder", "dealer"
PLACES = np.array([1, 2, 0])  # in ROLES, of the elder, the dealer and nobody
RESULTS = np.array([0, 1, 1, 2, 2, 3])  # by the elder's tricks, as in `engine.chances.ENDINGS`


def endings(min_discard: int, rounds: int = ROUNDS) -> list[list[object]]:
    rng = np.random.default_rng(min_discard)
    counts = np.zeros((4, 3, 4), np.int64)  # the fourth king is the turned one
    cards = np.tile(np.uint32(1) << np.arange(32, dtype=np.uint32), (DECKS, 1))
    for rank in [*range(8)] * rounds:
        others = DECK[:rank] + DECK[rank + 1 :]
        dealt = Hand(
            [*others[:10], DECK[rank], *others[10:]], Rules(dealer_min_discard=min_discard)
        )
        positions = from_hands([dealt]).take(np.zeros(DECKS, np.intp))
        hands = sample(positions, positions.turned, rng.permuted(cards, axis=1))
        play_out(hands, REFERENCE)
        king = np.where(DECK[rank] == "KC", 3, PLACES[hands.king])
        np.add.at(counts, (king, PLACES[hands.vulnerable()], RESULTS[hands.tricks[0]]), 1)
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
