"""A game: hands with an alternating deal, until a player reaches the target."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import index
from random import Random
from typing import SupportsIndex

from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.engine.rules import AnyRules
from arena.game.engine.view import View

Decks = Callable[[int], str | Sequence[str]]


class Game:
    """A game in play. It deals the next hand as soon as one is over.

    `decks` gives the deck for hand 0, 1, 2 and so on; without it they are shuffled from `seed`.
    Without `dealer`, the first dealer is chosen at random.
    """

    def __init__(
        self,
        rules: AnyRules = "standard",
        *,
        seed: SupportsIndex | str | None = None,
        decks: Decks | None = None,
        dealer: int | None = None,
        score: tuple[int, int] = (0, 0),
    ) -> None:
        if seed is not None and isinstance(seed, SupportsIndex):  # such as numpy's integers
            seed = index(seed)
        self._salt: object = seed  # makes the seeds of its views differ from another game's
        if decks is None or dealer is None:
            rng = Random(seed)
            decks = decks or partial(_shuffled, rng.random())
            dealer = int(rng.random() < 0.5) if dealer is None else dealer
            self._salt = rng.random()
        self._decks = decks
        self.hand = Hand(decks(0), rules, dealer, score)  # the hand in play, or the last one
        self.hands = [self.hand]

    def __repr__(self) -> str:
        state = f"won by seat {self.winner}" if self.over else f"hand {len(self.hands)}"
        return f"<Game: {state}, score {self.score}>"

    @property
    def turn(self) -> int:
        return self.hand.turn

    @property
    def legal(self) -> tuple[str, ...]:
        return self.hand.legal

    @property
    def score(self) -> tuple[int, int]:
        return self.hand.score

    @property
    def over(self) -> bool:
        return self.hand.over

    @property
    def winner(self) -> int | None:
        return self.hand.winner

    def view(self, seat: int | None = None) -> View:
        hand = self.hand
        fields = hand.fields(hand.turn if seat is None else seat)
        return View(fields, hand.rules, self._salt)

    def apply(self, action: str | Iterable[str]) -> None:
        hand = self.hand
        hand.apply(action)
        if not hand.legal and hand.winner is None:
            self.hand = hand.next(self._decks(len(self.hands)))
            self.hands.append(self.hand)

    def copy(self) -> "Game":
        copied = Game.__new__(Game)
        copied.__dict__ = self.__dict__.copy()
        copied.hand = self.hand.copy()
        copied.hands = [*self.hands[:-1], copied.hand]
        return copied


def _shuffled(key: float, number: int) -> Sequence[str]:
    # Only `random()` is promised to stay the same between Python versions, not `shuffle()`.
    rng = Random(f"{key}/{number}")
    return tuple(sorted(DECK, key=lambda _: rng.random()))
