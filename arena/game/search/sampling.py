"""Deals that fit a view, all equally likely."""

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import Cards
from arena.game.batch.convert import from_hands, to_names
from arena.game.batch.hands import Hands
from arena.game.batch.piles import Piles
from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.engine.view import View, possible_bits, unseen_bits
from arena.game.search.history import opponents_role, played_by_opponent, shown_by_opponent


def uniform_deals(view: View, size: int, rng: np.random.Generator) -> Hands:
    """The opponent's cards, the stock and their discards, dealt from the unseen cards.

    A discard that they have announced is taken to be their worst cards.
    """
    held = len(view.hand) - (view.lead is not None)  # by the opponent
    spare = view.unseen[held:]
    # Copies of any one deal have all that the view shows. Their hidden cards are then replaced.
    any_deal = from_hands([Hand.from_view(view, view.unseen[:held], spare[: view.stock])])
    hands = any_deal.take(np.zeros(size, np.intp))
    hands.seed = cards.random_words(size, rng)

    def in_every_deal(engine_bits: int) -> Cards:
        return cards.rotate(np.full(size, engine_bits, np.uint32), hands.trump)

    king = shown_by_opponent(view) & unseen_bits(view)  # if it is declared, and not yet played
    possible = possible_bits(view) & ~king
    to_deal = held - king.bit_count()
    order = cards.shuffle(in_every_deal(possible), rng)
    hidden = cards.union(order[:to_deal]) | in_every_deal(king)
    if possible | king == unseen_bits(view):
        others = order[to_deal:]
    else:
        others = cards.shuffle(in_every_deal(unseen_bits(view)) ^ hidden, rng)

    opponent = opponents_role(view)
    hands.cards[opponent] = hidden | in_every_deal(played_by_opponent(view))
    hands.discarded[opponent] = cards.union(others[view.stock :])
    hands.piles = Piles.of(others[: view.stock], hands.stock)
    if view.phase == "respond":
        hands.picked = cards.worst(hidden, hands.offered, hands.trump)
    return hands


def as_hands(view: View, hands: Hands) -> list[Hand]:
    """Samples for a view, as hands of `engine` in which the viewer is seat 0."""
    opponent = opponents_role(view)
    picked = to_names(hands.picked, hands.trump)
    kept = to_names(hands.cards[opponent] & ~hands.played & ~hands.picked, hands.trump)
    stocks = cards.number(cards.unrotate(hands.piles.peek(view.stock), hands.trump)).T.tolist()
    discarded = cards.unrotate(hands.discarded[opponent], hands.trump).tolist()
    found = []
    for row, stock in enumerate(stocks):
        hand = Hand.from_view(view, picked[row] + kept[row], [DECK[card] for card in stock])
        hand.discarded = hand.discarded[0], discarded[row]
        found.append(hand)
    return found
