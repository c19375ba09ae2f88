"""The files that a run leaves for people to read."""

from pathlib import Path

from arena.files import write_whole
from arena.report.page import report_page
from arena.report.ranking import render_ranking
from arena.tournament.results.logs import named_file
from arena.tournament.results.standings import Standings, standings_of
from arena.tournament.results.store import Results, Store

PAGE = "report.html"


def publish(store: Store, results: Results, page: bool = True) -> Standings:
    """Write the ranking and, with `page`, the report into the store's folder."""
    standings = standings_of(store, results)
    write_whole(store.folder / "ranking.md", render_ranking(standings, "markdown") + "\n")
    write_whole(store.folder / "ranking.json", render_ranking(standings, "json") + "\n")
    if page:
        write_whole(store.folder / PAGE, report_page(store, standings, results))
    return standings


def private_page(folder: Path, owner: str) -> Path:
    return named_file(folder / "private", owner, ".html")
