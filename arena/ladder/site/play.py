"""The card table on a ladder: who may play which bot."""

from collections.abc import Iterator
from http import HTTPStatus

from fastapi import Request

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, Version
from arena.ladder.site.context import RequestContext, checked_context
from arena.ladder.site.state import Site, network_of
from arena.tools.cardtable.opponent import Opponent
from arena.tools.cardtable.routes import TableServer


def table_server(site: Site) -> TableServer:
    return TableServer(site.tables, _identify, home=site.config.name)


def _identify(request: Request) -> "_LadderVisitor":
    context = checked_context(request)
    if context.site.config.ladder.table == "off":
        raise Refused(HTTPStatus.NOT_FOUND, "This ladder has no card table.")
    return _LadderVisitor(context)


class _LadderVisitor:
    def __init__(self, context: RequestContext) -> None:
        self._context = context
        self.account = ""
        if context.is_organiser:
            self.account = "organiser"
        elif context.entrant:
            self.account = f"entrant {context.entrant.id}"
        self.limit_key = self.account or network_of(context.client_ip)

    def opponents(self) -> list[Opponent]:
        """The visitor's own versions, the newest first, and then the other bots by rank."""
        context = self._context
        copies = context.site.config.setup.copies
        opponents = []
        for entrant, version, note in [*self._own_versions(), *self._others()]:
            # The service keeps the unpacked files only of the versions that are in use.
            if version.entry and (copies / version.entry.digest).exists():
                is_own = context.may_see(entrant)
                opponents.append(
                    Opponent(str(version.id), entrant.name, version.entry, is_own, note)
                )
        return opponents

    def _own_versions(self) -> Iterator[tuple[Entrant, Version, str]]:
        entrant = self._context.entrant
        if entrant:
            for version in reversed(self._context.snapshot.versions_of(entrant)):
                yield entrant, version, f"your version {version.number}"

    def _others(self) -> Iterator[tuple[Entrant, Version, str]]:
        context = self._context
        is_open_to_all = context.site.config.ladder.table == "all"
        ranks = {row.bot: row.rank for row in context.board.standings.ranking if row.games}
        entrants = context.snapshot.entrants.values()
        for entrant in sorted(entrants, key=lambda one: ranks.get(one.key, len(entrants) + 1)):
            version = context.snapshot.active(entrant)
            is_allowed = entrant.is_public and (entrant.house or is_open_to_all)
            if version and is_allowed and entrant != context.entrant:
                notes = ["house"] if entrant.house else []
                if entrant.key in ranks:
                    notes.append(f"rank {ranks[entrant.key]}")
                yield entrant, version, ", ".join(notes)
