"""A bot's process as a seat."""

from collections.abc import Sequence

from arena.game.match.habits import Clock
from arena.game.match.seat import Seat
from arena.game.match.table import Message, Question
from arena.players.entry import Entry
from arena.players.hosting.conversation import Conversation
from arena.players.hosting.host import Host
from arena.players.hosting.process import Fault


class ProcessSeat(Seat):
    """One bot in one seat, for one game or one flight. Its process is started if need be.

    Making the seat and asking it can raise a `Fault`. The process has then been ended.
    """

    def __init__(self, host: Host, entry: Entry, number: int) -> None:
        self.entry = entry
        self.times: list[float] = []  # seconds for each answer of `act`
        self.batch_times = Clock()  # for those of `act_many`
        self._host = host
        self._number = number
        self._conversation = self._connect()
        self._conversation.new_game()

    def act(self, question: Question) -> str:
        conversation = self._conversation
        try:
            action = conversation.ask(question)
        except Fault as fault:
            self._host.dismiss(self.entry, self._number, fault)
            if not conversation.may_blame_an_earlier_game:
                raise
            # It may have failed on the last game's events, which must not cost it this game.
            self._conversation = self._connect()
            return self.act(question)
        self.times.append(conversation.process.took)
        return action

    def act_many(self, questions: Sequence[Question]) -> list[str]:
        try:
            actions = self._conversation.ask_many(questions)
        except Fault as fault:
            self._host.dismiss(self.entry, self._number, fault)
            raise
        self.batch_times.add_batch(self._conversation.process.took, len(questions))
        return actions

    def tell(self, events: Sequence[Message]) -> None:
        self._conversation.tell(events)

    def end_game(self) -> None:
        self._conversation.end_game()

    def take_step_logs(self) -> dict[int, bytes]:
        """What the bot has printed in this game, by step."""
        return self._conversation.process.take_step_logs()

    def _connect(self) -> Conversation:
        conversation = self._host.conversation(self.entry, self._number)
        self.wants_events = conversation.wants_events
        self.stateless = conversation.stateless
        return conversation
