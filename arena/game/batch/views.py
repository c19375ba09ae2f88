"""What one player of each hand knows, as `engine.view.View` has it for a single hand."""

from functools import cached_property

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import TRUMPS, Cards, Flags, Numbers, Rows
from arena.game.batch.hands import DEALER, ELDER, NOBODY, TRICKS, Hands, Stage
from arena.game.engine.rules import Rules

NEITHER, ME, OPPONENT = range(3)  # the values of `ended_by`, `vulnerable` and `king`
NO_ROUND = -1
_PLACES = np.arange(45, -1, -5, dtype=np.uint64)[:, None]  # of ten cards in `Hands.order`


class Views:
    """The views of some hands, in ascending `rows`. A field is worked out when it is read.

    `role` is the viewer's, by default that of the player to act. Pairs are (mine, the opponent's).
    """

    def __init__(self, hands: Hands, rows: Rows, role: Numbers | int | None = None) -> None:
        self._hands = hands
        self._size = len(rows)
        self._rows = hands.selection(rows)
        self._role = hands.turn[self._rows].copy() if role is None else role

    def __len__(self) -> int:
        return self._size

    @property
    def rules(self) -> Rules:
        return self._hands.rules

    @property
    def seed(self) -> Numbers:
        """For a policy that needs chance. It stays the same all through a hand."""
        return self._hands.seed[self._rows]

    @property
    def random_word(self) -> Numbers:
        """A uint32 for this decision: a hash of the seed and of how far the hand has come."""
        progress = self.stage + 8 * cards.count(self.played) + 128 * self.stock.astype(np.int32)
        word = self.seed + progress.astype(np.uint32) * np.uint32(0x9E3779B9)
        for multiplier in 0x85EBCA6B, 0xC2B2AE35:  # MurmurHash3's
            word = (word ^ word >> 15) * np.uint32(multiplier)
        return word

    @property
    def stage(self) -> Numbers:
        """What the player to act is asked. A waiting player must not read it."""
        return self._hands.stage[self._rows]

    @property
    def over(self) -> Flags:
        return self._hands.over(self._rows)

    @property
    def my_turn(self) -> Flags:
        return (self._hands.turn[self._rows] == self._role) & ~self.over

    @cached_property
    def dealer(self) -> Flags:
        """True where I dealt."""
        return np.full(len(self), self._role == DEALER)

    @property
    def trump(self) -> Numbers:
        return self._hands.trump[self._rows]

    @property
    def turned(self) -> Cards:
        return self._hands.turned[self._rows]

    @cached_property
    def hand(self) -> Cards:
        return self._mine(self._hands.cards) & ~self.played

    @property
    def discarded(self) -> Cards:
        return self._mine(self._hands.discarded)

    @property
    def score(self) -> tuple[Numbers, Numbers]:
        return self._mine(self._hands.score), self._theirs(self._hands.score)

    @property
    def tricks(self) -> tuple[Numbers, Numbers]:
        return self._mine(self._hands.tricks), self._theirs(self._hands.tricks)

    @property
    def stock(self) -> Numbers:
        return self._hands.stock[self._rows]

    @property
    def offered(self) -> Numbers:
        """The size of the elder's discard in an unfinished or refused round, or else 0."""
        return self._hands.offered[self._rows]

    @property
    def exchanged(self) -> Flags:
        """Whether a round of the exchange has been finished."""
        return self._hands.exchanges[ELDER][self._rows] > 0

    @property
    def exchanges(self) -> Numbers:
        return self.last_exchanges(3)

    def last_exchanges(self, rounds: int) -> Numbers:
        """[round, player]: the sizes of the last rounds' discards, the latest first.

        A round that was not played has `NO_ROUND`.
        """
        packed = np.array([self._mine(self._hands.exchanges), self._theirs(self._hands.exchanges)])
        return np.array([(packed >> 3 * back) & 7 for back in range(rounds)], np.int8) - 1

    @property
    def ended_by(self) -> Numbers:
        return self._who(self._hands.ended_by[self._rows])

    @property
    def vulnerable(self) -> Numbers:
        return self._who(self._hands.vulnerable(self._rows))

    @property
    def king(self) -> Numbers:
        return self._who(self._hands.king[self._rows])

    @property
    def lead(self) -> Cards:
        return self._hands.lead[self._rows]

    @property
    def played(self) -> Cards:
        return self._hands.played[self._rows]

    @cached_property
    def played_by_me(self) -> Cards:
        return self._mine(self._hands.cards) & self.played

    @cached_property
    def played_in_order(self) -> Cards:
        """Ten rows of single cards, with zeros for those still to come."""
        sizes = cards.count(self.played)
        order = self._hands.order[self._rows] << (5 * (10 - sizes)).astype(np.uint64)
        numbers = (order >> _PLACES).astype(np.uint32) & 31
        is_played = np.arange(10, dtype=np.int8)[:, None] < sizes
        return is_played << numbers

    @property
    def unseen(self) -> Cards:
        return ~(self.hand | self.discarded | self.turned | self.played)

    @property
    def possible(self) -> Cards:
        """The unseen cards that the opponent may hold, given how they answered my leads."""
        played = self.played_in_order
        leads = played[::2]
        answers = played[1::2]
        suits = cards.suit_of(leads)
        failed_to_follow = answers & suits == 0
        higher = suits & -leads
        lacking = (higher * (answers < leads)) | (suits * failed_to_follow)
        if self.rules.must_trump:
            lacking |= TRUMPS * (failed_to_follow & (answers > TRUMPS))
        answered_me = (leads & self.played_by_me != 0) & (answers != 0)
        return self.unseen & ~cards.union(lacking * answered_me)

    @cached_property
    def playable(self) -> Cards:
        """In the tricks: the cards that are legal."""
        lead = self.lead
        return cards.answers(self.hand, lead, self.rules.must_trump) if lead.any() else self.hand

    @property
    def discard_sizes(self) -> tuple[Numbers, Numbers]:
        """In a discard: the fewest cards that are legal, and the most."""
        most = np.minimum(self.stock, 5)
        fewest = 1 + self.dealer * np.int8(self.rules.dealer_min_discard - 1)  # the elder's is 1
        return np.minimum(fewest, most), most

    def forced(self, stage: Stage) -> tuple[Flags, Cards]:
        """For views of one stage: whether just one action is legal, and if so, which."""
        if stage in TRICKS:
            return cards.count(self.playable) == 1, self.playable.copy()
        if stage in (Stage.ELDER_DISCARDS, Stage.DEALER_DISCARDS):
            fewest, most = self.discard_sizes
            return (fewest == 5) | (most == 0), self.hand * (fewest == 5)
        return np.zeros(len(self), np.bool_), np.zeros(len(self), np.uint32)

    @property
    def discarding(self) -> Flags:
        stage = self.stage
        return (stage == int(Stage.ELDER_DISCARDS)) | (stage == int(Stage.DEALER_DISCARDS))

    @property
    def in_tricks(self) -> Flags:
        return self.stage >= int(Stage.LEAD)

    def _mine(self, pair: Numbers) -> Numbers:
        if isinstance(self._role, int):
            return pair[self._role][self._rows]
        elder = pair[ELDER][self._rows]
        difference = elder ^ pair[DEALER][self._rows]
        return elder ^ (difference * self.dealer)  # faster than `np.where`

    def _theirs(self, pair: Numbers) -> Numbers:
        return self._mine(pair[::-1])

    def _who(self, role: Numbers) -> Numbers:
        """A role as `ME` or `OPPONENT`, and `NOBODY` as `NEITHER`."""
        return (ME + (role ^ self._role)) * (role != NOBODY)
