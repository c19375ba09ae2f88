"""The kinds of decision that a bot makes."""

from arena.game.engine.hand import Hand

_BY_PHASE = {
    "propose": "stand or propose",
    "respond": "refuse or accept",
    "discard": "discard",
    "king": "king",
}
KINDS = (*_BY_PHASE.values(), "lead", "answer")


def kind_of(hand: Hand) -> str:
    """The kind of decision that the hand waits for: one of `KINDS`."""
    return _BY_PHASE.get(hand.phase) or ("answer" if hand.lead else "lead")
