"""From the hands and actions of `engine` to arrays, and back."""

from collections.abc import Sequence

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import Cards, Numbers
from arena.game.batch.hands import DEALER, ELDER, NOBODY, PAIRS, SINGLES, STOCK, Hands, Stage
from arena.game.batch.piles import Piles
from arena.game.engine.cards import BIT, DECK, SUITS, bits, names
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.engine.view import Phase

Position = tuple[int, ...]  # one hand's entries in the arrays of `PAIRS` and `SINGLES`, in order

_CARD_SETS = "cards", "discarded", "turned", "picked", "played", "lead"
_ANSWERS = {"stand": 0, "propose": 1, "refuse": 0, "accept": 1, "conceal": 0, "declare": 1}
_NUMBER = {card: number for number, card in enumerate(DECK)}
_STAGES = {
    Phase.PROPOSE: Stage.PROPOSE,
    Phase.RESPOND: Stage.RESPOND,
    Phase.DISCARD: Stage.ELDER_DISCARDS,
    Phase.KING: Stage.KING,
    Phase.PLAY: Stage.LEAD,
    Phase.OVER: Stage.OVER,
}


def from_hands(hands: Sequence[Hand]) -> Hands:
    """A batch of hands that share their rules, each with its stock."""
    batch = from_positions(hands[0].rules, list(map(position, hands)))
    stocks = np.zeros((STOCK, len(hands)), np.uint32)
    for column, hand in enumerate(hands):
        stocks[: len(hand.stock), column] = [BIT[card] for card in hand.stock]
    batch.piles = Piles.of(cards.rotate(stocks, batch.trump), batch.stock)
    return batch


def from_positions(rules: Rules, positions: Sequence[Position]) -> Hands:
    """A batch of hands with empty piles."""
    table = np.array(positions, np.int64).T
    pairs = table[: 2 * len(PAIRS)].reshape(len(PAIRS), 2, -1)
    singles = table[2 * len(PAIRS) :]
    columns = zip((PAIRS | SINGLES).items(), [*pairs, *singles], strict=True)
    arrays: dict[str, Numbers] = {
        name: np.ascontiguousarray(column, kind) for (name, kind), column in columns
    }
    for name in _CARD_SETS:
        arrays[name] = cards.rotate(arrays[name], arrays["trump"])
    nothing = np.zeros((0, len(positions)), np.uint32)
    return Hands(rules, arrays, Piles.of(nothing, np.zeros(len(positions), np.intp)))


def position(hand: Hand) -> Position:
    """A hand as it is now, without its stock."""
    dealer = hand.dealer
    elder = 1 - dealer
    role = {elder: ELDER, dealer: DEALER, None: NOBODY}
    trump = 8 * SUITS.index(hand.turned[1])

    played = [0, 0]
    order = 0
    for seat, card in hand.played:
        played[seat] |= BIT[card]
        order = (order << 5) | (_NUMBER[card] - trump) % 32
    exchanges = [0, 0]
    for first, second in hand.exchanges:
        exchanges = [(exchanges[0] << 3) | (first + 1), (exchanges[1] << 3) | (second + 1)]
    stage = _STAGES[hand.phase]
    if stage is Stage.ELDER_DISCARDS and hand.turn == dealer:
        stage = Stage.DEALER_DISCARDS
    elif hand.lead:
        stage = Stage.ANSWER

    return (
        hand.held[elder] | played[elder],
        hand.held[dealer] | played[dealer],
        hand.discarded[elder],
        hand.discarded[dealer],
        hand.score[elder],
        hand.score[dealer],
        hand.tricks[elder],
        hand.tricks[dealer],
        exchanges[elder],
        exchanges[dealer],
        trump,
        BIT[hand.turned],
        dealer,
        int(stage),
        role[hand.turn],
        len(hand.stock),
        hand.offered or 0,
        hand.picked,
        role[hand.ended_by],
        role[hand.king],
        played[0] | played[1],
        order,
        BIT[hand.lead] if hand.lead else 0,
        0,  # the seed
    )


def from_actions(actions: Sequence[str], trump: Numbers) -> Cards:
    """Actions that are spelled as in `legal`, for hands with these trumps."""
    thrown = [0 if word in _ANSWERS or word == "none" else bits(word.split()) for word in actions]
    answers = np.array([_ANSWERS.get(word, 0) for word in actions], np.uint32)
    return cards.rotate(np.array(thrown, np.uint32), trump) | answers


def to_names(sets: Cards, trump: Numbers) -> list[tuple[str, ...]]:
    """The cards of each set, sorted."""
    return list(map(names, cards.unrotate(sets, trump).tolist()))
