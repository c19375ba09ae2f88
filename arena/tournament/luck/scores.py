"""A game's adjusted score: one half, plus what seat 0's actions gained, less what seat 1's did."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.game.engine.cards import ALL_BITS, BIT, bits
from arena.game.engine.game import Game
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.engine.view import Phase
from arena.game.match.played import Series, unpack
from arena.game.match.records import Record
from arena.tournament.luck.values import Valuer, after_hand
from arena.tournament.stats.adjusted import WIN

_SHOWN_SAMPLES = 256  # for a chance that is shown by itself, and not summed with others
_EXCHANGE = Phase.PROPOSE, Phase.RESPOND, Phase.DISCARD


class Chances(NamedTuple):
    """Seat 0's chance of one game, as it went."""

    dealt: list[float]  # after each deal
    steps: dict[int, float]  # after each step, by its number
    adjusted: float
    cards: float  # the real result, 1 or 0, less the adjusted one


def adjusted_scores(records: Sequence[Record]) -> list[int]:
    """Seat 0's score in each game, out of `WIN`, or even outside it. The games share rules."""
    if not records:
        return []
    gains = _Gains(records[0].rules)
    for record in records:
        gains.add(record)
    return gains.scores()


def adjusted_series(records: Sequence[Record]) -> Series:
    """Some games of one pairing, each with its score."""
    scored = zip(records, adjusted_scores(records), strict=True)
    return Series(records[0].pairing, [r.played._replace(adjusted=score) for r, score in scored])


def chances(record: Record) -> Chances:
    """A game's chances for a spectator who sees both hands but not the stock."""
    hands = list(record.hands())
    steps = [step for _, steps in hands for step in steps]
    after = _values_with_open_hands(record.rules, [step.after for step in steps])
    adjusted = adjusted_scores([record])[0] / WIN
    return Chances(
        dealt=_values_with_open_hands(record.rules, [dealt for dealt, _ in hands]),
        steps={step.number: chance for step, chance in zip(steps, after, strict=True)},
        adjusted=adjusted,
        cards=(record.played.winner == 0) - adjusted,
    )


def _values_with_open_hands(rules: Rules, hands: list[Hand]) -> list[float]:
    valuer = Valuer(rules, _SHOWN_SAMPLES)
    for hand in hands:
        if not hand.over:
            valuer.add(hand, ALL_BITS - bits(hand.stock))
    values = iter(valuer.values().tolist())
    return [(after_hand(hand) if hand.over else next(values)) / WIN for hand in hands]


class _Gains:
    """What the actions of some games gained: the value after each less that before it.

    A card stays unseen until its holder has to act: no decision can have depended on it, so to
    average over it favours nobody. What the value does in between is the luck that is left out.
    """

    def __init__(self, rules: Rules) -> None:
        self._valuer = Valuer(rules)
        self._terms: list[tuple[int, int]] = []  # for each position, its game and its sign
        self._known: list[int] = []  # for each game, the part that needs no playouts

    def add(self, record: Record) -> None:
        if not record.played.packed:  # no cards were dealt
            self._known.append(WIN * (record.played.winner == 0))
            return
        self._known.append(WIN // 2)
        game = Game(record.rules, decks=record.deals.deck, dealer=0)
        for written in unpack(record.played.packed):
            self._add_hand(game, [action for _, action in written.actions])
        if record.played.forfeit:  # it throws away all the chance that was left
            self._known[-1] += WIN * (record.played.winner == 0)

    def scores(self) -> list[int]:
        totals = np.array(self._known, np.int64)
        if self._terms:
            games, signs = np.array(self._terms).T
            np.add.at(totals, games, signs * self._valuer.values())
        return list(totals.tolist())

    def _add_hand(self, game: Game, actions: list[str]) -> None:
        hand = game.hand
        if hand.over:  # by a turned king
            return
        seen = BIT[hand.turned]
        # If the next decision shows no new card, the value after this action is the value before
        # that one. The two would cancel, so neither is worked out.
        cancels = False
        for action in actions:
            if hand.played:  # all is seen, so the gains of the remaining cards add up to one
                game.apply(action)
                continue
            phase = hand.phase
            seen |= _shown(hand)
            if action == "declare":  # as the reference does
                game.apply(action)
                continue
            if not cancels:
                self._term(-1, hand, seen)
            game.apply(action)
            cancels = hand.phase in _EXCHANGE and not _shown(hand) & ~seen
            if not cancels:
                self._term(+1, hand, seen, king_to_come=phase in _EXCHANGE)
            if hand.played:
                self._term(-1, hand, ALL_BITS)
        if hand.over and hand.played:
            self._known[-1] += after_hand(hand)
        elif not (hand.over or hand.played or cancels):  # a forfeit
            self._term(-1, hand, seen | _shown(hand))

    def _term(self, sign: int, hand: Hand, seen: int, king_to_come: bool = False) -> None:
        self._valuer.add(hand, seen, king_to_come)
        self._terms.append((len(self._known) - 1, sign))


def _shown(hand: Hand) -> int:
    """The cards that the next decision may depend on.

    In the play that includes the king of trumps, since its holder would have been asked.
    """
    king = BIT["K" + hand.turned[1]] if hand.phase is Phase.PLAY else 0
    return hand.held[hand.turn] | king
