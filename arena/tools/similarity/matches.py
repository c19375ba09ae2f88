"""Which bots play alike: by their kept answers, or for lack of those by their stored games."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.game.match.pairing import Pairing
from arena.game.match.played import Played, WrittenHand, unpack
from arena.players.entry import Entry
from arena.tools.similarity.answers import Actions, KeptAnswers
from arena.tools.similarity.positions import POSITIONS
from arena.tools.similarity.references import BUILT_IN, STARTERS
from arena.tournament.results.store import Store

MIN_AGREEMENT = 0.9  # the agreement from which two bots are said to play alike
MIN_POSITIONS = 100  # positions that both must have answered
STARTER = "starter"
UNTOUCHED_STARTER = "untouched starter"
HINT = (
    "Agreement is the share of the same positions, on which sensible bots differ, that the two "
    "answered alike. It is a hint and no proof: two simple bots may follow the same rule, so read "
    "their code."
)

_FROM_A_STARTER = 0.8  # the agreement from which a bot is taken to have grown from a starter
_MAX_PAIRS = 100  # of a pairing. More would hardly change its figure
_NO_ANSWER = -1
Codes = NDArray[np.int64]  # a number for each action, with a column for each position


class Likeness(NamedTuple):
    """An entrant, and another entrant, "builtin:NAME", `STARTER` or `UNTOUCHED_STARTER`."""

    bots: tuple[str, str]
    agreement: float  # the share of the positions in which they gave the same answer
    positions: int  # that both answered
    kind: str  # of the second: "entrant", "builtin" or "starter"


def likenesses(
    kept: KeptAnswers, entries: Collection[Entry], least: float = MIN_AGREEMENT
) -> list[Likeness]:
    """The likenesses among those that have answered, the closest first. It runs no bot."""
    field = sorted(filter(kept.of, entries), key=lambda entry: entry.name)
    entered = {f"builtin:{entry.built_in}" for entry in field if _is_built_in(entry)}
    references = [*STARTERS, *(name for name in BUILT_IN if name not in entered)]
    codes = _encoded([*map(kept.of, field), *map(kept.of, references)])
    of_field, of_references = np.split(codes, [len(field)])
    found = [
        *_among_entrants(field, of_field, of_references[: len(STARTERS)], least),
        *_with_references(field, of_field, references, of_references, least),
    ]
    return closest_first(found)


def closest_first(found: Iterable[Likeness]) -> list[Likeness]:
    return sorted(found, key=lambda likeness: (-likeness.agreement, likeness.bots))


def resemblances(found: Iterable[Likeness]) -> dict[str, list[str]]:
    """For each entrant that has any, the names of those whom it plays like."""
    names = defaultdict(list)
    for (one, other), _, _, kind in found:
        names[one].append(other)
        if kind == "entrant":
            names[other].append(one)
    return dict(names)


def unanswered(kept: KeptAnswers, entries: Iterable[Entry]) -> list[str]:
    """The names of those with too few answers to be compared."""
    return sorted(entry.name for entry in entries if sum(map(bool, kept.of(entry))) < MIN_POSITIONS)


def _among_entrants(
    field: Sequence[Entry], codes: Codes, starters: Codes, least: float
) -> Iterator[Likeness]:
    for one, entry in enumerate(field):
        agreements, sizes = _compare(codes[one], codes)
        for other in np.flatnonzero((agreements >= least) & (sizes >= MIN_POSITIONS)).tolist():
            if other > one and not _share_only_a_starter(codes[one], codes[other], starters):
                names = entry.name, field[other].name
                yield Likeness(names, _rounded(agreements[other]), int(sizes[other]), "entrant")


def _with_references(
    field: Sequence[Entry], codes: Codes, names: Sequence[str], references: Codes, least: float
) -> Iterator[Likeness]:
    """Each bot's likeness to its closest reference only, since they resemble one another."""
    for entry, answers in zip(field, codes, strict=True):
        agreements, sizes = _compare(answers, references)
        closest = int(np.where(sizes >= MIN_POSITIONS, agreements, -1).argmax())
        if _is_built_in(entry) or sizes[closest] < MIN_POSITIONS or agreements[closest] < least:
            continue
        name = names[closest]
        kind = name.partition(":")[0]
        if name in STARTERS:
            name = UNTOUCHED_STARTER if agreements[closest] == 1 else STARTER
        yield Likeness((entry.name, name), _rounded(agreements[closest]), int(sizes[closest]), kind)


def _share_only_a_starter(one: Codes, other: Codes, starters: Codes) -> bool:
    """Whether both are still much like a starter, and most of what they changed in it differs."""
    ones_agreements, _ = _compare(one, starters)
    others_agreements, _ = _compare(other, starters)
    lesser = np.minimum(ones_agreements, others_agreements)  # for each starter
    if lesser.max() < _FROM_A_STARTER:
        return False
    starter = starters[lesser.argmax()]
    answered = (one != _NO_ANSWER) & (other != _NO_ANSWER)
    changed = answered & ((one != starter) | (other != starter))
    changed_alike = changed & (one == other)
    return bool(changed_alike.sum() <= changed.sum() / 2)


def _compare(bot: Codes, others: Codes) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Its agreement with each of the others, and how many positions that is of."""
    answered = (bot != _NO_ANSWER) & (others != _NO_ANSWER)
    sizes = answered.sum(axis=1)
    return (answered & (bot == others)).sum(axis=1) / np.maximum(sizes, 1), sizes


def _encoded(answers: Sequence[Actions]) -> Codes:
    numbers: dict[str | None, int] = {None: _NO_ANSWER}
    codes = np.full((len(answers), POSITIONS), _NO_ANSWER)
    for row, actions in zip(codes, answers, strict=True):
        row[: len(actions)] = [numbers.setdefault(action, len(numbers)) for action in actions]
    return codes


def _is_built_in(entry: Entry) -> bool:
    return entry.built_in is not None and not entry.options


def _rounded(agreement: float) -> float:
    return round(float(agreement), 4)


def likenesses_in_games(store: Store, names: Collection[str], least: float) -> Iterator[Likeness]:
    """Likenesses of these bots and their opponents, by the share of hands played identically.

    Both games of a pair have the same cards and seeds, with the seats swapped. So two copies of one
    bot play both games in the same way.
    """
    for pairing in store.pairings(store.field):
        if not any(name in names for name in pairing.names):
            continue
        hands = list(_hands_alike(store, pairing))
        if hands and sum(hands) / len(hands) >= least:
            yield Likeness(pairing.names, round(sum(hands) / len(hands), 4), len(hands), "entrant")


def _hands_alike(store: Store, pairing: Pairing) -> Iterator[bool]:
    """Whether each hand went alike in both games of its pair, while their scores are the same."""
    records = store.records(pairing, 0, 2 * _MAX_PAIRS)
    games = {record.played.number: record.played for record in records}
    for number in range(0, 2 * _MAX_PAIRS, 2):
        if number in games and number + 1 in games:
            first, second = (_finished_hands(games[n]) for n in (number, number + 1))
            for one, other in zip(first, second, strict=False):
                yield one.actions == other.actions
                if one.score != other.score:
                    break


def _finished_hands(game: Played) -> list[WrittenHand]:
    """The hands without a forfeited one: two bots that both crash are not alike for that."""
    hands = list(unpack(game.packed))
    return hands[:-1] if game.forfeit else hands
