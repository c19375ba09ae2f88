"""What happened in a game, in words. The terminal and the page both tell it from here.

A sentence has {0} and {1} for the players, and each card in brackets, as in "{1} led [KH]".
Names are filled in last, so nothing in a name is ever read as a card or a style.
"""

from collections.abc import Iterable

from arena.engine.cards import SUIT_NAMES, names
from arena.engine.hand import Hand
from arena.text import count

_SAID = {
    "stand": "stood",
    "propose": "proposed",
    "refuse": "refused",
    "accept": "accepted",
    "declare": "declared the king",
    "conceal": "concealed the king",
}


def cards(shown: Iterable[str]) -> str:
    return " ".join(f"[{card}]" for card in shown)


def deal(hand: Hand) -> str:
    trumps = SUIT_NAMES[hand.turned[1]]
    return f"{{{hand.dealer}}} dealt and turned [{hand.turned}]: {trumps} are trumps"


def step(before: Hand, action: str, after: Hand, viewer: int | None = None) -> str:
    """As `viewer` saw it, or with nothing hidden. Empty if they saw nothing at all."""
    seat = before.turn
    if action == "conceal" and viewer not in (None, seat):
        return ""
    if action == "accept" and before.picked:
        return f"{{{seat}}} accepted, and {_exchange(1 - seat, before, after, viewer)}"
    if action in _SAID:
        return f"{{{seat}}} {_SAID[action]}"
    if before.phase == "discard" and after.picked:
        offer = (
            cards(action.split())
            if viewer in (None, seat)
            else count(after.picked.bit_count(), "card")
        )
        return f"{{{seat}}} offered {offer}"
    if before.phase == "discard":
        return _exchange(seat, before, after, viewer)
    if before.lead is None:
        return f"{{{seat}}} led [{action}]"
    taken = "and took the trick" if after.turn == seat else f"and {{{1 - seat}}} took the trick"
    return f"{{{seat}}} played [{action}], {taken}"


def _exchange(seat: int, before: Hand, after: Hand, viewer: int | None) -> str:
    thrown, drawn = (
        names(before.held[seat] & ~after.held[seat]),
        names(after.held[seat] & ~before.held[seat]),
    )
    if not thrown:
        return f"{{{seat}}} kept all five cards"
    if viewer in (None, seat):
        return f"{{{seat}}} threw {cards(thrown)} and drew {cards(drawn)}"
    return f"{{{seat}}} exchanged {count(len(thrown), 'card')}"


def points(hand: Hand, since: Hand | None = None) -> list[str]:
    """Why each point was scored: all so far in the hand, or those after `since`."""
    told = []
    for seat, scored, reason in hand.awards[len(since.awards) if since else 0 :]:
        bonus = (
            f"the bonus: {{{1 - seat}}} {'stood' if seat == hand.dealer else 'refused'} and lost"
        )
        if hand.rules.bonus == "for_elder":
            bonus = "the bonus: winning as the elder with no exchange"
        why = {
            "turned king": "turning the king",
            "king": "the king of trumps",
            "tricks": f"taking {hand.tricks[seat]} of the 5 tricks",
            "vole": "the vole: all 5 tricks",
            "bonus": bonus,
        }[reason]
        told.append(f"{{{seat}}} scored {scored} for {why}")
    return told


def ending(winner: int, score: tuple[int, int], forfeited: bool = False) -> str:
    how = "by forfeit" if forfeited else f"{score[winner]}–{score[1 - winner]}"
    return f"{{{winner}}} won the game {how}"


def luck(winner: int, cards: float) -> str:
    """`cards` is seat 0's real result less its adjusted one."""
    gift = round(100 * (-cards if winner else cards))
    return (
        f"From an even start to the win is 50 points of chance: the cards gave {{{winner}}} "
        f"{gift:+d}, and the play {50 - gift:+d}"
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
    if view.played:
        lines.append(
            f"tricks {view.tricks[0]}–{view.tricks[1]}, after {cards(c for _, c in view.played)}"
        )
    task = {
        "propose": "stand or propose",
        "respond": "refuse or accept",
        "discard": "discard",
        "king": "declare or conceal the king",
    }
    return [
        *lines,
        f"to {task.get(view.phase) or (f'answer [{view.lead}]' if view.lead else 'lead')}",
    ]
