"""What a view tells of its hand so far, which is needed to play that hand again from the deal."""

from arena.game.batch.hands import DEALER, ELDER, Stage
from arena.game.engine.cards import BIT, bits
from arena.game.engine.view import View

ExchangeStep = tuple[Stage, int]  # with its answer, where 1 is yes, or the size of its discard


def opponents_role(view: View) -> int:
    return ELDER if view.dealer else DEALER


def my_final_cards(view: View) -> list[str]:
    """The cards that I hold, and those that I have played."""
    return [*view.hand, *(card for who, card in view.played if who == "me")]


def played_by_opponent(view: View) -> int:
    return bits(card for who, card in view.played if who == "opponent")


def shown_by_opponent(view: View) -> int:
    """The cards that the opponent has played, and the king of trumps if they have declared it."""
    king = BIT["K" + view.trump] if view.king == "opponent" else 0
    return played_by_opponent(view) | king


def score_at_deal(view: View) -> tuple[int, int]:
    """The elder's and the dealer's score, before any point for a king."""
    mine = view.score[0] - (view.king == "me")
    theirs = view.score[1] - (view.king == "opponent")
    elders, dealers = (theirs, mine) if view.dealer else (mine, theirs)
    is_king_turned = view.rules.turned_king and view.turned[0] == "K"
    return elders, dealers - is_king_turned


def exchange_steps(view: View) -> list[ExchangeStep]:
    """The steps of the exchange so far, from the view of the player on turn."""
    steps = []
    for mine, theirs in view.exchanges:
        elders, dealers = (theirs, mine) if view.dealer else (mine, theirs)
        steps += [*_proposal(view, elders, accepted=True), (Stage.DEALER_DISCARDS, dealers)]
    return steps + _last_round(view)


def _last_round(view: View) -> list[ExchangeStep]:
    """The steps of the round that ended the exchange, or that is under way."""
    offered = view.offered or 0
    elder = "opponent" if view.dealer else "me"
    if view.ended_by == elder:
        return [(Stage.PROPOSE, False)]
    if view.ended_by:
        return _proposal(view, offered, accepted=False)
    if view.phase == "respond":
        return _proposal(view, offered, accepted=False)[:-1]  # all but the answer
    if view.phase == "discard":
        steps = _proposal(view, offered, accepted=True)
        return steps if view.dealer else steps[: steps.index((Stage.ELDER_DISCARDS, 0))]
    return []


def _proposal(view: View, size: int, accepted: bool) -> list[ExchangeStep]:
    """The steps of a round before the dealer's discard, in the order that the rules have."""
    propose = Stage.PROPOSE, True
    respond = Stage.RESPOND, accepted
    discard = Stage.ELDER_DISCARDS, size
    if view.rules.announce_count:
        return [propose, discard, respond]
    return [propose, respond, discard] if accepted else [propose, respond]
