"""Many hands in play, each as `engine.hand.Hand` would hold it.

Players are known by their role, `ELDER` or `DEALER`, which is also their row in an array of pairs.
An action is a uint32: a set of cards, or 1 for propose, accept and declare and 0 for their
opposites. Actions are not checked here: `Views` says which are legal.
"""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import KING_OF_TRUMPS, Cards, Flags, Numbers, Rows
from arena.game.batch.piles import Piles
from arena.game.engine.rules import Rules, hand_points

ELDER, DEALER, NOBODY = range(3)
STOCK = 21  # cards, after the deal
Selection = Rows | slice  # see `Hands.selection`


class Stage(IntEnum):
    """What a hand waits for."""

    PROPOSE = 0
    RESPOND = 1
    ELDER_DISCARDS = 2
    DEALER_DISCARDS = 3
    KING = 4
    LEAD = 5
    ANSWER = 6
    OVER = 7


EXCHANGE = Stage.PROPOSE, Stage.RESPOND, Stage.ELDER_DISCARDS, Stage.DEALER_DISCARDS
TRICKS = Stage.LEAD, Stage.ANSWER

# The arrays of `Hands` and their types: first those with a row for each role, then the others.
PAIRS = {
    "cards": np.uint32,
    "discarded": np.uint32,
    "score": np.int8,
    "tricks": np.int8,
    "exchanges": np.uint64,
}
SINGLES = {
    "trump": np.uint32,
    "turned": np.uint32,
    "dealer": np.int8,
    "stage": np.int8,
    "turn": np.int8,
    "stock": np.int8,
    "offered": np.int8,
    "picked": np.uint32,
    "ended_by": np.int8,
    "king": np.int8,
    "played": np.uint32,
    "order": np.uint64,
    "lead": np.uint32,
    "seed": np.uint32,
}


