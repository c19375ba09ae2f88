"""The options on which published rules disagree, and the laws of a trick and of the score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

BONUSES = ("against_vulnerable", "for_elder", "none")
MAX_TARGET = 100


@dataclass(frozen=True, kw_only=True)
class Rules:
    target: int = 5  # points that win the game
    must_trump: bool = True  # a player who cannot follow suit must trump if they can
    turned_king: bool = True  # a turned king scores the dealer 1
    announce_count: bool = False  # the dealer hears the size of the discard before answering
    dealer_min_discard: int = 0  # the fewest cards that a dealer who accepts may exchange
    bonus: str = "against_vulnerable"  # who earns the extra point: one of BONUSES
    bonus_stacks: bool = False  # the bonus also adds to a vole

    def __post_init__(self) -> None:
        for name, low, high in ("target", 1, MAX_TARGET), ("dealer_min_discard", 0, 5):
            value = getattr(self, name)
            if type(value) is not int or not low <= value <= high:
                raise ValueError(f"{name} must be a whole number from {low} to {high}")
        for name in "must_trump", "turned_king", "announce_count", "bonus_stacks":
            if not isinstance(getattr(self, name), bool):
                raise ValueError(f"{name} must be true or false")
        if self.bonus not in BONUSES:
            raise ValueError(f"bonus must be one of {', '.join(BONUSES)}")

    @staticmethod
    def preset(name: str, **changes: Any) -> "Rules":
        """The rules called "standard", "casual" or "additive", with any options changed."""
        if name not in PRESETS:
            raise ValueError(f"{name!r} is not a preset: choose from {', '.join(PRESETS)}")
        return replace(PRESETS[name], **changes)


PRESETS = {
    "standard": Rules(),
    "casual": Rules(must_trump=False, bonus="for_elder"),
    "additive": Rules(announce_count=True, dealer_min_discard=1, bonus_stacks=True),
}
AnyRules = Rules | str | Mapping[str, Any]


def as_rules(rules: AnyRules) -> Rules:
    """Rules, from a preset's name or from a mapping such as {"preset": "casual", "target": 7}."""
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str):
        return Rules.preset(rules)
    if not isinstance(rules, Mapping):
        raise TypeError(f"rules must be a preset's name, a mapping or a Rules, not {rules!r}")
    changes = dict(rules)
    return Rules.preset(changes.pop("preset", "standard"), **changes)


def hand_points(rules: Rules, vole: bool, elder: bool, vulnerable: str | None) -> tuple[int, int]:
    """What the winner of the tricks scores, and their bonus.

    `elder` says whether the winner is the elder; `vulnerable` is "winner", "loser" or None.
    """
    if rules.bonus == "for_elder":
        bonus = elder and vulnerable is not None  # that is, no card was exchanged
    else:
        bonus = rules.bonus == "against_vulnerable" and vulnerable == "loser"
    if vole and not rules.bonus_stacks:
        bonus = False
    return 2 if vole else 1, int(bonus)


# By a card's bit: the bits of its whole suit.
_SUIT_OF = {1 << index: 0xFF << (index & 24) for index in range(32)}


def answers(held: int, lead: int, trumps: int, must_trump: bool) -> int:
    """The cards of `held` that may be played to `lead`. All are bit sets."""
    same_suit = held & _SUIT_OF[lead]
    if same_suit:
        return same_suit & -lead or same_suit  # -lead has every bit from the lead's upwards
    return (must_trump and held & trumps) or held


def beats(card: int, lead: int, trumps: int) -> bool:
    """Whether `card`, played to `lead`, takes the trick. All are bit sets."""
    return card > lead if card & _SUIT_OF[lead] else card & trumps != 0
