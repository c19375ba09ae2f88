"""The built-in bots, to build on: `from arena.bots.hoyle import Hoyle`."""

from pathlib import Path

# A wheel has them inside the package, and a checkout beside it.
_INSIDE = Path(__file__).resolve().with_suffix("")
FOLDER = _INSIDE if _INSIDE.is_dir() else _INSIDE.parents[1] / "bots"
NAMES = "expert", "greedy", "hoyle", "master", "random", "sampler", "searcher"
FILES = tuple(FOLDER / f"{name}.py" for name in NAMES)
__path__ = [str(FOLDER)]
