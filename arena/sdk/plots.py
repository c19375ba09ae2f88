"""Stand-ins for plotting libraries, for a notebook that plots in the midst of its training."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NoReturn, Self

PLOT_LIBRARIES = {"matplotlib", "mpl_toolkits", "seaborn"}


def ignore_missing_libraries() -> None:
    """Let those that are not installed be imported, and draw nothing."""
    missing = {name for name in PLOT_LIBRARIES if name not in sys.modules and not find_spec(name)}
    sys.meta_path.append(_Importer(missing))


class _StandIn(ModuleType):
    """A module, a figure or whatever else is asked for. It is never a number or a sequence."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **keywords: object) -> Self:
        return self

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def subplots(self, nrows: int = 1, ncols: int = 1, **keywords: object) -> tuple[Self, Any]:
        """The right number of axes, since training may loop over them."""
        import numpy as np

        axes = np.full((nrows, ncols), self, dtype=object)
        if not keywords.get("squeeze", True):
            return self, axes
        return self, axes.squeeze() if axes.size > 1 else self

    def _refuse(self, *arguments: object) -> NoReturn:
        library = self.__name__.partition(".")[0]
        raise ModuleNotFoundError(f"No module named {library!r}")

    __iter__ = __getitem__ = __float__ = __enter__ = __exit__ = _refuse


class _Importer:
    def __init__(self, libraries: set[str]) -> None:
        self._libraries = libraries

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._libraries:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
