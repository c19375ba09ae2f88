"""A game between a person and a bot, and how much of it the person has been shown.

The driver plays on through forced steps and into the next hand. The person is shown the game only
up to the next stop: a turn of their own, even a forced one, or the end of a hand.
"""

from typing import Any, NamedTuple

from arena.game.engine.hand import Hand
from arena.game.match import driver
from arena.game.match.pairing import Pairing, Player, by_seat
from arena.game.match.played import Forfeit
from arena.game.match.records import Record
from arena.game.match.table import Step, Table
from arena.players.entry import Setup
from arena.players.hosting.process import Fault
from arena.report import frames, story
from arena.report.frames import Frame
from arena.tools.cardtable import prompts
from arena.tools.cardtable.lessons import new_lessons
from arena.tools.cardtable.opponent import Opponent, OpponentSeat
from arena.tools.cardtable.position import Position, TableDealSource


class Snapshot(NamedTuple):
    """The game just after a deal or a step."""

    hand: Hand
    hand_number: int
    step: Step | None  # None for a deal

    @property
    def frame(self) -> Frame:
        if self.step:
            return frames.step_frame(self.step, self.hand_number)
        return frames.deal_frame(self.hand, self.hand_number)


class Printout(NamedTuple):
    """Something that the person's own bot printed."""

    frame: int  # the index of its snapshot, which is also that of its frame in the replay
    when: str  # a sentence
    text: str


