"""The environments' ids in Gymnasium.

`gymnasium.make("arena.rl:Ecarte-v0")` imports `arena.rl` and expects the id to be there. But a
trained bot imports it too, and must not pay for Gymnasium. So whichever is imported last registers.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

EPISODES = {"Ecarte-v0": "game", "EcarteHand-v0": "hand"}


def register_with_gymnasium() -> None:
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium:
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _Finder())


def _register(gymnasium: ModuleType) -> None:
    for name, episode in EPISODES.items():
        gymnasium.register(
            name,
            entry_point="arena.rl:gym_env",
            vector_entry_point="arena.rl:vector_env",
            kwargs={"episode": episode},
        )


class _Finder:
    """Finds Gymnasium as Python would, and has `_Loader` load it."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "gymnasium" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register(module)
