"""What a results folder remembers of its tournament."""

from dataclasses import dataclass, field

from arena.game.engine.rules import Rules
from arena.game.match.deals import DealSource
from arena.game.match.pairing import Player
from arena.players.entry import Limits

YARDSTICK = "yardstick/"  # starts a yardstick's name. No entrant's file can be called that


@dataclass(frozen=True)
class Threshold:
    mark: str | int | float
    yardstick: Player
    wins: float  # the share of the games against it that earns the mark

    @property
    def against(self) -> str:
        return self.yardstick.name.removeprefix(YARDSTICK)


@dataclass(frozen=True)
class MarkedPerson:
    """Someone who has a row in the marks. The members of a team have the same player."""

    name: str
    id: str | None  # the one that the marks show
    entrant: str  # the name of their bot or team
    player: Player | None  # None if they have no bot that can play
    reason: str = ""  # why they have none
    # What a roster or an export says is their own. Without these, `id` is only the number in a
    # file's name, which may as well be a group's.
    ids: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    late: bool = False


@dataclass(frozen=True)
class MarkScheme:
    thresholds: tuple[Threshold, ...] = ()  # from low to high
    people: tuple[MarkedPerson, ...] = ()


STORED_AS = {"count_retired": "ladder"}  # the key in the store, where it is not the field's name


@dataclass(frozen=True, kw_only=True)
class StoredSettings:
    """A tournament's settings, as its store keeps them.

    Every field has a default, which applies to a folder that is older than the field.
    """

    name: str = ""
    seed: str = field(default="", repr=False)  # empty until a run has begun
    rules: Rules = field(default_factory=Rules)
    limits: Limits = field(default_factory=Limits)
    deals: str = "separate"
    games: int = 0  # for each pairing
    challengers: tuple[str, ...] = ()
    ranking: str = "converged"
    luck: str = "raw"
    sandbox: str = "auto"  # as the config asked
    sandboxed: tuple[bool, ...] = ()  # as it applied, on any machine in any run
    config: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by name
    count_retired: bool = False  # whether games of versions that are no longer ranked still count
    unfinished: bool = False  # whether the last run has yet to play some of its games
    look: int = 0  # how often settling has looked at the table
    marks: MarkScheme = field(default_factory=MarkScheme, repr=False)

    @property
    def deal_source(self) -> DealSource:
        return DealSource(self.seed, shared=self.deals == "shared")