class LiveGame:
    """A game in play between a person and a bot. Only one thread at a time may use it."""

    def __init__(self, setup: Setup, opponent: Opponent, start: Position, seed: str) -> None:
        self.opponent = opponent
        self.start = start
        self.seed = seed
        self.seat = start.seat
        self.stops_passed = 0
        self.last_action = ""  # as it was sent
        self._bot = OpponentSeat(setup, opponent, 1 - self.seat)
        # It is game 0 of its pairing, whose first player therefore has seat 0.
        self._pairing = Pairing(*by_seat([Player("You"), Player(opponent.name)], self.seat))
        self._deal_source = TableDealSource(seed, known_cards=start.known_cards)
        self._forfeit: Forfeit | None = None
        self._topics_taught: set[str] = set()
        self._lessons: list[str] = []

        deals = self._deal_source.deals(self._pairing, 0)
        tags = self._deal_source.tags(self._pairing.names)
        self._table = Table(setup.rules, deals, tags, watch=self._record_step)
        self._snapshots = [Snapshot(self._table.hand.copy(), 1, None)]
        while self._table.steps < len(start.actions):
            self._table.question()  # it uses up a seed, as the game's record says
            self._table.answer(start.actions[self._table.steps])
        # The start is already shown. It has a snapshot for each action and each later deal.
        later_deals = max(len(start.known_cards) - 1, 0)
        self._start_index = later_deals + len(start.actions)
        self._shown_index = self._start_index

    def begin(self) -> None:
        self._let_opponent_play(must_start=True)
        self._show_until_stop()

    def act(self, action: str) -> None:
        """Answer the current stop, and go to the next. An `IllegalAction` changes nothing."""
        if self.is_over:
            return
        if not self.hand.over:
            self.hand.check(action)
        if self._is_all_shown:  # otherwise the driver has already taken this forced step
            self._table.answer(action)
            self._let_opponent_play()
        self.last_action = action
        self.stops_passed += 1
        self._shown_index += 1
        self._show_until_stop()

    def close(self) -> None:
        self._bot.close()

    @property
    def hand(self) -> Hand:
        """The hand at the current stop, with both players' cards."""
        return self._snapshots[self._shown_index].hand

    @property
    def has_process(self) -> bool:
        """Whether the bot's process is still needed: the game has not ended, even unseen."""
        return bool(self._table.hand.legal) and not self._forfeit

    @property
    def is_over(self) -> bool:
        return self._is_all_shown and not self.has_process

    def record(self) -> Record:
        """The whole game, once it is over."""
        played = self._table.played(0, self._forfeit)
        return Record(self._pairing, played, self.hand.rules, self._deal_source)

    def prints(self) -> list[Printout]:
        """All that the person's own bot has printed, in order."""
        printed = self._bot.printed
        after_hands = iter(printed.after_hands)
        printouts = [Printout(self._start_index, "As it started", printed.at_start)]
        for index, (hand, _, step) in enumerate(self._snapshots):
            if step and step.number in printed.by_step:
                printouts.append(
                    Printout(index, self._describe(step), printed.by_step[step.number])
                )
            if hand.over:
                printouts.append(Printout(index, "When the hand was over", next(after_hands, "")))
        return [each for each in printouts if each.text]

    def state(self) -> dict[str, Any]:
        """All that the browser is told while the game lasts. It has only what the person saw."""
        return {
            "stop": self.stops_passed,
            "seat": self.seat,
            "names": self._pairing.names,
            "opponent": self.opponent.id,
            "target": self.hand.rules.target,
            "frames": self._frames_seen(),
            "prompt": self._prompt(),
            "lessons": self._lessons,
            "prints": [{"when": when, "text": text} for _, when, text in self._prints_shown()],
        }

    @property
    def _is_all_shown(self) -> bool:
        return self._shown_index == len(self._snapshots) - 1

    @property
    def _shown_snapshots_of_hand(self) -> list[Snapshot]:
        shown = self._snapshots[: self._shown_index + 1]
        return [snapshot for snapshot in shown if snapshot.hand_number == shown[-1].hand_number]

    def _record_step(self, step: Step) -> None:
        hand_number = self._snapshots[-1].hand_number
        self._snapshots.append(Snapshot(step.after, hand_number, step))
        if step.after.over and step.after.winner is None:
            self._snapshots.append(Snapshot(self._table.game.hand.copy(), hand_number + 1, None))

    def _let_opponent_play(self, must_start: bool = False) -> None:
        bot_seat = 1 - self.seat
        try:
            if must_start:
                self._bot.start()
            driver.play(self._table, by_seat([None, self._bot], self.seat))
            if self._bot.wants_events:  # the driver would wait for the bot's next turn
                self._bot.tell(self._table.events(bot_seat))
        except Fault as fault:
            self._forfeit = Forfeit(bot_seat, fault.kind, fault.detail, fault.request, fault.log)
        if self.has_process:
            self._bot.pause()
        else:
            self._bot.close()

    def _show_until_stop(self) -> None:
        while not (self._is_all_shown or self.hand.over or self.hand.turn == self.seat):
            self._shown_index += 1
        if self.is_over and self._forfeit:
            self._lessons = []
            return
        new = new_lessons(self.hand, self.seat, self._topics_taught)
        self._topics_taught.update(new)
        self._lessons = list(new.values())

    def _frames_seen(self) -> list[Frame]:
        full_frames = [snapshot.frame for snapshot in self._shown_snapshots_of_hand]
        if self.is_over and self._forfeit:
            full_frames.append(frames.forfeit_frame(self._forfeit, full_frames[-1]))
        seen = (frames.seen_by(self.seat, frame) for frame in full_frames)
        return [frame for frame in seen if frame]

    def _prompt(self) -> prompts.Prompt:
        if self.is_over:
            return prompts.game_over(self.record(), self.seat, self.opponent.is_own)
        if self.hand.over:
            return prompts.hand_over(self.hand)
        return prompts.decision(self.hand.view())

    def _prints_shown(self) -> list[Printout]:
        """This hand's prints. They may name the bot's cards, so they wait until it is over."""
        first = self._shown_index + 1 - len(self._shown_snapshots_of_hand)
        last = self._shown_index if self.hand.over or self.is_over else self._start_index
        return [each for each in self.prints() if first <= each.frame <= last]

    def _describe(self, step: Step) -> str:
        """A step in words, as the person saw it. One that was hidden from them is told in full."""
        _, before, action, after = step
        return story.step(before, action, after, self.seat) or story.step(before, action, after)