class Hands:
    """A batch of hands under the same rules. Each is the current one of its own game."""

    cards: Cards  # each player's five, with those that they have played
    discarded: Cards
    score: Numbers
    tricks: Numbers
    exchanges: Numbers  # three bits for each discard, the latest lowest: its size plus one

    trump: Numbers
    turned: Cards
    dealer: Numbers  # the dealer's seat
    stage: Numbers
    turn: Numbers  # the role that acts next
    stock: Numbers  # how many cards it has
    offered: Numbers  # the size of the elder's discard in an unfinished round, or 0
    picked: Cards  # the elder's discard while it waits for the dealer's answer
    ended_by: Numbers  # the role that stood or refused
    king: Numbers  # the role that declared it
    played: Cards
    order: Numbers  # five bits for each card played, the latest lowest: its number
    lead: Cards
    seed: Numbers  # for a policy that needs chance

    def __init__(self, rules: Rules, arrays: dict[str, Numbers], piles: Piles) -> None:
        self.rules = rules
        self.piles = piles
        vars(self).update(arrays)

    @classmethod
    def undealt(cls, rules: Rules, size: int) -> "Hands":
        """Room for so many hands, which `deal` fills."""
        arrays: dict[str, Numbers] = {name: np.zeros(size, kind) for name, kind in SINGLES.items()}
        arrays |= {name: np.zeros((2, size), kind) for name, kind in PAIRS.items()}
        return cls(rules, arrays, Piles.of(np.zeros((STOCK, size), np.uint32), arrays["stock"]))

    def __len__(self) -> int:
        return len(self.stage)

    def take(self, rows: Rows) -> "Hands":
        """A copy of some of the hands. A row may be named many times."""
        arrays = {name: getattr(self, name).take(rows, axis=-1) for name in PAIRS | SINGLES}
        return Hands(self.rules, arrays, self.piles.take(rows))

    def decided(self, rows: Selection = slice(None)) -> Flags:
        """Whether the game has been won. A king can do that before the stage is `OVER`."""
        return np.maximum(self.score[ELDER][rows], self.score[DEALER][rows]) >= self.rules.target

    def over(self, rows: Selection = slice(None)) -> Flags:
        return (self.stage[rows] == int(Stage.OVER)) | self.decided(rows)

    def vulnerable(self, rows: Selection = slice(None)) -> Numbers:
        """The role that stood or refused before any exchange, or else `NOBODY`."""
        exchanged = self.exchanges[ELDER][rows] > 0
        return np.maximum(self.ended_by[rows], exchanged * np.int8(NOBODY))  # the highest role

    def waiting_for(self, stage: Stage) -> Rows:
        return (self.stage == int(stage)).nonzero()[0]

    def deal(self, rows: Rows, decks: Cards, dealer: Numbers, score: Numbers) -> None:
        """Start hands. `decks` has a column of `engine`'s bits for each, and `score` is by role."""
        for name in "discarded", "tricks", "exchanges":
            getattr(self, name)[:, rows] = 0
        for name in "offered", "picked", "played", "order", "lead":
            getattr(self, name)[rows] = 0
        self.ended_by[rows] = NOBODY
        self.king[rows] = NOBODY
        self.dealer[rows] = dealer
        self.score[:, rows] = score

        trump = (cards.number(decks[10]) & 24).astype(np.uint32)  # the first bit of its byte
        decks = cards.rotate(decks, trump)
        self.trump[rows] = trump
        self.cards[ELDER][rows] = cards.union(decks[:5])
        self.cards[DEALER][rows] = cards.union(decks[5:10])
        self.turned[rows] = decks[10]
        self.piles.refill(rows, decks[11:])
        self.stock[rows] = STOCK
        self._ask(rows, Stage.PROPOSE, ELDER)
        if self.rules.turned_king:
            self.score[DEALER][rows] += decks[10] == KING_OF_TRUMPS

    def deal_next(self, rows: Rows, decks: Cards) -> None:
        """Start the hands that follow these in their games."""
        self.deal(rows, decks, 1 - self.dealer[rows], self.score[::-1, rows])

    def step(self, rows: Rows, actions: Cards) -> None:
        """Take one action in each of these hands, whatever their stages."""
        for stage, places in self.by_stage(rows):
            self.apply(stage, rows[places], actions[places])

    def by_stage(self, rows: Rows) -> list[tuple[Stage, Rows]]:
        """The stages that occur among `rows`, each with its places in `rows`."""
        stages = self.stage[rows]
        groups = [(stage, np.flatnonzero(stages == int(stage))) for stage in Stage]
        return [(stage, places) for stage, places in groups if len(places)]

    def apply(self, stage: Stage, rows: Rows, actions: Cards) -> None:
        """Take one action in each of these hands, which all wait for `stage`."""
        match stage:
            case Stage.PROPOSE:
                self._propose(rows, actions != 0)
            case Stage.RESPOND:
                self._respond(rows, actions != 0)
            case Stage.ELDER_DISCARDS:
                self._elder_discards(rows, actions)
            case Stage.DEALER_DISCARDS:
                self._dealer_discards(rows, actions)
            case Stage.KING:
                self._king(rows, actions != 0)
            case Stage.LEAD:
                self._lead(self.selection(rows), actions)
            case Stage.ANSWER:
                self._answer(self.selection(rows), actions)
            case Stage.OVER:
                raise ValueError("a hand that is over takes no action")

    def selection(self, rows: Rows) -> Selection:
        """Ascending `rows`, or a slice if they are the whole batch, which is much faster."""
        return slice(None) if len(rows) == len(self) else rows

    def draw(self, rows: Rows, role: int, sizes: Numbers) -> None:
        self.cards[role][rows] |= self.piles.draw(rows, sizes, role == DEALER)

    def end_exchange(self, rows: Rows) -> None:
        """Ask the holder of the king of trumps, or else for the first lead."""
        self._ask(rows, Stage.LEAD, ELDER)
        for role in ELDER, DEALER:
            holds_king = self.cards[role][rows] & KING_OF_TRUMPS != 0
            self._ask(_where(holds_king, rows), Stage.KING, role)

    def _ask(self, rows: Rows, stage: Stage, role: int) -> None:
        self.stage[rows] = int(stage)
        self.turn[rows] = role

    def _propose(self, rows: Rows, proposes: Flags) -> None:
        self._decline(_where(~proposes, rows), ELDER)
        if self.rules.announce_count:
            self._ask(_where(proposes, rows), Stage.ELDER_DISCARDS, ELDER)
        else:
            self._ask(_where(proposes, rows), Stage.RESPOND, DEALER)

    def _respond(self, rows: Rows, accepts: Flags) -> None:
        self._decline(_where(~accepts, rows), DEALER)
        accepted = _where(accepts, rows)
        if self.rules.announce_count:
            self._elder_draws(accepted, self.picked[accepted])
            self.picked[rows] = 0
        else:
            self._ask(accepted, Stage.ELDER_DISCARDS, ELDER)

    def _decline(self, rows: Rows, role: int) -> None:
        self.ended_by[rows] = role
        self.end_exchange(rows)

    def _elder_discards(self, rows: Rows, thrown: Cards) -> None:
        self.offered[rows] = cards.count(thrown)
        if self.rules.announce_count:
            self.picked[rows] = thrown
            self._ask(rows, Stage.RESPOND, DEALER)
        else:
            self._elder_draws(rows, thrown)

    def _elder_draws(self, rows: Rows, thrown: Cards) -> None:
        self._exchange(rows, ELDER, thrown)
        self._ask(rows, Stage.DEALER_DISCARDS, DEALER)

    def _dealer_discards(self, rows: Rows, thrown: Cards) -> None:
        self._exchange(rows, DEALER, thrown)
        for role, sizes in (ELDER, self.offered[rows]), (DEALER, cards.count(thrown)):
            earlier = self.exchanges[role][rows] << 3
            self.exchanges[role][rows] = earlier | (sizes.view(np.uint8) + 1)
        self.offered[rows] = 0
        self._ask(rows, Stage.PROPOSE, ELDER)
        self.end_exchange(_where(self.stock[rows] == 0, rows))

    def _exchange(self, rows: Rows, role: int, thrown: Cards) -> None:
        sizes = cards.count(thrown)
        self.cards[role][rows] ^= thrown | self.piles.draw(rows, sizes, role == DEALER)
        self.discarded[role][rows] |= thrown
        self.stock[rows] -= sizes

    def _king(self, rows: Rows, declares: Flags) -> None:
        declared = _where(declares, rows)
        holder = self.turn[declared]
        self.king[declared] = holder
        self.score[holder, declared] += ~self.decided(declared)  # unless a turned king has won
        self._ask(rows, Stage.LEAD, ELDER)

    def _lead(self, rows: Selection, card: Cards) -> None:
        self._put_down(rows, card)
        self.lead[rows] = card
        self.stage[rows] = int(Stage.ANSWER)
        self.turn[rows] ^= 1

    def _answer(self, rows: Selection, card: Cards) -> None:
        self._put_down(rows, card)
        loses = ~cards.beats(card, self.lead[rows])
        taker = self.turn[rows] ^ loses  # the other role, where the answer loses
        self.lead[rows] = 0
        self.turn[rows] = taker
        self.tricks[ELDER][rows] += 1 - taker
        self.tricks[DEALER][rows] += taker
        finished = self.tricks[ELDER][rows] + self.tricks[DEALER][rows] == 5
        self.stage[rows] = int(Stage.LEAD) + finished * np.int8(Stage.OVER - Stage.LEAD)
        if finished.any():
            self._score_tricks(rows, finished & ~self.decided(rows))

    def _put_down(self, rows: Selection, card: Cards) -> None:
        self.played[rows] |= card
        self.order[rows] = (self.order[rows] << 5) | cards.number(card)

    def _score_tricks(self, rows: Selection, counts: Flags) -> None:
        """Add the points for the tricks, in those of the hands where `counts` is true."""
        # The place in a role's flattened table of `_points`.
        ending = (6 * self.vulnerable(rows) + self.tricks[ELDER][rows]).astype(np.intp)
        for role in ELDER, DEALER:
            self.score[role][rows] += _points(self.rules)[role].take(ending) * counts


def _where(flags: Flags, rows: Rows) -> Rows:
    return rows.compress(flags)  # faster than `rows[flags]`


@lru_cache(maxsize=16)
def _points(rules: Rules) -> Numbers:
    """What the tricks score: [role, who is vulnerable, the elder's tricks]."""
    points = np.zeros((2, 3, 6), np.int8)
    for vulnerable, tricks in np.ndindex(3, 6):
        winner = ELDER if tricks >= 3 else DEALER
        side = {winner: "winner", 1 - winner: "loser", NOBODY: None}[vulnerable]
        scored = hand_points(rules, tricks in (0, 5), winner == ELDER, side)
        points[winner, vulnerable, tricks] = sum(scored)
    return points
