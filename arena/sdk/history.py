"""Playing a hand again from what one player saw of it. The hidden cards are made up to fit."""

from collections.abc import Iterable, Sequence

from arena.game.engine.cards import BIT, DECK, SUIT_BITS
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import Rules, answers

ME = 0
OPPONENT = 1
_STOCK_TOP = 11  # its place in the deck

Action = str | int  # a number is the size of a discard of the opponent's


def other_cards(known: Iterable[str]) -> list[str]:
    """The rest of the deck. The kings come last, so that the opponent has none to declare."""
    return sorted((card for card in DECK if card not in known), key=lambda card: card[0] == "K")


class History:
    """A player's account of a hand, and a `deck` that fits it.

    `mine` are the five cards that they were dealt, and then those that they drew.
    """

    def __init__(
        self, mine: Sequence[str], turned: str, dealer: bool, actions: list[Action], rules: Rules
    ) -> None:
        self._actions = actions
        self._mine = mine
        # Places in the deck: of all my cards, and of those that the opponent holds and discards.
        self._my_places = list(range(5, 10) if dealer else range(5))
        self._their_places = list(range(5) if dealer else range(5, 10))
        self._their_discards: list[list[int]] = []
        in_play = self._follow_exchange()
        if len(mine) != len(self._my_places):
            raise ValueError(f"the player draws {len(self._my_places) - 5}, so drawn needs as many")

        known = dict(zip(self._my_places, mine, strict=True)) | {10: turned}
        theirs = self._their_cards(in_play, turned, rules)
        known.update(zip(self._their_places, theirs, strict=False))
        rest = iter(other_cards(known.values()))
        self.deck = [known.get(place) or next(rest) for place in range(len(DECK))]

    def play(self, hand: Hand) -> None:
        """Apply the actions to a hand that was dealt from `deck`."""
        discards = iter(self._their_discards)
        for number, action in enumerate(self._actions, 1):
            if action != "declare":
                _conceal_their_king(hand)
            if isinstance(action, int) and (hand.turn, hand.phase) == (OPPONENT, "discard"):
                action = " ".join(self.deck[place] for place in next(discards, [])) or "none"
            try:
                hand.apply(str(action))
            except IllegalAction as error:
                why = error if hand.turn == ME else "the opponent cannot do that there"
                raise ValueError(f"action {number} of after, {action}: {why}") from None
        _conceal_their_king(hand)
        if hand.over or hand.turn != ME:
            raise ValueError("after these actions, it is not the player's turn")

    def _follow_exchange(self) -> list[Action]:
        """Note who draws which places of the stock. Returns the actions after the exchange."""
        top = _STOCK_TOP
        for index, action in enumerate(self._actions):
            if action in ("stand", "refuse") or (top == len(DECK) and action in BIT):
                return self._actions[index:]
            if action in ("propose", "accept", "none", "declare", "conceal"):
                continue
            size = action if isinstance(action, int) else len(action.split())
            if not 0 <= size <= min(5, len(DECK) - top):
                raise ValueError(f"action {index + 1} of after: {size} cards cannot be discarded")
            if isinstance(action, int):
                self._their_discards.append(self._their_places[:size])
            if self._actions[index + 1 : index + 2] == ["refuse"]:  # it was only offered
                continue
            drawn = list(range(top, top + size))
            top += size
            if isinstance(action, int):
                self._their_places = self._their_places[size:] + drawn
            else:
                self._my_places += drawn
        return []

    def _their_cards(self, in_play: list[Action], turned: str, rules: Rules) -> list[str]:
        """Those that they showed, and then others that they could have held beside them."""
        played = [str(action) for action in in_play if action in BIT]
        declared = ["K" + turned[1]] if "declare" in self._actions else []
        not_theirs = [*self._mine, turned]
        shown = [card for card in dict.fromkeys(declared + played) if card not in not_theirs]
        tricks = zip(played[::2], played[1::2], strict=False)
        answered = [(BIT[lead], BIT[answer]) for lead, answer in tricks if answer in shown]

        def allows_their_answers(card: str) -> bool:
            trumps = SUIT_BITS[turned[1]]
            return all(
                answers(BIT[card] | answer, lead, trumps, rules.must_trump) & answer
                for lead, answer in answered
            )

        return [*shown, *filter(allows_their_answers, other_cards([*not_theirs, *shown]))]


def _conceal_their_king(hand: Hand) -> None:
    if (hand.turn, hand.phase) == (OPPONENT, "king"):
        hand.apply("conceal")
