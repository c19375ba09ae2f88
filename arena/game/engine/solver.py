"""The exact result of the tricks when both hands are open and both players are perfect.

More tricks never score less, so one answer serves every way of scoring. Only the order of the
cards in the two hands matters, and the three plain suits are alike, which leaves few enough
distinct positions to remember them all.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from arena.game.engine.cards import BIT, CARDS, SUITS, Card, bits, names, parse, rotate
from arena.game.engine.rules import AnyRules, answers, as_rules, beats

Cards = str | Iterable[str]
_TRUMPS = 0xFF  # inside the solver, suits are rotated to put trumps in the lowest byte


def solve(
    mine: Cards,
    theirs: Cards,
    trump: str,
    lead: str | None = None,
    rules: AnyRules = "standard",
) -> dict[Card, int]:
    """For each card that I may play now, how many of the remaining tricks I then take.

    I am on lead, unless `lead` is the card that I must answer; it is then not in `theirs`.
    """
    led = 0 if lead is None else BIT[Card(lead)]
    me, them, shift = _position(mine, theirs, trump, led)
    led = rotate(led, shift)
    must_trump = as_rules(rules).must_trump
    results = {}
    allowed = answers(me, led, _TRUMPS, must_trump) if led else me
    for card in names(rotate(allowed, 32 - shift)):
        bit = rotate(BIT[card], shift)
        if led:
            tricks = me.bit_count() - _after_trick(them, me - bit, led, bit, must_trump)
        else:
            tricks = _after_lead(me - bit, them, bit, must_trump)
        results[CARDS[card]] = tricks
    return results


def best_tricks(leader: Cards, other: Cards, trump: str, rules: AnyRules = "standard") -> int:
    """How many tricks the player on lead takes: the best value of `solve`, found faster."""
    me, them, _ = _position(leader, other, trump, led=0)
    return _tricks(me, them, as_rules(rules).must_trump)


def _position(mine: Cards, theirs: Cards, trump: str, led: int) -> tuple[int, int, int]:
    """The two hands as bit sets with trumps lowest, and by how many bits they were rotated."""
    me = bits(parse(mine))
    them = bits(parse(theirs))
    shared = names(me & them | (me | them) & led)
    if shared:
        raise ValueError(f"{' '.join(shared)} cannot be in two places")
    if not me.bit_count() == (them | led).bit_count() <= 5:
        raise ValueError("both players need the same number of cards, and at most five")
    if trump.upper() not in tuple(SUITS):
        raise ValueError(f"{trump!r} is not a suit: choose from {SUITS}")
    shift = 8 * SUITS.index(trump.upper())
    return rotate(me, shift), rotate(them, shift), shift


@cache  # at most 3**8 entries
def _squeeze(first: int, second: int) -> int:
    """One suit of both hands, without the cards that neither holds.

    The first hand's cards are in the lowest byte, and the second hand's are 32 bits higher.
    """
    owners = [0 if card & first else 32 for card in _each(first | second)]
    return sum(1 << place + owner for place, owner in enumerate(owners))


def _tricks(leader: int, other: int, must_trump: bool) -> int:
    """The leader's tricks. Positions that are alike are given one form, for the cache."""
    short, middle, long = sorted(
        (
            _squeeze(leader >> 8 & 255, other >> 8 & 255),
            _squeeze(leader >> 16 & 255, other >> 16 & 255),
            _squeeze(leader >> 24, other >> 24),
        )
    )
    trumps = _squeeze(leader & 255, other & 255)
    return _search(trumps | short << 8 | middle << 16 | long << 24, must_trump)


@lru_cache(maxsize=1 << 16)
def _search(position: int, must_trump: bool) -> int:
    other, leader = divmod(position, 1 << 32)
    # Neighbouring cards of one hand are equally good, so only the highest of them is tried.
    leads = leader & ~(leader >> 1 & 0x7F7F7F7F)
    return max(
        (_after_lead(leader - lead, other, lead, must_trump) for lead in _each(leads)), default=0
    )


def _after_lead(leader: int, other: int, lead: int, must_trump: bool) -> int:
    """The leader's tricks against the best answer to `lead`."""
    allowed = answers(other, lead, _TRUMPS, must_trump)
    fewest = 5
    while allowed:
        card = allowed & -allowed
        allowed -= card
        tricks = _after_trick(leader, other - card, lead, card, must_trump)
        if tricks < fewest:
            fewest = tricks
    return fewest


def _after_trick(leader: int, other: int, lead: int, card: int, must_trump: bool) -> int:
    """The leader's tricks, counting the one in which `card` answered `lead`."""
    if beats(card, lead, _TRUMPS):
        return other.bit_count() - _tricks(other, leader, must_trump)
    return 1 + _tricks(leader, other, must_trump)


def _each(cards: int) -> Iterator[int]:
    while cards:
        yield cards & -cards
        cards &= cards - 1
