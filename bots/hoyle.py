"""Plays by the nineteenth-century books, with their list of hands to stand on (jeux de règle)."""

from arena import Bot, Card, Rank, View


class Hoyle(Bot):
    stateless = True

    # The books throw everything but trumps and kings, which is what Bot.discard does.

    def propose(self, view: View) -> bool:
        if not playable(view):
            return True
        # With the point safe, or the king in hand, an exchange can only help towards a vole.
        safe = sure_point(view) or f"K{view.trump}" in view.hand
        return safe and not view.exchanges and bool(spare(view))

    def accept(self, view: View) -> bool:
        return not (playable(view) or len(spare(view)) <= 2)

    def play(self, view: View) -> Card:
        legal: tuple[Card, ...] = view.legal
        if view.lead:
            winners = [card for card in legal if card.suit == view.trump] or legal
            return min(winners, key=lambda card: card.rank)
        trumps = suit(view, view.trump)
        plain = [cards for cards in plain_suits(view) if cards]
        if not plain or len(trumps) >= 3 or (len(trumps) == 2 and trumps[0].rank == Rank.KING):
            return trumps[0]
        return max(plain, key=lambda cards: (in_sequence(cards), len(cards), cards[0].rank))[0]


def playable(view: View) -> bool:
    """Whether the book stands, or refuses, on this hand."""
    trumps, suits = len(suit(view, view.trump)), plain_suits(view)
    longest = max(map(len, suits))
    headed = max((len(s) for s in suits if s and s[0].rank >= Rank.QUEEN), default=0)
    honours = sum(s[0].rank >= Rank.QUEEN for s in suits if s)
    courts = sum(card.rank >= Rank.JACK for card in view.hand)
    to_go = view.rules.target - view.score[1]

    if trumps >= 3:
        return True
    if to_go == 1 and trumps + honours >= 3:  # the bonus cannot hurt, and their king would
        return True
    if to_go == 2 and not view.exchanges:  # the bonus would give them the game
        return trumps == 2 and (headed == 3 or (headed == 2 and honours == 2))
    if trumps == 2:
        return longest == 3 or headed >= 2
    if trumps == 1:
        four_to_the_king = any(len(s) == 4 and s[0].rank == Rank.KING for s in suits)
        return four_to_the_king or (headed == 3 and honours == 2)
    return courts >= 4 or sum(card.rank == Rank.QUEEN for card in view.hand) >= 3


def sure_point(view: View) -> bool:
    """Whether the trumps alone take three tricks, wherever the higher ones lie."""
    trumps = suit(view, view.trump)
    if len(trumps) < 3:
        return False
    above = sum(card.suit == view.trump and card > trumps[2] for card in view.unseen)
    return len(trumps) - above >= 3


def suit(view: View, letter: str) -> list[Card]:
    """My cards of one suit, highest first."""
    return [card for card in reversed(view.hand) if card.suit == letter]


def plain_suits(view: View) -> list[list[Card]]:
    return [suit(view, letter) for letter in "CDHS" if letter != view.trump]


def spare(view: View) -> list[Card]:
    return [card for card in view.hand if card.suit != view.trump and card.rank < Rank.KING]


def in_sequence(cards: list[Card]) -> bool:
    """Whether the top card gives up no tenace: it is single, or heads a sequence."""
    return len(cards) == 1 or cards[0].rank - cards[1].rank == 1
