"""A user's own policy, made to play on arrays: a function of the encoding, or one of views."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from inspect import signature
from itertools import combinations
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from arena.game.batch import cards
from arena.game.batch.cards import Cards, Flags, Rows
from arena.game.batch.convert import from_actions, to_names
from arena.game.batch.encoding import STAGE_PHASES, STAGE_WORDS, Encoded, read_indices
from arena.game.batch.hands import STOCK, Stage
from arena.game.batch.playing import Policy
from arena.game.batch.views import NO_ROUND, Views
from arena.game.encoding import ACTIONS, Bits, Mask
from arena.game.engine.actions import spell, why_illegal
from arena.game.engine.cards import DECK
from arena.game.engine.hand import IllegalAction
from arena.game.engine.view import WHO, View

BatchFunction = Callable[[Bits, Mask], ArrayLike]  # from observations and masks to actions


class _Adapter(Policy):
    """A policy that is asked only what a referee would ask: choices, in games that are not won."""

    @abstractmethod
    def _choose(self, views: Views, rows: Rows) -> Cards:
        """An action for each of these rows of the views."""

    def _decide(self, views: Views) -> Cards:
        if not len(views):
            return np.zeros(0, np.uint32)
        forced, actions = views.forced(Stage(views.stage[0]))
        if views.in_tricks[0]:
            actions = cards.lowest(actions)  # a hand is played out even after a king has won
        rows = np.flatnonzero(views.my_turn & ~forced)
        if len(rows):
            actions[rows] = self._choose(views, rows)
        return actions

    def _says_yes(self, views: Views) -> Flags:
        return self._decide(views) != 0

    propose = accept = declare_king = _says_yes
    discard = lead = answer = _decide


class FunctionPolicy(_Adapter):
    """A function from observations and masks to actions. Errors call it by `name`."""

    def __init__(self, function: BatchFunction, name: str) -> None:
        self._function = function
        self._name = name

    def _choose(self, views: Views, rows: Rows) -> Cards:
        encoded = Encoded(views).take(rows)
        answer = self._function(encoded.observations(), encoded.masks())
        indices = read_indices(answer, len(rows), self._name)
        masked = np.flatnonzero(~encoded.allows(indices))
        if len(masked):
            row = masked[0]
            raise IllegalAction(
                f"{self._name} chose {indices[row]} ({ACTIONS[indices[row]]!r}), which was masked: "
                f"in row {row}, the phase is {STAGE_PHASES[Stage(views.stage[0])]} and the mask "
                f"allows {np.flatnonzero(encoded.masks()[row]).tolist()}"
            )
        return encoded.actions(indices)


def is_batch_function(function: object) -> TypeGuard[BatchFunction]:
    """Whether it takes two arguments, unlike the function of one view that `arena.play` takes."""
    if not callable(function) or isinstance(function, type):
        return False
    try:
        signature(function).bind("observations", "masks")
    except TypeError:
        return False
    except ValueError:  # compiled code may not tell
        return True
    return True


class ViewPolicy(_Adapter):
    """A function from a list of `View`s to their actions, such as a `Bot`'s `act_many`."""

    def __init__(self, answer: Callable[[Sequence[View]], Sequence[object]], name: str) -> None:
        self._answer = answer
        self._name = name

    def _choose(self, views: Views, rows: Rows) -> Cards:
        asked = list(_single_views(views, rows))
        actions = list(map(self._legal_action, asked, self._answer(asked)))
        return from_actions(actions, views.trump[rows])

    def _legal_action(self, view: View, action: object) -> str:
        legal = view.fields["legal"]
        spelled = action if isinstance(action, str) and action in legal else spell(action)
        if spelled not in legal:
            raise IllegalAction(f"{self._name} {why_illegal(view, spelled)}. It was asked {view}")
        return spelled


def _single_views(views: Views, rows: Rows) -> Iterator[View]:
    """Some rows of views at one stage, with the fields that `Hand.view` gives."""
    stage = Stage(views.stage[0])
    trump = views.trump[rows]
    hands = to_names(views.hand[rows], trump)
    turned = _card_names(views.turned[rows], trump)
    columns: dict[str, Sequence[Any]] = {
        "legal": _legal(views, rows, stage, hands),
        "hand": hands,
        "turned": turned,
        "trump": [card[1] for card in turned],
        "dealer": views.dealer[rows].tolist(),
        "score": _pairs(views.score, rows),
        "tricks": _pairs(views.tricks, rows),
        "stock": views.stock[rows].tolist(),
        "exchanges": _exchanges(views, rows),
        "offered": [size or None for size in views.offered[rows].tolist()],
        "discarded": to_names(views.discarded[rows], trump),
        "ended_by": [WHO[who] for who in views.ended_by[rows].tolist()],
        "vulnerable": [WHO[who] for who in views.vulnerable[rows].tolist()],
        "king": [WHO[who] for who in views.king[rows].tolist()],
        "played": _played(views, rows),
        "lead": [lead[0] if lead else None for lead in to_names(views.lead[rows], trump)],
    }
    start = {"type": "act", "phase": STAGE_PHASES[stage]}
    for seed, *values in zip(views.seed[rows].tolist(), *columns.values(), strict=True):
        yield View(start | dict(zip(columns, values, strict=True)), views.rules, salt=seed)


def _legal(
    views: Views, rows: Rows, stage: Stage, hands: Sequence[Sequence[str]]
) -> Sequence[tuple[str, ...]]:
    if stage in STAGE_WORDS:
        return [STAGE_WORDS[stage]] * len(rows)
    if STAGE_PHASES[stage] == "play":
        return to_names(views.playable[rows], views.trump[rows])
    return [
        tuple(
            " ".join(thrown) or "none"
            for size in range(fewest, most + 1)
            for thrown in combinations(hand, size)
        )
        for hand, (fewest, most) in zip(hands, _pairs(views.discard_sizes, rows), strict=True)
    ]


def _exchanges(views: Views, rows: Rows) -> list[Sequence[tuple[int, ...]]]:
    rounds = views.last_exchanges(STOCK - int(views.stock.min()) or 1)[::-1, :, rows]
    rounds = rounds[(rounds != NO_ROUND).any(axis=(1, 2))]
    return [
        [tuple(sizes) for sizes in row if sizes[0] != NO_ROUND] or ()
        for row in rounds.transpose(2, 0, 1).tolist()
    ]


def _played(views: Views, rows: Rows) -> list[list[tuple[str, str]]]:
    played: list[list[tuple[str, str]]] = [[] for _ in rows]
    mine = views.played_by_me[rows]
    for turn in views.played_in_order[:, rows]:
        places = np.flatnonzero(turn)
        names = _card_names(turn[places], views.trump[rows][places])
        are_mine = (turn & mine)[places].tolist()
        for place, is_mine, name in zip(places.tolist(), are_mine, names, strict=True):
            played[place].append(("me" if is_mine else "opponent", name))
    return played


def _card_names(single_cards: Cards, trump: Cards) -> list[str]:
    return [DECK[number] for number in cards.number(cards.unrotate(single_cards, trump)).tolist()]


def _pairs(pair: tuple[Any, Any], rows: Rows) -> list[tuple[int, int]]:
    return list(zip(pair[0][rows].tolist(), pair[1][rows].tolist(), strict=True))
