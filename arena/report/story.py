"""What happened in a game, in words. The terminal and the page both tell it from here.

A sentence has {0} and {1} for the players, and each card in brackets, as in "{1} led [KH]".
Names are filled in last, so nothing in a name is ever read as a card or a style.
"""

from collections.abc import Iterable

from arena.game.engine.cards import SUIT_NAMES, names
from arena.game.engine.hand import Hand
from arena.game.engine.view import View
from arena.text import count

_SAID = {
    "stand": "stood",
    "propose": "proposed",
    "refuse": "refused",
    "accept": "accepted",
    "declare": "declared the king",
    "conceal": "concealed the king",
}
_REASONS = {
    "turned king": "turning the king",
    "king": "the king of trumps",
    "vole": "the vole: all 5 tricks",
}
_TASKS = {
    "propose": "stand or propose",
    "respond": "refuse or accept",
    "discard": "discard",
    "king": "declare or conceal the king",
}


def player(seat: int) -> str:
    """What stands for a player's name."""
    return f"{{{seat}}}"


def cards(shown: Iterable[str]) -> str:
    return " ".join(f"[{card}]" for card in shown)


def deal(hand: Hand) -> str:
    trumps = SUIT_NAMES[hand.turned[1]]
    return f"{player(hand.dealer)} dealt and turned [{hand.turned}]: {trumps} are trumps"


def step(before: Hand, action: str, after: Hand, viewer: int | None = None) -> str:
    """One action as `viewer` saw it, or with nothing hidden. Empty if they saw nothing at all."""
    seat = before.turn
    who = player(seat)
    sees_cards = viewer in (None, seat)
    if action == "conceal" and not sees_cards:
        return ""
    if action == "accept" and before.picked:
        return f"{who} accepted, and {_exchange(1 - seat, before, after, viewer)}"
    if action in _SAID:
        return f"{who} {_SAID[action]}"
    if before.phase == "discard" and after.picked:
        offered = action.split()
        return f"{who} offered {cards(offered) if sees_cards else count(len(offered), 'card')}"
    if before.phase == "discard":
        return _exchange(seat, before, after, viewer)
    if before.lead is None:
        return f"{who} led [{action}]"
    if after.turn == seat:
        return f"{who} played [{action}], and took the trick"
    return f"{who} played [{action}], and {player(1 - seat)} took the trick"


def _exchange(seat: int, before: Hand, after: Hand, viewer: int | None) -> str:
    thrown = names(before.held[seat] & ~after.held[seat])
    drawn = names(after.held[seat] & ~before.held[seat])
    if not thrown:
        return f"{player(seat)} kept all five cards"
    if viewer in (None, seat):
        return f"{player(seat)} threw {cards(thrown)} and drew {cards(drawn)}"
    return f"{player(seat)} exchanged {count(len(thrown), 'card')}"


def points(hand: Hand, since: Hand | None = None) -> list[str]:
    """Why each point was scored: all so far in the hand, or those after `since`."""
    awards = hand.awards[len(since.awards) :] if since else hand.awards
    return [
        f"{player(seat)} scored {scored} for {_reason(hand, seat, reason)}"
        for seat, scored, reason in awards
    ]


def _reason(hand: Hand, seat: int, reason: str) -> str:
    if reason == "tricks":
        return f"taking {hand.tricks[seat]} of the 5 tricks"
    if reason != "bonus":
        return _REASONS[reason]
    if hand.rules.bonus == "for_elder":
        return "the bonus: winning as the elder with no exchange"
    return f"the bonus: {player(1 - seat)} {'stood' if seat == hand.dealer else 'refused'} and lost"


def ending(winner: int, score: tuple[int, int], forfeited: bool = False) -> str:
    how = "by forfeit" if forfeited else f"{score[winner]}–{score[1 - winner]}"
    return f"{player(winner)} won the game {how}"


def luck(winner: int, cards: float) -> str:
    """How much of a win was luck. `cards` is seat 0's real result less its adjusted one."""
    from_cards = round(100 * (-cards if winner else cards))
    return (
        f"From an even start to the win is 50 points of chance: the cards gave {player(winner)} "
        f"{from_cards:+d}, and the play {50 - from_cards:+d}"
    ).replace("-", "−")


def position(hand: Hand) -> list[str]:
    """What the player whose turn it is has to go on."""
    view = hand.view()
    mine, theirs = view.score
    lines = [
        f"score {mine}–{theirs}, as {'dealer' if view.dealer else 'elder'}, "
        f"[{view.turned}] turned, {view.stock} in the stock",
        f"holding {cards(view.hand)}",
    ]
    exchange = _exchange_so_far(view)
    if exchange:
        lines.append(", ".join(exchange))
    if view.played:
        played = cards(card for _, card in view.played)
        lines.append(f"tricks {view.tricks[0]}–{view.tricks[1]}, after {played}")
    if view.phase in _TASKS:
        return [*lines, f"to {_TASKS[view.phase]}"]
    return [*lines, f"to answer [{view.lead}]" if view.lead else "to lead"]


def _exchange_so_far(view: View) -> list[str]:
    """The discards, who stood or refused, and who declared the king, as the player saw them."""
    roles = ("dealer", "elder") if view.dealer else ("elder", "dealer")
    role = dict(zip(("me", "opponent"), roles, strict=True))
    said = []
    if view.exchanges:
        sizes = " and ".join(f"{mine}–{theirs}" for mine, theirs in view.exchanges)
        thrown = f" (threw {cards(view.discarded)})" if view.discarded else ""
        said.append(f"exchanged {sizes}{thrown}")
    if view.offered:
        verb = "exchanged" if view.phase == "discard" else "offered"
        said.append(f"the elder {verb} {count(view.offered, 'card')}")
    if view.ended_by:
        verb = "refused" if role[view.ended_by] == "dealer" else "stood"
        said.append(f"the {role[view.ended_by]} {verb}{' at once' if view.vulnerable else ''}")
    if view.king:
        said.append(f"the {role[view.king]} declared the king")
    return said
