"""The policies that play on arrays, by name."""

from arena.game.batch.playing import Policy
from arena.game.batch.policies.expert import ExpertPolicy
from arena.game.batch.policies.master import MasterPolicy
from arena.game.batch.policies.quick import QuickPolicy
from arena.game.batch.policies.simple import GreedyPolicy, HoylePolicy, RandomPolicy

BUILT_IN: dict[str, Policy] = {  # each plays as the built-in bot of its name
    "random": RandomPolicy(),
    "greedy": GreedyPolicy(),
    "hoyle": HoylePolicy(),
    "expert": ExpertPolicy(),
    "master": MasterPolicy(),
}
POLICIES: dict[str, Policy] = {"quick": QuickPolicy(), **BUILT_IN}
