"""Views for a bot's own unit tests."""

from collections.abc import Iterable, Sequence

from arena.game.engine.actions import spell
from arena.game.engine.cards import Card, parse
from arena.game.engine.hand import Hand
from arena.game.engine.rules import PRESETS, Rules
from arena.game.engine.view import View
from arena.sdk.history import ME, OPPONENT, History, other_cards


def make_view(
    hand: str | Iterable[str],
    turned: str,
    lead: str | None = None,
    *,
    phase: str | None = None,
    dealer: bool | None = None,
    score: tuple[int, int] = (0, 0),
    rules: Rules = PRESETS["standard"],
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
