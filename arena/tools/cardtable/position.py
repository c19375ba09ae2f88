"""A position: a place in a game from which to play on, as the viewer's position.js writes it.

The text is the person's seat and then each hand so far, joined by `_`. A hand is the cards that
have left the deck and then its actions, joined by `.`:

    1_7C8CJDQHKH9CTD7HASKS8S9DAD.propose.accept.7C-8C

It has only cards that a replay shows, so it tells nothing of the game's other decks.
"""

import re
from dataclasses import dataclass

from arena.errors import ConfigError
from arena.game.engine.cards import parse
from arena.game.engine.game import Game
from arena.game.engine.hand import IllegalAction
from arena.game.engine.rules import Rules
from arena.game.match.deals import Deals, DealSource
from arena.game.match.pairing import Pairing

_HAND = r"(?:[789TAJQK][CDHS]){11,32}(?:\.[A-Za-z789-]+)*"
_POSITION = re.compile(rf"[01](?:_{_HAND})+")

KnownCards = tuple[tuple[str, ...], ...]  # for each hand, the top of its deck


@dataclass(frozen=True)
class Position:
    """Where a game starts from. With only a seat, that is its beginning. Seat 0 deals first."""

    seat: int  # the person's
    known_cards: KnownCards = ()
    actions: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableDealSource(DealSource):
    """The decks of one game at a table: a position's known cards, and then a shuffled rest."""

    known_cards: KnownCards = ()

    def deals(self, pairing: Pairing, pair: int) -> Deals:
        return _TableDeals(self.seed, self.known_cards)


class _TableDeals(Deals):
    def __init__(self, seed: str, known_cards: KnownCards) -> None:
        super().__init__(seed, ("table",), 0)
        self._known_cards = known_cards

    def deck(self, hand: int) -> tuple[str, ...]:
        known = self._known_cards[hand] if hand < len(self._known_cards) else ()
        return (*known, *(card for card in super().deck(hand) if card not in known))


def read_position(text: str, rules: Rules) -> Position:
    """Parse a position, and check that it can be reached under these rules."""
    try:
        return _read(text.strip(), rules)
    except ValueError as error:
        raise ConfigError(
            f"That position cannot be played: {error}. "
            'Copy it again with "Play on from here", and use the rules of its game.'
        ) from None


def _read(text: str, rules: Rules) -> Position:
    if not _POSITION.fullmatch(text):
        raise ValueError("it is not written as a replay writes one")
    seat, *hands = text.split("_")
    hands_words = [hand.replace("-", " ").split(".") for hand in hands]
    known_cards = tuple(parse(re.findall("..", words[0])) for words in hands_words)
    game = Game(rules, decks=_TableDeals("", known_cards).deck, dealer=0)
    actions = []
    for number, (_, *words) in enumerate(hands_words, 1):
        for word in words:
            if len(game.hands) != number:
                raise ValueError(f"hand {number} has actions while it is not in play")
            try:
                actions.append(game.hand.check(word))
            except IllegalAction as error:
                raise ValueError(f"in hand {number}, seat {game.turn} {error}") from None
            game.apply(word)
    if len(game.hands) < len(hands):
        raise ValueError(f"hand {len(game.hands)} is not played to its end")
    if game.over:
        raise ValueError("the game is over there")
    return Position(int(seat), known_cards, tuple(actions))
