"""A stored game with all that it takes to play it again, and as `export` prints it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any, NamedTuple

from arena.game.engine.game import Game
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.match.deals import Deals, DealSource
from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import Played, unpack
from arena.game.match.table import Message, Question, Step, Table, take_step

FORMAT = 1

_BY_PHASE = {
    "propose": "stand or propose",
    "respond": "refuse or accept",
    "discard": "discard",
    "king": "king",
}
KINDS = (*_BY_PHASE.values(), "lead", "answer")  # of decision


def kind_of(hand: Hand) -> str:
    """The kind of decision that the hand waits for: one of `KINDS`."""
    return _BY_PHASE.get(hand.phase) or ("answer" if hand.lead else "lead")


class Decision(NamedTuple):
    """A question of a stored game, and its answer."""

    step: int
    player: Player
    hand: Hand
    request: Message
    action: str | None  # None where the bot faulted

    @property
    def question(self) -> Question:
        return Question(self.hand, self.request)


@dataclass(frozen=True, repr=False)
class Record:
    """A played game with its pairing, rules and decks."""

    pairing: Pairing
    played: Played
    rules: Rules
    deal_source: DealSource

    def __repr__(self) -> str:
        return f"<Record {self.id}: {' against '.join(self.bots)}, score {self.score}>"

    @property
    def id(self) -> str:
        return self.pairing.game_id(self.played.number)

    @property
    def players(self) -> tuple[Player, Player]:
        """By seat, as are `bots` and `score`."""
        return self.pairing.seated(self.played.number)

    @property
    def bots(self) -> tuple[str, str]:
        first, second = self.players
        return first.name, second.name

    @property
    def score(self) -> tuple[int, int]:
        packed = self.played.packed
        return (packed[-2], packed[-1]) if packed else (0, 0)

    @property
    def deals(self) -> Deals:
        return self.deal_source.deals(self.pairing, self.played.number // 2)

    def hands(self) -> Iterator[tuple[Hand, list[Step]]]:
        """Each hand as it was dealt, and its steps, played again on the engine."""
        game = Game(self.rules, decks=self.deals.deck, dealer=0)
        numbers = count(1)
        for written in unpack(self.played.packed):
            dealt = game.hand.copy()
            yield dealt, [take_step(game, next(numbers), action) for _, action in written.actions]

    def decisions(self) -> Iterator[Decision]:
        """Every request of the game, as the referee sent it."""
        table = Table(self.rules, self.deals, self.deal_source.tags(self.bots))
        actions = [action for hand in unpack(self.played.packed) for _, action in hand.actions]

        def decision(action: str | None) -> Decision:
            asked = table.question()
            player = self.players[asked.hand.turn]
            return Decision(asked.step, player, asked.hand.copy(), asked.request, action)

        while table.steps < len(actions):
            yield decision(actions[table.steps])
            table.answer(actions[table.steps])
        if self.played.forfeit and self.played.forfeit.request:
            yield decision(None)

    def as_json(self) -> dict[str, Any]:
        deals = self.deals
        forfeit = self.played.forfeit
        return {
            "format": FORMAT,
            "id": self.id,
            "bots": self.bots,
            "pair": self.played.number // 2,
            "rules": asdict(self.rules),
            "hands": [
                {"deck": " ".join(deals.deck(index)), "actions": actions, "score": score}
                for index, (actions, score) in enumerate(unpack(self.played.packed))
            ],
            "score": self.score,
            "winner": self.played.winner,
            "forfeit": forfeit
            and {"seat": forfeit.seat, "kind": forfeit.kind.value, "detail": forfeit.detail},
        }
