"""The chance of the game in a position, when a reference policy plays on for both sides."""

import json
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import Cards, Numbers
from arena.game.batch.convert import Position, from_positions, position
from arena.game.batch.hands import DEALER, ELDER, Hands, Stage
from arena.game.batch.piles import Piles
from arena.game.batch.playing import AT_ONCE, play_out
from arena.game.batch.policies.quick import QuickPolicy
from arena.game.engine.cards import BIT
from arena.game.engine.chances import dealer_chances
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.tournament.stats.adjusted import WIN

SAMPLES = 32
REFERENCE = QuickPolicy()
ENDINGS = Path(__file__).with_name("endings.json")  # made by `python -m training.reference`
_MOST_UNSEEN = 31


class Valuer:
    """Collects positions, and values them all at once: seat 0's chance, out of `WIN`."""

    def __init__(self, rules: Rules, samples: int = SAMPLES) -> None:
        self._rules = rules
        self._samples = samples
        self._positions: list[Position] = []
        self._settings: list[tuple[int, int, bool]] = []  # the deck, `seen` and `king_to_come`
        self._decks: dict[tuple[str, ...], int] = {}

    def add(self, hand: Hand, seen: int, king_to_come: bool = False) -> None:
        """Add a position, whose cards that are not `seen` are averaged over, wherever they are.

        Once the exchange ends, the hand's phase gives away whether the king is held.
        `king_to_come` leaves that open.
        """
        self._positions.append(position(hand))
        deck = self._decks.setdefault(hand.deck, len(self._decks))
        self._settings.append((deck, seen, king_to_come))

    def values(self) -> Numbers:
        decks = np.array([[BIT[card] for card in deck] for deck in self._decks], np.uint32)
        values = np.zeros(len(self._positions), np.int64)
        step = max(AT_ONCE // self._samples, 1)
        for start in range(0, len(values), step):
            part = slice(start, start + step)
            deck, seen, king_to_come = np.array(self._settings[part], np.uint32).T
            positions = from_positions(self._rules, self._positions[part])
            positions.stage[(positions.stage == Stage.LEAD) & (king_to_come != 0)] = Stage.KING
            hands = sample(positions, seen, decks[deck], self._samples)
            play_out(hands, REFERENCE)
            # The elder deals next, so the next dealer's chance is theirs.
            chances = _dealer_chances(self._rules)[hands.score[ELDER], hands.score[DEALER]]
            elder = chances.reshape(-1, self._samples).sum(axis=1) // self._samples
            values[part] = np.where(positions.dealer, elder, WIN - elder)
        return values


def after_hand(hand: Hand) -> int:
    """Seat 0's chance before the next deal."""
    dealer = 1 - hand.dealer
    chance = int(_dealer_chances(hand.rules)[hand.score[dealer], hand.score[1 - dealer]])
    return WIN - chance if dealer else chance


@lru_cache(maxsize=4)
def _dealer_chances(rules: Rules) -> Numbers:
    """The dealer's chance by [their score, the elder's], also for games that are over.

    It comes from how the reference's own hands end, and so a deal is on average worth just this.
    """
    rows = json.loads(ENDINGS.read_text())[rules.dealer_min_discard]
    endings = {(king, vulnerable): counts for king, vulnerable, *counts in rows}
    table = np.zeros((rules.target + 5, rules.target + 5), np.int64)
    table[rules.target :] = WIN
    for score, chance in dealer_chances(rules, endings).items():
        table[score] = round(chance * WIN)
    return table


def sample(positions: Hands, seen: Cards, decks: Cards, samples: int = SAMPLES) -> Hands:
    """`samples` hands for each position, side by side, with the cards not `seen` dealt again.

    `decks` has a row for each position, with the order in which its cards really lay. It and
    `seen` are in `engine`'s bits. The samples are fixed rearrangements of that order. Each is
    therefore as random as the deck, and both games of a pair get the same.
    """
    hands = positions.take(np.arange(len(positions)).repeat(samples))
    hands.seed = np.tile(np.arange(samples, dtype=np.uint32), len(positions))
    hands.piles = _piles(
        cards.rotate(decks, positions.trump[:, None]), decks & seen[:, None], samples
    )
    hidden = ~cards.rotate(seen, positions.trump).repeat(samples)
    for role in ELDER, DEALER:
        lacking = cards.count(hands.cards[role] & hidden)
        hands.cards[role] &= ~hidden
        rows = np.flatnonzero(lacking)
        hands.draw(rows, role, lacking[rows])
    hands.end_exchange(hands.waiting_for(Stage.KING))  # the king may now be elsewhere
    return hands


def _piles(decks: Cards, seen: Cards, samples: int) -> Piles:
    """The samples' orders of the unseen cards. `seen` is zero at those cards of `decks`."""
    unseen_first = np.take_along_axis(decks, (seen != 0).argsort(axis=1, stable=True), axis=1)
    sizes = (seen == 0).sum(axis=1)
    starts = 32 * np.arange(len(decks))[:, None]
    piles = np.zeros((sizes.max(), len(decks) * samples), np.uint32)
    for place, orders in enumerate(_orders(samples)[: len(piles)]):
        piles[place] = unseen_first.take(starts + orders[sizes]).ravel()
    return Piles.of(piles, sizes.repeat(samples), two_ended=True)


@cache
def _orders(samples: int) -> Numbers:
    """[place, number of cards, sample]: which of those cards a sample puts in that place.

    Each sample is the last one rotated by a card, and a new shuffle starts after a full lap. So all
    cards are drawn about equally often.
    """
    orders = np.zeros((_MOST_UNSEEN, _MOST_UNSEEN + 1, samples), np.int64)
    for size in range(1, _MOST_UNSEEN + 1):
        for lap in range(0, samples, size):
            shuffle = sorted(range(size), key=lambda n: sha256(b"%d/%d" % (lap, n)).digest())
            for turn in range(min(size, samples - lap)):
                orders[:size, size, lap + turn] = shuffle[turn:] + shuffle[:turn]
    return orders
