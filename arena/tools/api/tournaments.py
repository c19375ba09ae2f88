"""`arena.run`: what the command `arena run` does, from Python."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from arena.errors import ConfigError
from arena.report.publish import publish
from arena.text import file_name
from arena.tools.api import notebook
from arena.tools.api.loading import as_config
from arena.tournament.config.read import read_workers
from arena.tournament.loading import ResolvedConfig, config_from_text, load_config
from arena.tournament.opening import running
from arena.tournament.results.lookup import StoredSources, stored_sources
from arena.tournament.results.standings import Standings
from arena.tournament.runner import Watcher

AnyConfig = str | PathLike[str] | Mapping[str, Any]


class _Warner(Watcher):
    def note(self, text: str) -> None:
        warnings.warn(text, stacklevel=2)


def prepare(
    given: AnyConfig,
    out: str | PathLike[str] | None,
    workers: int | str | None,
    fresh: bool,
) -> tuple[ResolvedConfig, Path]:
    """The config with any override, and its results folder."""

    def folder(name: str) -> Path:
        return Path(out or Path("results", file_name(name)))

    def stored(name: str) -> StoredSources:
        return {} if fresh else stored_sources(folder(name))

    if isinstance(given, Mapping):
        config = config_from_text(as_config(given), stored)
    else:
        config = load_config(Path(given), stored)
    if workers is not None:
        try:
            config = replace(config, workers=read_workers(str(workers)))
        except ValueError as error:
            raise ConfigError(f"workers: {error}") from None
    return config, folder(config.name)


def run(
    given: AnyConfig, out: str | PathLike[str] | None, workers: int | None, fresh: bool
) -> Standings:
    config, folder = prepare(given, out, workers, fresh)
    with running(config, folder, _Warner(), fresh) as tournament:
        tournament.play()
        return notebook.Standings(**vars(publish(tournament.store, tournament.results)))
