"""What one player could know at a real table, and no more."""

from collections.abc import Mapping
from enum import StrEnum
from random import Random
from typing import Any

from arena.game.engine.cards import ALL_BITS, BIT, CARDS, SUIT_BITS, Card, bits, names
from arena.game.engine.rules import Rules, answers

WHO = None, "me", "opponent"  # the values of `ended_by`, `vulnerable` and `king`, by their numbers


class Phase(StrEnum):
    """What a player is asked. Each equals its spelling in the protocol."""

    PROPOSE = "propose"
    RESPOND = "respond"
    DISCARD = "discard"
    KING = "king"
    PLAY = "play"
    WAIT = "wait"  # it is the opponent's turn
    OVER = "over"

    __repr__ = str.__repr__  # a phase is printed inside views and tuples as its word


_card = CARDS.__getitem__
_PHASES = {phase.value: phase for phase in Phase}


class View:
    """The fields of a request, typed. Two numbers are (mine, the opponent's).

    A *who* is "me", "opponent" or None. A field is converted when it is read, so that a bot
    pays only for what it uses.
    """

    __slots__ = "_hand", "_rng", "_salt", "fields", "rules", "trump"

    def __init__(self, fields: Mapping[str, Any], rules: Rules, salt: object = None) -> None:
        self.fields = fields  # as the protocol spells them
        self.rules = rules
        self._salt = salt
        self._rng: Random | None = None
        self._hand: tuple[Card, ...] = ()
        self.trump: str = fields.get("trump", "")  # no property, since bots read it for every card

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """A pickle that a bot has stored may lack `_hand` and `trump`."""
        _, slots = state
        View.__init__(self, slots["fields"], slots["rules"], slots["_salt"])
        self._rng = slots["_rng"]

    def __repr__(self) -> str:
        return f"View({self.fields!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and (self.fields, self.rules) == (other.fields, other.rules)

    @property
    def phase(self) -> Phase:
        return _PHASES[self.fields["phase"]]

    @property
    def legal(self) -> tuple[Any, ...]:
        """The allowed actions: cards in the play, and strings in the other phases."""
        legal = self.fields["legal"]
        return tuple(map(_card, legal) if self.fields["phase"] == "play" else legal)

    @property
    def hand(self) -> tuple[Card, ...]:
        if not self._hand:
            self._hand = tuple(map(_card, self.fields["hand"]))
        return self._hand

    @property
    def turned(self) -> Card:
        return _card(self.fields["turned"])

    @property
    def dealer(self) -> bool:
        """True if I dealt."""
        return bool(self.fields["dealer"])

    @property
    def score(self) -> tuple[int, int]:
        return tuple(self.fields["score"])

    @property
    def tricks(self) -> tuple[int, int]:
        return tuple(self.fields["tricks"])

    @property
    def stock(self) -> int:
        """How many cards are left in the stock."""
        return int(self.fields["stock"])

    @property
    def exchanges(self) -> tuple[tuple[int, int], ...]:
        """The sizes of the two discards in each finished round."""
        return tuple(map(tuple, self.fields["exchanges"]))

    @property
    def offered(self) -> int | None:
        """The size of the elder's discard in an unfinished or refused round, once it is known."""
        size: int | None = self.fields["offered"]
        return size

    @property
    def discarded(self) -> tuple[Card, ...]:
        """The cards that I threw away in this hand."""
        return tuple(map(_card, self.fields["discarded"]))

    @property
    def ended_by(self) -> str | None:
        """Who ended the exchange."""
        return self._who("ended_by")

    @property
    def vulnerable(self) -> str | None:
        """Who ended the exchange before any card was exchanged."""
        return self._who("vulnerable")

    @property
    def king(self) -> str | None:
        """Who declared the king of trumps."""
        return self._who("king")

    @property
    def played(self) -> tuple[tuple[str, Card], ...]:
        """(who, card) for each card played in this hand, in order."""
        return tuple([(who, _card(card)) for who, card in self.fields["played"]])

    @property
    def lead(self) -> Card | None:
        """The card to answer."""
        return CARDS.get(self.fields["lead"])

    @property
    def id(self) -> int:
        return int(self.fields.get("id", 0))

    @property
    def seed(self) -> int:
        """The request's seed. A view that no referee sent derives one from its fields."""
        if "seed" in self.fields:
            return int(self.fields["seed"])
        return Random(f"{self._salt!r}/{self.fields}").getrandbits(31)

    @property
    def opponent(self) -> str:
        """A tag that is the same for one opponent all through a tournament."""
        return str(self.fields.get("opponent", ""))

    @property
    def points(self) -> tuple[int, int]:
        """In `hand_over`: what each player scored in this hand."""
        return tuple(self.fields.get("points", (0, 0)))

    @property
    def game_over(self) -> bool:
        return max(self.score) >= self.rules.target

    @property
    def rng(self) -> Random:
        """Seeded from the request, so that the same request gets the same answer."""
        if self._rng is None:
            self._rng = Random(self.seed)
        return self._rng

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that I have not seen in this hand."""
        return tuple(map(_card, names(unseen_bits(self))))

    @property
    def possible(self) -> tuple[Card, ...]:
        """The unseen cards that the opponent may hold, given how they answered my leads."""
        return tuple(map(_card, names(possible_bits(self))))

    def _who(self, field: str) -> str | None:
        who: str | None = self.fields[field]
        return who


def unseen_bits(view: View) -> int:
    seen = view.fields
    played = [card for _, card in seen["played"]]
    return ALL_BITS - bits([*seen["hand"], *seen["discarded"], seen["turned"], *played])


def possible_bits(view: View) -> int:
    possible = unseen_bits(view)
    trumps = SUIT_BITS[view.trump]
    played = view.fields["played"]
    for (leader, lead), (_, answer) in zip(played[::2], played[1::2], strict=False):
        if leader == "me":
            # They hold no card that the rules would have made them play in place of their answer.
            card = BIT[answer]
            must_trump = view.rules.must_trump
            while True:
                allowed = answers(possible | card, BIT[lead], trumps, must_trump)
                if allowed & card:
                    break
                possible -= allowed
    return possible
