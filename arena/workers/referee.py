"""One game between two bot processes, with every step checked by the engine."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.json import encode

from arena.engine.hand import Hand, IllegalAction
from arena.hosting.conversation import Conversation
from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.process import Fault
from arena.match.deals import Deals, opponent_tag
from arena.match.habits import Habits, count_hand
from arena.match.records import Forfeit, Played, pack_action, pack_end


class Side:
    """One bot in one pairing, and what has been noted of its play."""

    def __init__(self, entry: Entry, seed: str, opponent: str) -> None:
        self.entry, self.opponent = entry, opponent_tag(seed, opponent)
        self.habits: Habits = Counter()
        self.times: list[float] = []


def request(hand: Hand, seed: int, opponent: str) -> dict[str, Any]:
    """The `act` message for the player whose turn it is, without its id."""
    message = hand.fields(hand.turn)
    message["seed"], message["opponent"] = seed, opponent
    return message


def hand_over(hand: Hand, seat: int, player: Conversation, opponent: str) -> dict[str, Any]:
    points = [sum(p for scorer, p, _ in hand.awards if scorer == s) for s in (seat, 1 - seat)]
    over = {"type": "hand_over", "points": points, "game_over": hand.winner is not None}
    return hand.fields(seat) | {"id": player.asked, "seed": 0, "opponent": opponent} | over


def ask(player: Conversation, hand: Hand, message: dict[str, Any]) -> str:
    """A legal action, or a `Fault` that carries the request."""
    try:
        action = player.ask(message)
        if type(action) is str and action in hand.legal:
            return action
        try:
            return hand.check(action)
        except IllegalAction as error:
            raise Fault("illegal", f"it {error}") from None
    except Fault as fault:
        fault.request = encode(message).decode()
        raise


def play_game(host: Host, sides: Sequence[Side], deals: Deals, number: int) -> Played:
    """`sides` are by seat."""
    packed, hand, seat = bytearray(), None, 0
    seeds, habits = (deals.seeds(0), deals.seeds(1)), (sides[0].habits, sides[1].habits)
    try:
        players = []
        for seat, side in enumerate(sides):
            players.append(host.player(side.entry, seat))
            players[seat].new_game()
        score, index, winner = (0, 0), 0, None
        while winner is None:
            hand = Hand(deals.deck(index), host.setup.rules, index % 2, score)
            while legal := hand.legal:
                seat, action = hand.turn, legal[0]
                if len(legal) > 1:
                    player, side = players[seat], sides[seat]
                    action = ask(player, hand, request(hand, next(seeds[seat]), side.opponent))
                    side.times.append(player.process.took)
                packed += pack_action(seat, action)
                hand.apply(action)
            count_hand(hand, score, habits)
            score = hand.score
            packed += pack_end(score)
            for seat, player in enumerate(players):
                if player.wants_events:
                    player.tell(hand_over(hand, seat, player, sides[seat].opponent))
            index, winner = index + 1, hand.winner
        return Played(number, winner, bytes(packed))
    except Fault as fault:
        host.dismiss(sides[seat].entry, seat, fault)
        packed += pack_end(hand.score) if hand else b""
        forfeit = Forfeit(seat, fault.kind, fault.detail, fault.request, fault.log)
        return Played(number, 1 - seat, bytes(packed), forfeit)
