"""The master's actions, for a bot's views and for arrays of facts."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from arena.game.engine.cards import BIT, SUITS, bits, names, rotate
from arena.game.engine.rules import Rules
from arena.game.engine.view import WHO, View, possible_bits
from arena.game.expert.judge import king_matters
from arena.game.master import features, networks
from arena.game.master.features import FURTHEST, IN_TRICKS, Facts, Kind, Numbers

_MULTIPLIERS = np.random.PCG64(0).random_raw(len(Facts._fields)) | np.uint64(1)
_MULTIPLIERS[Facts._fields.index("random_word")] = 0


def choose(view: View) -> str:
    return choose_many([view])[0]


def choose_many(views: Sequence[View]) -> list[str]:
    """The master's action for each view, drawn by its seed. Like views are decided together."""
    chosen = [_without_a_network(view) for view in views]
    groups = defaultdict(list)
    for place, view in enumerate(views):
        if not chosen[place]:
            groups[_kind(view), view.rules].append(place)
    for (kind, rules), places in groups.items():
        actions = decide(kind, _facts([views[place] for place in places]), rules)
        for place, action in zip(places, actions.tolist(), strict=True):
            chosen[place] = _spell(views[place], action)
    return chosen


def probabilities(view: View) -> dict[str, float]:
    """The actions that the master considers, each with how often it takes it."""
    kind = _kind(view)
    facts = _facts([view])
    if _without_a_network(view) or (
        kind in IN_TRICKS and not features.card_matters(facts, view.rules)
    ):
        return {choose(view): 1.0}
    choices = features.choices(kind, facts, view.rules)
    found = networks.probabilities(choices.legal, networks.load()[kind](choices.inputs))
    pairs = zip(choices.actions[choices.legal].tolist(), found[choices.legal].tolist(), strict=True)
    return {_spell(view, action): probability for action, probability in pairs}


def favourite(view: View) -> str:
    """The action that the master takes most often."""
    found = probabilities(view)
    return max(found, key=found.__getitem__)


def decide(
    kind: Kind, facts: Facts, rules: Rules, trained: networks.Networks | None = None
) -> Numbers:
    """An action for each column of the facts, by the shipped networks or by `trained` ones."""
    actions: Numbers = facts.playable & -facts.playable  # the first card, where any will do
    asked = np.arange(len(actions))
    if kind in IN_TRICKS:
        asked = asked.compress(features.card_matters(facts, rules))
    if len(asked):
        distinct, copies = _distinct(facts, asked)
        choices = features.choices(kind, distinct, rules)
        logits = (trained or networks.load())[kind](choices.inputs)
        actions[asked] = networks.draw(choices, logits, facts.random_word[asked], copies)
    return actions


def _distinct(facts: Facts, places: Numbers) -> tuple[Facts, Numbers]:
    """The distinct views among these places, and which of them each place has.

    Rollouts repeat many views. They are found by a 64-bit hash, which ignores the random word.
    """
    if len(facts.hand) == 1:
        return facts, places
    table = np.array(facts, np.uint32).take(places, axis=1)
    _, firsts, copies = np.unique(_MULTIPLIERS @ table, return_index=True, return_inverse=True)
    return Facts._make(table.take(firsts, axis=1)), copies


def _without_a_network(view: View) -> str:
    """The action if it is forced or about the king, and otherwise nothing."""
    legal: Sequence[str] = view.fields["legal"]
    if view.phase == "king":
        return "declare" if king_matters(view) else "conceal"
    return legal[0] if len(legal) == 1 else ""


def _kind(view: View) -> Kind:
    if view.phase == "play":
        return Kind.ANSWER if view.lead else Kind.LEAD
    return Kind.DISCARD if view.phase == "discard" else Kind.EXCHANGE


def _facts(views: Sequence[View]) -> Facts:
    return Facts(*np.array([_read(view) for view in views], np.uint32).T.copy())


def _read(view: View) -> Facts:
    seen = view.fields
    played = seen["played"]
    possible = possible_bits(view)
    playable = 0
    if seen["phase"] == "play":
        playable = bits(seen["legal"])
        if seen["king"] != "opponent":
            possible &= ~BIT["K" + seen["trump"]]
    sets = (
        bits([card for who, card in played if who == "me"]),
        BIT.get(seen["lead"], 0),
        bits([card for who, card in played[::2] if who != "me"]),
        bits([card for who, card in played if who != "me"]),
        possible,
        bits(seen["hand"]),
        playable,
    )
    shift = 8 * SUITS.index(seen["trump"])
    before, last = [(0, 0), (0, 0), *seen["exchanges"]][-2:]
    return Facts._make(
        [
            *[rotate(cards, shift) for cards in sets],
            Random(view.seed).getrandbits(32),
            *[min(view.rules.target - points, FURTHEST) for points in seen["score"]],
            seen["dealer"],
            *[WHO.index(seen[name]) for name in ("vulnerable", "king", "ended_by")],
            *seen["tricks"],
            seen["stock"],
            seen["offered"] or 0,
            min(len(seen["exchanges"]), 3),
            *last,
            *before,
        ]
    )


def _spell(view: View, action: int) -> str:
    """An action of `decide`, as `view.legal` has it."""
    if view.phase == "propose":
        return "propose" if action else "stand"
    if view.phase == "respond":
        return "accept" if action else "refuse"
    return " ".join(names(rotate(action, 32 - 8 * SUITS.index(view.trump)))) or "none"
