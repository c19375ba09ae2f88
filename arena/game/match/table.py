"""A table: one game in play. It makes the questions, takes the answers and keeps the record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.game.engine.game import Game
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.match.deals import Deals
from arena.game.match.played import Forfeit, Played, pack_action, pack_end

Message = dict[str, Any]


@dataclass(slots=True)
class Question:
    """What the player on turn is asked."""

    hand: Hand  # with both players' cards, for judging the answer
    request: Message  # all that the player may be shown
    step: int = 0  # its number in the game, or 0 outside a game


class Step(NamedTuple):
    """One action of a game, and the hand before and after it."""

    number: int  # counts every action of the game, from 1
    before: Hand
    action: str
    after: Hand

    @property
    def was_asked(self) -> bool:
        """Whether its player got a request. A `Table` takes a forced step by itself."""
        return len(self.before.legal) > 1


def take_step(game: Game, number: int, action: str) -> Step:
    hand = game.hand
    before = hand.copy()
    game.apply(action)
    return Step(number, before, action, hand.copy())


def question(hand: Hand, seed: int, opponent: str, step: int = 0) -> Question:
    """The question for the player on turn. Its request is the `act` message, without an id."""
    request = hand.fields(hand.turn)
    request["seed"] = seed
    request["opponent"] = opponent
    return Question(hand, request, step)


def points_of(hand: Hand, seat: int) -> list[int]:
    """What this seat has scored in the hand, and what its opponent has."""
    points = [0, 0]
    for scorer, awarded, _ in hand.awards:
        points[0 if scorer == seat else 1] += awarded
    return points


def hand_over(hand: Hand, seat: int, opponent: str) -> Message:
    """The event for a finished hand, without its id."""
    return hand.fields(seat) | {
        "type": "hand_over",
        "seed": 0,
        "opponent": opponent,
        "points": points_of(hand, seat),
        "game_over": hand.winner is not None,
    }


class Table:
    """One game in play. A step with only one legal action is taken without asking.

    `tags` are what each seat's opponent knows it by. `watch` hears of every step.
    With `one_hand`, play stops when the first hand is over.
    """

    def __init__(
        self,
        rules: Rules,
        deals: Deals,
        tags: tuple[str, str],
        dealer: int = 0,
        watch: Callable[[Step], None] | None = None,
        one_hand: bool = False,
    ) -> None:
        self.game = Game(rules, decks=deals.deck, dealer=dealer)
        self.hand = self.game.hand  # the hand in play; it has no legal action once play is over
        self.steps = 0
        self._tags = tags
        self._seeds = deals.seeds(0), deals.seeds(1)
        self._watch = watch
        self._one_hand = one_hand
        self._question: Question | None = None
        self._packed = bytearray()
        self._hands_told = [0, 0]  # by seat

    def question(self) -> Question:
        """The open question. It stays the same until it is answered."""
        if self._question is None:
            seat = self.hand.turn
            seed = next(self._seeds[seat])
            self._question = question(self.hand, seed, self._tags[1 - seat], self.steps + 1)
        return self._question

    def answer(self, action: object) -> None:
        """Take an action in any spelling. An `IllegalAction` leaves the game as it was."""
        game = self.game
        hand = self.hand
        if type(action) is not str or action not in hand.legal:
            action = hand.check(action)
        self._question = None
        while True:  # this action, and then every forced one
            self.steps += 1
            self._packed += pack_action(hand.turn, action)
            if self._watch:
                self._watch(take_step(game, self.steps, action))
            else:
                game.apply(action)
            if game.hand is not hand and not self._one_hand:
                self._packed += pack_end(hand.score)
                hand = game.hand
                self.hand = hand
            if len(hand.legal) != 1:
                return
            action = hand.legal[0]

    def events(self, seat: int) -> list[Message]:
        """The events for the hands that have ended since this was last called for the seat."""
        ended = [hand for hand in self.game.hands[self._hands_told[seat] :] if hand.over]
        self._hands_told[seat] += len(ended)
        return [hand_over(hand, seat, self._tags[1 - seat]) for hand in ended]

    def played(self, number: int, forfeit: Forfeit | None = None) -> Played:
        """The game once it is over, or as a forfeit ends it."""
        winner = 1 - forfeit.seat if forfeit else self.hand.winner
        assert winner is not None
        return Played(number, winner, bytes(self._packed) + pack_end(self.hand.score), forfeit)
