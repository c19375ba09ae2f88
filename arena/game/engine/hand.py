"""One hand of Écarté, from the deal to the score, as docs/rules.md describes it.

Players are seats 0 and 1. An action is a string, spelled as in the protocol.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

from arena.game.engine.actions import spell, why_illegal
from arena.game.engine.cards import ALL_BITS, BIT, SUIT_BITS, bits, names, parse
from arena.game.engine.rules import AnyRules, Rules, answers, as_rules, beats, hand_points
from arena.game.engine.view import Phase, View

# By the viewer's seat: what the protocol calls each seat.
_WHO = {0: "me", 1: "opponent", None: None}, {0: "opponent", 1: "me", None: None}
_SEAT = {"me": 0, "opponent": 1, None: None}
# Looking a member up in its enum is slow, and these are needed at every step.
_PLAY = Phase.PLAY
_DISCARD = Phase.DISCARD
_KING = Phase.KING
_KINGS = 0x80808080  # as a bit set


class IllegalAction(ValueError):
    """The message says which rule the action breaks."""


class Hand:
    """A hand in play. `deck` has all 32 cards in the order of the deal."""

    # Every field holds an immutable value, so that a copy is shallow.
    rules: Rules
    dealer: int
    turn: int  # who acts next
    phase: Phase
    legal: tuple[str, ...]  # empty once the hand is over
    score: tuple[int, int]  # the game's score so far
    tricks: tuple[int, int] = (0, 0)

    # Shared within the package, and no part of the public API. Most are as in `View`, but by seat.
    # `trumps`, `held`, `discarded` and `picked` are bit sets.
    turned: str
    trumps: int
    stock: tuple[str, ...]
    held: tuple[int, int]
    discarded: tuple[int, int] = (0, 0)
    exchanges: tuple[tuple[int, int], ...] = ()
    offered: int | None = None
    picked: int = 0  # the elder's discard while it waits for the dealer's answer
    ended_by: int | None = None
    vulnerable: int | None = None
    king: int | None = None
    played: tuple[tuple[int, str], ...] = ()
    lead: str | None = None
    awards: tuple[tuple[int, int, str], ...] = ()  # seat, points, reason

    def __init__(
        self,
        deck: str | Iterable[str],
        rules: AnyRules = "standard",
        dealer: int = 0,
        score: tuple[int, int] = (0, 0),
    ) -> None:
        cards = _whole_deck(deck)
        self.deck = cards
        self.rules = rules = as_rules(rules)
        self.dealer = dealer
        self.score = score
        self.held = _by_seat(dealer, bits(cards[5:10]), bits(cards[:5]))
        self.turned = cards[10]
        self.stock = cards[11:]
        self.trumps = SUIT_BITS[self.turned[1]]
        self._start_round()
        if max(score) >= rules.target:
            self._ask(Phase.OVER, self.turn, ())
        elif rules.turned_king and self.turned[0] == "K":
            self._award(dealer, 1, "turned king")

    def __repr__(self) -> str:
        state = "over" if self.over else f"seat {self.turn} to {self.phase}"
        return f"<Hand: {state}, {self.turned} turned, tricks {self.tricks}, score {self.score}>"

    @classmethod
    def from_view(
        cls, view: View, opponent: str | Iterable[str], stock: str | Iterable[str] | None = None
    ) -> "Hand":
        """The hand behind a view, given a guess at the hidden cards. The viewer is seat 0.

        Without `stock`, it is drawn from the other unseen cards with `view.rng`. If the elder
        has announced a discard, the first cards of `opponent` are taken to be that discard.
        """
        if not view.legal:
            raise ValueError("the view must be of a player whose turn it is")
        theirs = parse(opponent)
        seen = view.fields
        spare = [card for card in view.unseen if card not in theirs]
        pile = view.rng.sample(spare, view.stock) if stock is None else parse(stock)
        size = len(view.hand) - (view.lead is not None)
        if (len(theirs), len(pile)) != (size, view.stock):
            raise ValueError(f"the opponent holds {size} cards and the stock {view.stock}")
        known = sorted({*theirs}.difference(view.unseen) | {*pile}.difference(spare))
        if known:
            raise ValueError(f"{' '.join(known)} cannot be there: the card is somewhere else")

        hand = cls.__new__(cls)
        hand.rules = view.rules
        hand.dealer = int(not view.dealer)
        hand.turn = 0
        hand.phase = view.phase
        hand.legal = tuple(seen["legal"])
        hand.score = view.score
        hand.tricks = view.tricks
        hand.exchanges = view.exchanges
        hand.turned = seen["turned"]
        hand.trumps = SUIT_BITS[view.trump]
        hand.stock = tuple(pile)
        hand.held = (bits(view.hand), bits(theirs))
        hand.discarded = (bits(view.discarded), 0)
        hand.offered = view.offered
        hand.picked = bits(theirs[: view.offered or 0]) if view.phase is Phase.RESPOND else 0
        hand.ended_by = _SEAT[view.ended_by]
        hand.vulnerable = _SEAT[view.vulnerable]
        hand.king = _SEAT[view.king]
        hand.lead = seen["lead"]
        hand.played = tuple((int(who != "me"), card) for who, card in seen["played"])
        return hand

    @property
    def over(self) -> bool:
        return not self.legal

    @property
    def winner(self) -> int | None:
        """Who has won the game, if anyone has."""
        best = max(self.score)
        return self.score.index(best) if best >= self.rules.target else None

    def copy(self) -> "Hand":
        copied = Hand.__new__(Hand)
        copied.__dict__ = self.__dict__.copy()
        return copied

    def next(self, deck: str | Iterable[str]) -> "Hand":
        """The hand that follows this one in the game."""
        return Hand(deck, self.rules, 1 - self.dealer, self.score)

    def view(self, seat: int | None = None) -> View:
        """What one player knows: by default, the one whose turn it is."""
        return View(self.fields(self.turn if seat is None else seat), self.rules)

    def fields(self, seat: int) -> dict[str, Any]:
        """What one player knows, as the protocol spells it."""
        who = _WHO[seat]
        step = -1 if seat else 1  # as a slice's step, it puts this seat's number first
        # The phase would tell a waiting player that the opponent holds the king.
        acting = seat == self.turn or not self.legal
        return {
            "type": "act",
            "phase": self.phase if acting else Phase.WAIT,
            "legal": self.legal if acting else (),
            "hand": names(self.held[seat]),
            "turned": self.turned,
            "trump": self.turned[1],
            "dealer": seat == self.dealer,
            "score": self.score[::step],
            "tricks": self.tricks[::step],
            "stock": len(self.stock),
            "exchanges": self.exchanges and [sizes[::step] for sizes in self.exchanges],
            "offered": self.offered,
            "discarded": names(self.discarded[seat]) if self.discarded[seat] else (),
            "ended_by": who[self.ended_by],
            "vulnerable": who[self.vulnerable],
            "king": who[self.king],
            "played": [(who[player], card) for player, card in self.played],
            "lead": self.lead,
        }

    def check(self, action: object) -> str:
        """The spelling in `legal` of an action, or an `IllegalAction` that says why it is none."""
        spelled = spell(action)
        if spelled not in self.legal:
            raise IllegalAction(why_illegal(self.view(), spelled))
        return spelled

    def apply(self, action: str | Iterable[str]) -> None:
        """Take one step for the player whose turn it is."""
        if type(action) is not str or action not in self.legal:
            action = self.check(action)
        if self.phase is _PLAY:
            self._play(action)
        elif self.phase is _DISCARD:
            self._discard(0 if action == "none" else bits(action.split()))
        elif self.phase is _KING:
            self._ask_lead(1 - self.dealer)
            if action == "declare":
                self.king = 1 if self.held[1] & self._king_of_trumps else 0
                self._award(self.king, 1, "king")
        elif action in ("stand", "refuse"):
            self.ended_by = self.turn
            self.picked = 0
            self.vulnerable = None if self.exchanges else self.turn
            self._end_exchange()
        elif action == "accept" and self.picked:  # the elder has announced a discard already
            self._elder_draws(self.picked)
        elif action == "accept" or self.rules.announce_count:
            self._ask_discard(1 - self.dealer, fewest=1)
        else:  # a proposal, which the dealer answers before the elder discards
            self._ask_answer()

    def _ask(self, phase: Phase, seat: int, legal: tuple[str, ...]) -> None:
        self.phase = phase
        self.turn = seat
        self.legal = legal

    def _start_round(self) -> None:
        if self.stock:
            self._ask(Phase.PROPOSE, 1 - self.dealer, ("stand", "propose"))
        else:
            self._end_exchange()

    def _ask_answer(self) -> None:
        self._ask(Phase.RESPOND, self.dealer, ("refuse", "accept"))

    def _ask_discard(self, seat: int, fewest: int) -> None:
        held = names(self.held[seat])
        most = min(5, len(self.stock))
        legal: list[str] = []
        for size in range(min(fewest, most), most + 1):
            legal += map(" ".join, combinations(held, size)) if size else ["none"]
        self._ask(_DISCARD, seat, tuple(legal))

    def _discard(self, cards: int) -> None:
        if self.turn == self.dealer:
            self._exchange(self.dealer, cards)
            self.exchanges += (_by_seat(self.dealer, cards.bit_count(), self.offered or 0),)
            self.offered = None
            self._start_round()
        elif self.rules.announce_count:
            self.picked = cards
            self.offered = cards.bit_count()
            self._ask_answer()
        else:
            self._elder_draws(cards)

    def _elder_draws(self, cards: int) -> None:
        self._exchange(1 - self.dealer, cards)
        self.picked = 0
        self.offered = cards.bit_count()
        self._ask_discard(self.dealer, self.rules.dealer_min_discard)

    def _exchange(self, seat: int, cards: int) -> None:
        size = cards.bit_count()
        drawn = bits(self.stock[:size])
        self.stock = self.stock[size:]
        self.held = _add(self.held, seat, drawn - cards)
        self.discarded = _add(self.discarded, seat, cards)

    @property
    def _king_of_trumps(self) -> int:
        return self.trumps & _KINGS

    def _end_exchange(self) -> None:
        king = self._king_of_trumps
        if king & (self.held[0] | self.held[1]):
            holder = 1 if self.held[1] & king else 0
            self._ask(_KING, holder, ("declare", "conceal"))
        else:
            self._ask_lead(1 - self.dealer)

    def _ask_lead(self, seat: int) -> None:
        self._ask(_PLAY, seat, names(self.held[seat]))

    def _play(self, card: str) -> None:
        seat = self.turn
        bit = BIT[card]
        lead = self.lead
        first, second = self.held
        held = (first, second - bit) if seat else (first - bit, second)
        self.held = held
        self.played += ((seat, card),)
        if lead is None:
            self.lead = card
            self.turn = 1 - seat
            self.legal = names(answers(held[1 - seat], bit, self.trumps, self.rules.must_trump))
            return
        taker = seat if beats(bit, BIT[lead], self.trumps) else 1 - seat
        self.lead = None
        self.turn = taker
        self.legal = names(held[taker])
        self.tricks = _add(self.tricks, taker, 1)
        if not self.legal:
            self._score_tricks()

    def _score_tricks(self) -> None:
        self.phase = Phase.OVER
        winner = int(self.tricks[1] >= 3)
        vole = self.tricks[winner] == 5
        vulnerable = {winner: "winner", 1 - winner: "loser", None: None}[self.vulnerable]
        points, bonus = hand_points(self.rules, vole, winner != self.dealer, vulnerable)
        self._award(winner, points, "vole" if vole else "tricks")
        if bonus:
            self._award(winner, bonus, "bonus")

    def _award(self, seat: int, points: int, reason: str) -> None:
        self.score = _add(self.score, seat, points)
        self.awards += ((seat, points, reason),)
        if self.score[seat] >= self.rules.target:
            self._ask(Phase.OVER, self.turn, ())


def _whole_deck(deck: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(deck, tuple) and len(deck) == 32 and BIT.keys() == set(deck):
        return deck if type(deck[10]) is str else tuple(map(str, deck))
    cards = parse(deck)
    missing = names(ALL_BITS - bits(cards))
    if missing:
        raise ValueError(f"a deck has 32 cards, and this one lacks {' '.join(missing)}")
    return tuple(map(str, cards))


def _by_seat(seat: int, own: int, other: int) -> tuple[int, int]:
    return (other, own) if seat else (own, other)


def _add(pair: tuple[int, int], seat: int, amount: int) -> tuple[int, int]:
    return (pair[0], pair[1] + amount) if seat else (pair[0] + amount, pair[1])
