"""The lessons: the rules in force, each explained when it first matters in a game."""

from collections.abc import Container, Iterator
from itertools import islice

from arena.game.engine.cards import SUIT_NAMES
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.engine.view import Phase, View
from arena.text import count

_MAX_AT_ONCE = 2

# By topic. A word in braces is filled in from the view and its rules.
_LESSONS = {
    "goal": (
        "A trick is one card from each of you, and the better card takes it. Take three of five "
        "to score. The first to {target} wins. [{turned}] was turned, so {trumps} are trumps, "
        "which beat every other suit."
    ),
    "ranks": (
        "From high to low, cards rank K Q J A 10 9 8 7. The ace is low because Écarté keeps an "
        "old French order, in which the king is highest and every court card beats the ace."
    ),
    "propose": (
        "You are the elder, who did not deal. Stand to play these cards, or propose to swap some. "
        "Proposing shows that you are weak, and the dealer may refuse, or swap cards too. {stake}"
    ),
    "propose again": "You may propose again while the stock lasts. Standing now risks nothing.",
    "respond": (
        "You dealt, so you decide. Accept, and you both swap cards. Refuse, and you both play "
        "what you hold. {stake}"
    ),
    "respond again": "Cards have been exchanged already, so refusing now risks nothing.",
    "discard": "You draw as many cards as you discard. Trumps and kings are usually worth keeping.",
    "offer": "The dealer hears how many cards you offer, and may still refuse the exchange.",
    "king": (
        "The king of trumps scores 1 point if you declare it now. Concealing it gives up the "
        "point to keep the secret, which seldom pays."
    ),
    "their king": "Whoever holds the king of trumps may declare it before the play, for 1 point.",
    "turned king": "A king that is turned for trumps scores the dealer 1 point.",
    "lead": (
        "Lead any card. The higher trump takes the trick, or else the higher card of the suit "
        "that was led. Whoever takes it leads next."
    ),
    "answer": (
        "You must follow suit, and beat the card that was led if you can. With none of that suit, "
        "{without_suit}. Tap a dimmed card to learn why it may not be played."
    ),
    "vulnerable": "You allowed no exchange, so you are vulnerable: a loss gives away 2 points.",
    "they are vulnerable": (
        "Your opponent allowed no exchange, and so is vulnerable: three tricks now score you 2."
    ),
    "no exchange": (
        'Whoever allows no exchange is called "vulnerable". Under these rules the elder then '
        "scores an extra point for a win, whichever of you it was."
    ),
    "no bonus": 'Whoever allows no exchange is called "vulnerable". Here that costs nothing.',
    "scoring": "Three or four tricks score 1 point. All five are a vole, which scores 2. {bonus}",
}


def new_lessons(hand: Hand, seat: int, taught: Container[str]) -> dict[str, str]:
    """The lessons to show at this stop, by topic. They use only what the person can see."""
    view = hand.view(seat)
    new_topics = (topic for topic in _topics(view) if topic not in taught)
    values = {
        "target": count(view.rules.target, "point"),
        "turned": view.turned,
        "trumps": SUIT_NAMES[view.trump],
        "stake": _stake(view),
        "without_suit": "you must trump if you can" if view.rules.must_trump else "play any card",
        "bonus": _bonus(view.rules),
    }
    return {
        topic: _LESSONS[topic].format_map(values).strip()
        for topic in islice(new_topics, _MAX_AT_ONCE)
    }


def _topics(view: View) -> Iterator[str]:
    """The topics that apply to this view, the most urgent first."""
    rules = view.rules
    if view.phase is Phase.OVER:
        if sum(view.tricks) == 5:
            yield "scoring"
        return
    yield "goal"
    if view.phase is Phase.PLAY:
        yield "answer" if view.lead else "lead"
    elif view.phase in (Phase.PROPOSE, Phase.RESPOND) and view.exchanges:
        yield f"{view.phase} again"
    else:
        yield view.phase
    if view.phase is Phase.DISCARD and rules.announce_count and not view.dealer:
        yield "offer"
    yield "ranks"
    if view.vulnerable and rules.bonus == "against_vulnerable":
        yield "vulnerable" if view.vulnerable == "me" else "they are vulnerable"
    if view.vulnerable and rules.bonus == "for_elder":
        yield "no exchange"
    if view.vulnerable and rules.bonus == "none":
        yield "no bonus"
    if view.turned[0] == "K" and rules.turned_king:
        yield "turned king"
    if view.king == "opponent":
        yield "their king"


def _stake(view: View) -> str:
    """A sentence on what a player risks by allowing no exchange."""
    forbidding = "Refusing" if view.dealer else "Standing"
    return {
        "against_vulnerable": f"{forbidding} makes you vulnerable: a loss costs an extra point.",
        "for_elder": "An elder who wins with no exchange scores an extra point.",
        "none": f"{forbidding} costs nothing.",
    }[view.rules.bonus]


def _bonus(rules: Rules) -> str:
    with_vole = "even on top of a vole" if rules.bonus_stacks else "except with a vole"
    return {
        "against_vulnerable": f"Beating a vulnerable opponent scores 1 more, {with_vole}.",
        "for_elder": f"An elder who wins with no exchange scores 1 more, {with_vole}.",
        "none": "",
    }[rules.bonus]
