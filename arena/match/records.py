"""A played game, as a worker sends it, the store keeps it and `export` prints it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from arena.engine.cards import DECK
from arena.engine.hand import Hand
from arena.engine.rules import Rules
from arena.match.deals import Deals
from arena.match.pairing import Pairing

FORMAT = 1

# Packed, a game is a byte for each word of each action. A hand ends with _END and its score.
_WORDS = (*DECK, "stand", "propose", "refuse", "accept", "declare", "conceal", "none")
_SEAT_1, _MORE, _END = 0x40, 0x80, 0x3F
_CODES = [{word: bytes([code | seat]) for code, word in enumerate(_WORDS)} for seat in (0, _SEAT_1)]


class Forfeit(NamedTuple):
    seat: int
    kind: str
    detail: str
    request: str = ""
    log: str = ""


class Played(NamedTuple):
    number: int
    winner: int  # a seat
    packed: bytes
    forfeit: Forfeit | None = None


def pack_action(seat: int, action: str) -> bytes:
    codes = _CODES[seat]
    if action in codes:
        return codes[action]
    return bytes([codes[card][0] | _MORE for card in action[:-3].split()]) + codes[action[-2:]]


def pack_end(score: tuple[int, int]) -> bytes:
    return bytes((_END, *score))


def _unpack(packed: bytes) -> Iterator[tuple[list[tuple[int, str]], tuple[int, int]]]:
    codes, earlier = iter(packed), ""
    actions: list[tuple[int, str]] = []
    for code in codes:
        if code == _END:
            yield actions, (next(codes), next(codes))
            actions = []
        elif code & _MORE:
            earlier += _WORDS[code & _END] + " "
        else:
            actions.append((code >> 6, earlier + _WORDS[code & _END]))
            earlier = ""


class Step(NamedTuple):
    number: int  # counts every action of the game, from 1
    before: Hand
    action: str
    after: Hand


@dataclass(frozen=True)
class Record:
    pairing: Pairing
    played: Played
    rules: Rules
    seed: str

    @property
    def id(self) -> str:
        return self.pairing.game_id(self.played.number)

    @property
    def bots(self) -> tuple[str, str]:
        return self.pairing.seated(self.played.number)

    @property
    def score(self) -> tuple[int, int]:
        packed = self.played.packed or bytes(2)
        return packed[-2], packed[-1]

    @property
    def deals(self) -> Deals:
        return Deals(self.seed, self.pairing, self.played.number // 2)

    def hands(self) -> Iterator[tuple[Hand, list[Step]]]:
        """Each hand as it was dealt, and its steps, played again on the engine."""
        deals, score, number = self.deals, (0, 0), 0
        for index, (actions, final) in enumerate(_unpack(self.played.packed)):
            dealt = hand = Hand(deals.deck(index), self.rules, index % 2, score)
            steps, score = [], final
            for _, action in actions:
                before, hand, number = hand, hand.copy(), number + 1
                hand.apply(action)
                steps.append(Step(number, before, action, hand))
            yield dealt, steps

    def as_json(self) -> dict[str, Any]:
        deals, forfeit = self.deals, self.played.forfeit
        return {
            "format": FORMAT,
            "id": self.id,
            "bots": self.bots,
            "pair": self.played.number // 2,
            "rules": asdict(self.rules),
            "hands": [
                {"deck": " ".join(deals.deck(index)), "actions": actions, "score": score}
                for index, (actions, score) in enumerate(_unpack(self.played.packed))
            ],
            "score": self.score,
            "winner": self.played.winner,
            "forfeit": forfeit
            and {"seat": forfeit.seat, "kind": forfeit.kind, "detail": forfeit.detail},
        }
