"""One game as a referee holds it: it gives out requests and takes actions, with no I/O.

Pipes, people, replays and bots in this process all drive it in the same way:

    while table.hand.legal:
        table.answer(ask(table.hand.turn, table.request()))
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from arena.engine.game import Game
from arena.engine.hand import Hand
from arena.engine.rules import Rules
from arena.match.deals import Deals
from arena.match.played import Forfeit, Played, pack_action, pack_end

Message = dict[str, Any]


class Step(NamedTuple):
    number: int  # counts every action of the game, from 1
    before: Hand
    action: str
    after: Hand


def take_step(game: Game, number: int, action: str) -> Step:
    hand = game.hand
    before = hand.copy()
    game.apply(action)
    return Step(number, before, action, hand.copy())


def request(hand: Hand, seed: int, opponent: str) -> Message:
    """The `act` message for the player whose turn it is, without its id."""
    message = hand.fields(hand.turn)
    message["seed"] = seed
    message["opponent"] = opponent
    return message


def hand_over(hand: Hand, seat: int, opponent: str) -> Message:
    """The event for a finished hand, without its id."""
    points = [sum(p for scorer, p, _ in hand.awards if scorer == s) for s in (seat, 1 - seat)]
    over = {"type": "hand_over", "points": points, "game_over": hand.winner is not None}
    return hand.fields(seat) | {"seed": 0, "opponent": opponent} | over


class Table:
    """`tags` are by seat. Forced steps are taken unasked, and `watch` hears of every step."""

    def __init__(
        self,
        rules: Rules,
        deals: Deals,
        tags: tuple[str, str],
        dealer: int = 0,
        watch: Callable[[Step], None] | None = None,
    ) -> None:
        self.game = Game(rules, decks=deals.deck, dealer=dealer)
        self.hand = self.game.hand  # the hand in play; it has no legal action once the game is over
        self.steps = 0
        self._tags = tags
        self._seeds = deals.seeds(0), deals.seeds(1)
        self._watch = watch
        self._request: Message | None = None
        self._packed = bytearray()
        self._told = [0, 0]  # how many hands each seat has had the event for

    def request(self) -> Message:
        """The same, however often it is asked for, until it is answered."""
        if self._request is None:
            seat = self.hand.turn
            self._request = request(self.hand, next(self._seeds[seat]), self._tags[1 - seat])
        return self._request

    def answer(self, action: object) -> None:
        """Take an action in any spelling. An `IllegalAction` leaves the game as it was."""
        game, hand = self.game, self.hand
        if type(action) is not str or action not in hand.legal:
            action = hand.check(action)
        self._request = None
        while True:
            self.steps += 1
            self._packed += pack_action(hand.turn, action)
            if self._watch:
                self._watch(take_step(game, self.steps, action))
            else:
                game.apply(action)
            if game.hand is not hand:
                self._packed += pack_end(hand.score)
                self.hand = hand = game.hand
            if len(hand.legal) != 1:
                return
            action = hand.legal[0]

    def events(self, seat: int) -> list[Message]:
        """For the hands that have ended since this seat was last told."""
        ended = [hand for hand in self.game.hands[self._told[seat] :] if hand.over]
        self._told[seat] += len(ended)
        return [hand_over(hand, seat, self._tags[1 - seat]) for hand in ended]

    def played(self, number: int, forfeit: Forfeit | None = None) -> Played:
        """The game once it is over, or as a forfeit ends it."""
        winner = 1 - forfeit.seat if forfeit else self.hand.winner
        assert winner is not None
        return Played(number, winner, bytes(self._packed) + pack_end(self.hand.score), forfeit)
