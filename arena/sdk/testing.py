"""`make_view`, which makes views for a bot's unit tests by playing a hand that fits."""

from collections.abc import Iterable, Sequence

from arena.game.engine.actions import spell
from arena.game.engine.cards import BIT, DECK, SUIT_BITS, Card, parse
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import AnyRules, Rules, answers, as_rules
from arena.game.engine.view import View

ME = 0
OPPONENT = 1
_STOCK_TOP = 11  # its place in the deck

Action = str | int  # a number is the size of a discard of the opponent's


def other_cards(known: Iterable[str]) -> list[str]:
    """The rest of the deck. The kings come last, so that the opponent has none to declare."""
    return sorted((card for card in DECK if card not in known), key=lambda card: card[0] == "K")


class History:
    """A player's account of a hand, and a `deck` that fits it.

    `mine` are the five cards that they were dealt, and then those that they drew.
    """

    def __init__(
        self, mine: Sequence[str], turned: str, dealer: bool, actions: list[Action], rules: Rules
    ) -> None:
        self._actions = actions
        self._mine = mine
        # Places in the deck: of all my cards, and of those that the opponent holds and discards.
        self._my_places = list(range(5, 10) if dealer else range(5))
        self._their_places = list(range(5) if dealer else range(5, 10))
        self._their_discards: list[list[int]] = []
        in_play = self._follow_exchange()
        if len(mine) != len(self._my_places):
            raise ValueError(f"the player draws {len(self._my_places) - 5}, so drawn needs as many")

        known = dict(zip(self._my_places, mine, strict=True)) | {10: turned}
        theirs = self._their_cards(in_play, turned, rules)
        known.update(zip(self._their_places, theirs, strict=False))
        rest = iter(other_cards(known.values()))
        self.deck = [known.get(place) or next(rest) for place in range(len(DECK))]

    def play(self, hand: Hand) -> None:
        """Apply the actions to a hand that was dealt from `deck`."""
        discards = iter(self._their_discards)
        for number, action in enumerate(self._actions, 1):
            if action != "declare":
                _conceal_their_king(hand)
            if isinstance(action, int) and (hand.turn, hand.phase) == (OPPONENT, "discard"):
                action = " ".join(self.deck[place] for place in next(discards, [])) or "none"
            try:
                hand.apply(str(action))
            except IllegalAction as error:
                why = error if hand.turn == ME else "the opponent cannot do that there"
                raise ValueError(f"action {number} of after, {action}: {why}") from None
        _conceal_their_king(hand)
        if hand.over or hand.turn != ME:
            raise ValueError("after these actions, it is not the player's turn")

    def _follow_exchange(self) -> list[Action]:
        """Note who draws which places of the stock. Returns the actions after the exchange."""
        top = _STOCK_TOP
        for index, action in enumerate(self._actions):
            if action in ("stand", "refuse") or (top == len(DECK) and action in BIT):
                return self._actions[index:]
            if action in ("propose", "accept", "none", "declare", "conceal"):
                continue
            size = action if isinstance(action, int) else len(action.split())
            if not 0 <= size <= min(5, len(DECK) - top):
                raise ValueError(f"action {index + 1} of after: {size} cards cannot be discarded")
            if isinstance(action, int):
                self._their_discards.append(self._their_places[:size])
            if self._actions[index + 1 : index + 2] == ["refuse"]:  # it was only offered
                continue
            drawn = list(range(top, top + size))
            top += size
            if isinstance(action, int):
                self._their_places = self._their_places[size:] + drawn
            else:
                self._my_places += drawn
        return []

    def _their_cards(self, in_play: list[Action], turned: str, rules: Rules) -> list[str]:
        """Those that they showed, and then others that they could have held beside them."""
        played = [str(action) for action in in_play if action in BIT]
        declared = ["K" + turned[1]] if "declare" in self._actions else []
        not_theirs = [*self._mine, turned]
        shown = [card for card in dict.fromkeys(declared + played) if card not in not_theirs]
        tricks = zip(played[::2], played[1::2], strict=False)
        answered = [(BIT[lead], BIT[answer]) for lead, answer in tricks if answer in shown]

        def allows_their_answers(card: str) -> bool:
            trumps = SUIT_BITS[turned[1]]
            return all(
                answers(BIT[card] | answer, lead, trumps, rules.must_trump) & answer
                for lead, answer in answered
            )

        return [*shown, *filter(allows_their_answers, other_cards([*not_theirs, *shown]))]


def _conceal_their_king(hand: Hand) -> None:
    if (hand.turn, hand.phase) == (OPPONENT, "king"):
        hand.apply("conceal")


def make_view(
    hand: str | Iterable[str],
    turned: str,
    lead: str | None = None,
    *,
    phase: str | None = None,
    dealer: bool | None = None,
    score: tuple[int, int] = (0, 0),
    rules: AnyRules = "standard",
    seed: int = 0,
    after: Sequence[str | int] | None = None,
    drawn: str | Iterable[str] = (),
) -> View:
    """The view of a player who was dealt these five cards, reached by really playing the hand.

    `phase` is "play" by default. The player is the elder, unless they have a lead or a proposal
    to answer, or `dealer` is true. `score` is the score before the deal.

    For a later position, `after` takes the place of `lead` and `phase`. It has both players'
    actions as this one saw them, with a number for each of the opponent's discards. `drawn` are
    the cards that this player drew, in order.
    """
    rules = as_rules(rules)
    mine = parse(hand)
    if len(mine) != 5:
        raise ValueError(f"a hand has five cards, not {len(mine)}")
    if after is not None and (lead or phase):
        raise ValueError("with after, lead and phase follow from the actions: leave them out")
    if after is None and drawn:
        raise ValueError("drawn needs after, with the discard that the cards were drawn for")
    if dealer is None:
        dealer = lead is not None or phase == "respond"
    dealers_seat = ME if dealer else OPPONENT
    if after is None:
        state = Hand(_deck(mine, turned, lead, dealer), rules, dealers_seat, score)
        _play_until(state, phase or "play", lead)
    else:
        *held, turned = parse([*mine, *parse(drawn), turned])
        actions = [action if isinstance(action, int) else spell(action) for action in after]
        history = History(held, turned, dealer, actions, rules)
        state = Hand(history.deck, rules, dealers_seat, score)
        history.play(state)
    return View({**state.fields(ME), "seed": seed}, rules)


def _deck(mine: Sequence[str], turned: str, lead: str | None, dealer: bool) -> list[str]:
    """A deck that deals these cards to the player, and the lead to the opponent."""
    known = parse([*mine, turned, *([lead] if lead else [])])
    others = [*known[6:], *other_cards(known)]
    dealt = [*others[:5], *mine] if dealer else [*mine, *others[:5]]
    return [*dealt, turned, *others[5:]]


def _play_until(state: Hand, phase: str, lead: str | None) -> None:
    """Take the shortest way to the player's first decision of this kind."""
    exchanging = phase in ("respond", "discard")
    while not state.over and not state.played[1:] and not state.exchanges:
        if (state.turn, state.phase) == (ME, phase) and state.lead == (lead and Card(lead)):
            return
        if state.phase in ("propose", "respond"):
            state.apply(state.legal[exchanging])
        elif lead and state.phase == "play" and state.turn == OPPONENT:
            state.apply(lead)
        else:
            state.apply(state.legal[0])
    role = "dealer" if state.dealer == ME else "elder"
    raise ValueError(f"the {role} is never asked to {phase} with these cards and this score")
