"""Stand-ins for the libraries of plots and progress bars, where a notebook lacks them."""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Self

_LIBRARIES = {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "tqdm"}
# What people loop over to label a plot. Any other loop may be a training's, so it must not be lost.
_DRAWN = {"bar", "barh", "patches", "containers", "spines", "get_xticklabels", "get_yticklabels"}


def ignore_missing_libraries() -> None:
    """Let those that are not installed be imported, and draw nothing.

    The scripts that stored results hold in the place of notebooks call this too.
    """
    missing = {name for name in _LIBRARIES if name not in sys.modules and not find_spec(name)}
    if "matplotlib" in missing:
        missing.add("pandas.plotting._matplotlib")
    sys.meta_path.insert(0, _Importer({*missing, "tqdm.notebook"}))  # that one needs a browser


class _StandIn(ModuleType):
    """A module, a figure or whatever else is asked for. It is never a number."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self.__name__.startswith("tqdm") and name in _BARS:
            return _BARS[name]
        return _StandIn(f"{self.__name__}.{name}")

    def __call__(self, *arguments: object, **keywords: object) -> Self:
        if self.__name__.startswith("tqdm"):  # it may be meant to do work, as `process_map` is
            raise self._missing()
        return self

    __getitem__ = __enter__ = __call__

    def __setitem__(self, *arguments: object) -> None:
        pass

    __exit__ = __setitem__

    def __iter__(self) -> Iterator[Self]:
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti :][:2]
        if dis.opname[operation] == "UNPACK_SEQUENCE":  # as in `line, = plt.plot(x)`
            return iter([self] * count)
        if _DRAWN.isdisjoint(self.__name__.split(".")):
            raise self._missing()
        return iter([])

    def __float__(self) -> float:
        raise self._missing()

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return _StandIn, (self.__name__,)

    def subplots(self, nrows: int = 1, ncols: int = 1, **keywords: object) -> tuple[Self, Any]:
        """The right number of axes, since training may loop over them."""
        import numpy as np

        axes = np.empty((nrows, ncols), dtype=object)
        axes.fill(self)
        if not keywords.get("squeeze", True):
            return self, axes
        return self, axes.squeeze() if axes.size > 1 else self

    def _missing(self) -> ModuleNotFoundError:
        return ModuleNotFoundError(f"No module named {self.__name__.partition('.')[0]!r}")


class _Bar:
    """A progress bar that shows nothing."""

    def __init__(self, iterable: Iterable[object] = (), *_: object, **keywords: Any) -> None:
        self.iterable = iterable
        self.total = keywords.get("total")
        self.n = keywords.get("initial", 0)

    def __iter__(self) -> Iterator[object]:
        for item in self.iterable:
            yield item
            self.n += 1

    def __enter__(self) -> Self:
        return self

    def update(self, n: float = 1) -> None:
        self.n += n

    def reset(self, total: float | None = None) -> None:
        self.n = 0

    def close(self, *arguments: object, **keywords: object) -> None:
        pass

    __exit__ = refresh = clear = close
    set_description = set_description_str = set_postfix = set_postfix_str = close
    write = print

    @staticmethod
    def pandas(**keywords: object) -> None:
        from pandas import DataFrame, Series  # type: ignore[import-untyped]

        for kind in DataFrame, Series:
            kind.progress_apply = kind.apply


_BARS: dict[str, Callable[..., object]] = {
    "tqdm": _Bar,
    "tqdm_notebook": _Bar,
    "trange": lambda *numbers, **keywords: _Bar(range(*numbers), **keywords),
    "tnrange": lambda *numbers, **keywords: _Bar(range(*numbers), **keywords),
    "tenumerate": lambda iterable, start=0, **_: enumerate(iterable, start),
    "tzip": lambda *iterables, **_: zip(*iterables, strict=False),
    "thread_map": lambda *arguments, **_: list(map(*arguments)),
    "tmap": lambda *arguments, **_: map(*arguments),
}


class _Importer:
    """An import hook that gives a `_StandIn` for these libraries and all their modules."""

    def __init__(self, libraries: set[str]) -> None:
        self._prefixes = tuple(f"{name}." for name in libraries)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not f"{name}.".startswith(self._prefixes):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
