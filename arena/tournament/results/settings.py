"""What a results folder remembers of its tournament."""

from dataclasses import dataclass, field

from arena.game.engine.rules import Rules
from arena.game.match.deals import DealSource
from arena.players.entry import Limits
from arena.tournament.results.mark_scheme import MarkScheme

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
    look: int = 0  # how often settling has looked at the table
    marks: MarkScheme = field(default_factory=MarkScheme, repr=False)

    @property
    def deal_source(self) -> DealSource:
        return DealSource(self.seed, shared=self.deals == "shared")
