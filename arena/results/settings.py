"""What a results folder remembers of its tournament."""

from dataclasses import dataclass, field

from arena.engine.rules import Rules
from arena.hosting.entry import Limits
from arena.match.deals import DealSource
from arena.results.mark_scheme import MarkScheme

STORED_AS = {"count_retired": "ladder"}  # the fields whose key in the store is another


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every field has a default, which is what a folder from before that field meant."""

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
