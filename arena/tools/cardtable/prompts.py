"""The prompts: what the person is asked. A card stands in brackets, as in `report.story`."""

from typing import Any

from arena.game.engine.actions import discard_size, either
from arena.game.engine.cards import SUIT_NAMES, Card, Rank
from arena.game.engine.hand import Hand
from arena.game.engine.view import Phase, View
from arena.game.match.records import Record
from arena.report import story
from arena.report.frames import FAULTS, fault_words
from arena.text import count, printable

Prompt = dict[str, Any]

_LOG_TAIL = 2000  # characters
_QUESTIONS = {
    Phase.PROPOSE: "Stand, or propose an exchange?",
    Phase.RESPOND: "Refuse the exchange, or accept it?",
    Phase.KING: "You hold the king of trumps. Declare it for a point?",
}


def decision(view: View) -> Prompt:
    if view.phase is Phase.PLAY:
        refusals = {card: _why_illegal(view, card) for card in view.hand if card not in view.legal}
        question = f"Your turn: answer [{view.lead}]." if view.lead else "Your turn: lead a card."
        return {"kind": "play", "question": question, "legal": view.legal, "refusals": refusals}
    if view.phase is Phase.DISCARD:
        return {"kind": "discard", "question": _discard_question(view), "legal": view.legal}
    question = _QUESTIONS[view.phase]
    if view.phase is Phase.RESPOND and view.offered:
        question = f"Refuse an exchange of {count(view.offered, 'card')}, or accept it?"
    return {"kind": "choice", "question": question, "legal": view.legal}


def hand_over(hand: Hand) -> Prompt:
    return {"kind": "next", "question": "The hand is over.", "points": story.points(hand)}


def game_over(record: Record, seat: int, show_fault_details: bool) -> Prompt:
    """The prompt at the end. `show_fault_details` adds a faulting bot's error and its log."""
    winner = record.played.winner
    forfeit = record.played.forfeit
    ending = story.ending(winner, record.score, bool(forfeit))
    prompt: Prompt = {"kind": "over", "question": f"{ending}.", "won": winner == seat}
    if not forfeit:
        *_, (dealt, steps) = record.hands()
        return prompt | {"points": story.points(steps[-1].after if steps else dealt)}
    prompt["forfeited"] = True
    prompt["question"] = f"{ending}: {story.player(forfeit.seat)} {FAULTS[forfeit.kind]}."
    if show_fault_details:
        prompt["words"] = fault_words(forfeit.kind, forfeit.detail)
        cut_mark = "[Earlier output is cut.]\n" if len(forfeit.log) > _LOG_TAIL else ""
        prompt["log"] = cut_mark + printable(forfeit.log[-_LOG_TAIL:])
    return prompt


def _discard_question(view: View) -> str:
    fewest = discard_size(view.legal[0])
    most = discard_size(view.legal[-1])
    if most == 0:
        return "The stock is empty, so you keep your cards."
    if fewest == 0:
        return f"Pick up to {count(most, 'card')} to discard, or keep them all."
    if fewest == most:
        return f"Pick {count(most, 'card')} to discard."
    return f"Pick {fewest} to {most} cards to discard."


def _why_illegal(view: View, card: Card) -> str:
    """Why this card of the hand may not be played."""
    lead = view.lead
    assert lead
    allowed = either([f"[{legal}]" for legal in view.legal])
    suit = SUIT_NAMES[lead.suit]
    if view.legal[0].suit != lead.suit:
        return f"You have no {suit}, so you must trump: play {allowed}."
    if card.suit != lead.suit:
        return f"You hold {suit}, so you must follow suit: play {allowed}."
    refusal = f"You must beat [{lead}] when you can: play {allowed}."
    if card.rank is Rank.ACE:
        return f"{refusal} The ace ranks below the jack."
    return refusal
