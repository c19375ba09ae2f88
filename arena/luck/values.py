"""The chance of the game in a position, when the reference plays on for both sides."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np

from arena.engine.cards import BIT, SUITS
from arena.engine.chances import dealer_chances
from arena.engine.hand import Hand
from arena.engine.rules import Rules, hand_points
from arena.engine.view import Phase
from arena.luck.playouts import DEALER, ELDER, NOBODY, SAMPLES, Position, Stage, play_out
from arena.luck.reference import Numbers
from arena.stats.adjusted import WIN

ENDINGS = Path(__file__).with_name("endings.json")  # made by `python -m training.reference`
_AT_ONCE = 16_000  # playouts, so that their arrays stay in the processor's cache
_STAGES = {
    Phase.PROPOSE: Stage.PROPOSE,
    Phase.RESPOND: Stage.RESPOND,
    Phase.DISCARD: Stage.DEALER_DISCARDS,
    Phase.KING: Stage.KING,
    Phase.PLAY: Stage.PLAY,
    Phase.OVER: Stage.PLAY,
}


class Valuer:
    """Collects positions, and values them all at once: seat 0's chance, out of `WIN`."""

    def __init__(self, rules: Rules, samples: int = SAMPLES) -> None:
        self._rules = rules
        self._samples = samples
        self._positions: list[Position] = []
        self._settings: list[tuple[int, int, int, int]] = []  # deck, dealer and the two scores
        self._decks: dict[tuple[str, ...], int] = {}

    def __len__(self) -> int:
        return len(self._positions)

    def add(self, hand: Hand, seen: int, king_to_come: bool = False) -> None:
        """Cards that are not `seen` are averaged over, wherever they are.

        Once the exchange ends, the hand's phase gives away whether the king is held.
        `king_to_come` leaves that open.
        """
        dealer, elder = hand.dealer, 1 - hand.dealer
        stage, held = _STAGES[hand.phase], hand.held
        if stage is Stage.DEALER_DISCARDS and hand.turn == elder:
            # An announced discard is all the same to the reference, who does not listen.
            stage = Stage.RESPOND if self._rules.announce_count else Stage.ELDER_DISCARDS
        elif stage is Stage.PLAY and king_to_come:
            stage = Stage.KING
        self._positions.append(
            Position(
                8 * SUITS.index(hand.turned[1]),
                held[elder] & seen,
                held[dealer] & seen,
                seen,
                BIT[hand.lead] if hand.lead else hand.picked,
                (held[elder] & ~seen).bit_count(),
                (held[dealer] & ~seen).bit_count(),
                stage,
                len(hand.stock),
                bool(hand.exchanges),
                NOBODY if hand.vulnerable is None else ELDER + (hand.vulnerable == dealer),
                stage < Stage.PLAY or (hand.turn == elder) == (hand.lead is None),
                hand.tricks[elder],
            )
        )
        deck = self._decks.setdefault(hand.deck, len(self._decks))
        self._settings.append((deck, dealer, hand.score[elder], hand.score[dealer]))

    def values(self) -> Numbers:
        decks = np.array([[BIT[card] for card in deck] for deck in self._decks], np.uint32)
        positions, settings = np.array(self._positions, np.int64), np.array(self._settings)
        values, step = np.zeros(len(self), np.int64), max(_AT_ONCE // self._samples, 1)
        for start in range(0, len(self), step):
            part = slice(start, start + step)
            deck, dealer, *score = settings[part].T
            king, vulnerable, tricks = play_out(
                positions[part], decks[deck], self._rules.dealer_min_discard, self._samples
            )
            stakes = _stakes(self._rules)
            rows = (score[0] * (self._rules.target + 1) + score[1])[:, None]
            elders = stakes.take(((rows * 3 + king) * 3 + vulnerable) * 6 + tricks)
            elder = elders.sum(axis=1) // self._samples
            values[part] = np.where(dealer, elder, WIN - elder)
        return values


def after_hand(hand: Hand) -> int:
    """Seat 0's chance before the next deal."""
    dealer = 1 - hand.dealer
    chance = int(_dealer_chances(hand.rules)[hand.score[dealer], hand.score[1 - dealer]])
    return WIN - chance if dealer else chance


@lru_cache(maxsize=4)
def _dealer_chances(rules: Rules) -> Numbers:
    """[the dealer's score, the elder's], also for games that are over.

    It comes from how the reference's own hands end, and so a deal is on average worth just this.
    """
    rows = json.loads(ENDINGS.read_text())[rules.dealer_min_discard]
    endings = {(king, vulnerable): counts for king, vulnerable, *counts in rows}
    table = np.zeros((rules.target + 5, rules.target + 5), np.int64)
    table[rules.target :] = WIN
    for score, chance in dealer_chances(rules, endings).items():
        table[score] = round(chance * WIN)
    return table


@lru_cache(maxsize=4)
def _stakes(rules: Rules) -> Numbers:
    """The elder's chance after the hand, by their score, the dealer's and the `Endings`."""
    size = rules.target + 1
    stakes = np.zeros((size, size, 3, 3, 6), np.int64)
    for king, vulnerable, tricks in np.ndindex(3, 3, 6):
        elder, dealer = np.indices((size, size))
        elder, dealer = elder + (king == ELDER), dealer + (king == DEALER)
        won = tricks >= 3
        side = (
            None if vulnerable == NOBODY else "winner" if (vulnerable == ELDER) == won else "loser"
        )
        points = sum(hand_points(rules, tricks in (0, 5), won, side))
        (elder if won else dealer)[np.maximum(elder, dealer) < rules.target] += points
        stakes[:, :, king, vulnerable, tricks] = _dealer_chances(rules)[elder, dealer]
    return stakes
