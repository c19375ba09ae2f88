"""Reading an action however it is written, and saying which rule an illegal one breaks."""

import reprlib
from collections.abc import Iterable, Sequence

from arena.game.engine.cards import BIT, SUIT_NAMES
from arena.game.engine.view import View


def spell(action: object) -> str:
    """An action in any letter case or order, with 10 for T, or as a list, spelled as `legal` is."""
    if isinstance(action, Iterable) and not isinstance(action, str | dict):
        action = " ".join([c if isinstance(c, str) else reprlib.repr(c) for c in action]) or "none"
    if not isinstance(action, str):
        return "null" if action is None else reprlib.repr(action)
    words = action.replace(",", " ").upper().replace("10", "T").split()
    if words and all(word in BIT for word in words):
        return " ".join(sorted(words, key=BIT.__getitem__))
    return action.strip().lower()


def why_illegal(view: View, action: str) -> str:
    """Which rule a spelled action breaks, as words that can follow "it" or a name."""
    cards = action.split()
    if not view.legal:
        return "the hand is over"
    if view.phase not in ("play", "discard"):
        return f"said {_quote(action)}, but must say {either(view.legal)}"
    if view.phase == "play" and action not in BIT:
        return f"said {_quote(action)}, but must play one card: {either(view.legal)}"
    if action != "none" and not (cards and all(card in BIT for card in cards)):
        return f"said {_quote(action)}, but must name the cards to discard"
    verb = "played" if view.phase == "play" else "discarded"
    if action != "none" and not set(cards) <= set(view.hand):
        return f"{verb} {action[:40]}, but holds {' '.join(view.hand)}"
    return f"{verb} {action[:40]}, but {_broken_rule(view, cards)}"


def _broken_rule(view: View, cards: list[str]) -> str:
    """The rule that is broken by discarding or playing these cards, all of which are held."""
    if view.lead is None:
        if len(set(cards)) < len(cards):
            return "cannot discard a card twice"
        if cards != ["none"] and len(cards) > view.stock:
            return f"the stock holds only {view.stock}"
        return f"must discard at least {len(view.legal[0].split())}"
    allowed = view.legal[0]
    if allowed.suit != view.lead.suit:
        return f"has no {SUIT_NAMES[view.lead.suit]} and must trump with {either(view.legal)}"
    if allowed.rank > view.lead.rank:
        return f"must beat the {view.lead} with {either(view.legal)}"
    return f"must follow suit to the {view.lead} with {either(view.legal)}"


def discard_size(discard: str) -> int:
    return 0 if discard == "none" else len(discard.split())


def either(choices: Sequence[str]) -> str:
    """The choices in words: "a, b or c"."""
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def _quote(text: str) -> str:
    return '"' + text[:40].encode(errors="replace").decode() + '"'
