"""Views for a bot's own unit tests."""

from collections.abc import Iterable

from arena.engine.cards import DECK, Card, parse
from arena.engine.hand import Hand
from arena.engine.rules import PRESETS, Rules
from arena.engine.view import View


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
) -> View:
    """The view of a player who was dealt these five cards, reached by really playing the hand.

    `phase` is "play" by default. The player is the elder, unless they have a lead or a proposal
    to answer, or `dealer` is true. `score` is the score before the deal.
    """
    phase = phase or "play"
    dealer = (lead is not None or phase == "respond") if dealer is None else dealer
    mine = parse(hand)
    if len(mine) != 5:
        raise ValueError(f"a hand has five cards, not {len(mine)}")
    known = parse([*mine, turned, *([lead] if lead else [])])
    spare = sorted((card for card in DECK if card not in known), key=lambda card: card[0] == "K")
    others = [*known[6:], *spare]
    dealt = [*others[:5], *mine] if dealer else [*mine, *others[:5]]
    state = Hand([*dealt, turned, *others[5:]], rules, dealer=int(not dealer), score=score)

    exchanging = phase in ("respond", "discard")
    while not state.over and not state.played[1:] and not state.exchanges:
        if (state.turn, state.phase) == (0, phase) and state.lead == (lead and Card(lead)):
            return View({**state.fields(0), "seed": seed}, rules)
        if state.phase in ("propose", "respond"):
            state.apply(state.legal[exchanging])
        else:
            state.apply(lead if lead and state.phase == "play" and state.turn else state.legal[0])
    role = "dealer" if dealer else "elder"
    raise ValueError(f"the {role} is never asked to {phase} with these cards and this score")
