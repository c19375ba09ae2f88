"""Playing challenges. Each is a duel on new decks, in a results folder of its own."""

import shutil
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.work import OnlyWhile, Purpose, WorkSource
from arena.ladder.status import VERSION, challenge_folder
from arena.players.entry import Entry
from arena.tools.duel import DuelReport
from arena.tournament.results.database import Damaged
from arena.tournament.results.store import Store
from arena.tournament.stats.sprt import Test
from arena.tournament.tournament import Tournament, settings_for
from arena.tournament.workers.dispatch import Task

MOST_GAMES = 4000  # of a challenge that plays until its test decides
MOST_SECONDS = 600.0  # of workers' time, after which any challenge ends with what it has
KEPT = 20  # folders, for each entrant
_AT_ONCE = 8
_TEST = Test(elo0=0, elo1=10, alpha=0.05, beta=0.05)  # that of `arena duel`


def due(oldest_first: Iterable[Challenge]) -> list[Challenge]:
    """The challenges to play now: each entrant's oldest, up to `_AT_ONCE` in all."""
    by_entrant: dict[int, Challenge] = {}
    for challenge in oldest_first:
        by_entrant.setdefault(challenge.entrant, challenge)
    return list(by_entrant.values())[:_AT_ONCE]


def entries_of(challenge: Challenge, snapshot: RegistrySnapshot) -> tuple[Entry, Entry]:
    """The challenger's bot and the opponent's, under names that no bot has on the ladder.

    With those they get processes of their own, so no rated game is played by a process that
    remembers a challenge. The site shows today's names in their place.
    """
    entries = []
    for id in challenge.version, challenge.against:
        version = snapshot.versions[id]
        assert version.entry
        name = f"{snapshot.entrants[version.entrant].key}{VERSION}{version.number}"
        entries.append(replace(version.entry, name=name))
    own, other = entries
    if own.name == other.name:
        other = replace(other, name=f"{other.name} again")
    return own, other


class ChallengeRunner(WorkSource[Challenge]):
    """Plays the open challenges, and puts their results in the registry."""

    purpose = Purpose.CHALLENGES

    def __init__(self, context: ServiceContext) -> None:
        super().__init__(context)
        self._duels: dict[int, DuelReport] = {}  # by the challenge's id

    def so_far(self) -> dict[int, dict[str, Any]]:
        """The results so far of the challenges that are being played, by id."""
        return {id: duel.as_json() for id, duel in self._duels.items()}

    def _begin_what_is_due(self) -> None:
        context = self._context
        for challenge in due(context.snapshot.open_challenges.values()):
            has_files = context.missing.isdisjoint([challenge.version, challenge.against])
            if has_files and challenge not in self._works:
                entries = entries_of(challenge, context.snapshot)
                self._begin(challenge, self._playing(challenge, entries))

    def _is_wanted(self, challenge: Challenge) -> bool:
        return challenge.id in self._context.snapshot.open_challenges

    def _is_slow(self, challenge: Challenge) -> bool:
        versions = self._context.snapshot.versions
        entries = versions[challenge.version].entry, versions[challenge.against].entry
        return self._context.timing.is_slow(*(entry.version for entry in entries if entry))

    def _playing(self, challenge: Challenge, entries: tuple[Entry, Entry]) -> Task[None]:
        context = self._context
        folder = challenge_folder(context.folder, challenge.id)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(Store(folder, writing=True)) as store:
                result = yield from self._duelling(challenge, entries, store)
        except Damaged:  # which must not end the ladder
            result = {"error": "Its games were damaged on the ladder's disk. Ask for another."}
        finally:
            self._duels.pop(challenge.id, None)
        context.registry.challenges.finish(challenge.id, result)
        self._delete_old_games(context.snapshot.entrants[challenge.entrant])

    def _delete_old_games(self, entrant: Entrant) -> None:
        context = self._context
        latest = context.registry.challenges.latest(entrant, limit=3 * KEPT)
        for old in [one for one in latest if one.result][KEPT:]:
            shutil.rmtree(challenge_folder(context.folder, old.id), ignore_errors=True)

    def _duelling(
        self, challenge: Challenge, entries: tuple[Entry, Entry], store: Store
    ) -> Task[dict[str, Any]]:
        """Play the duel. A bot that does not start forfeits its games, as on the ladder."""
        context = self._context
        config = replace(
            context.with_new_decks(),
            name=f"{context.config.name}: challenge {challenge.id}",
            bots=entries,
            challengers=(entries[0].name,),
            games=challenge.games or MOST_GAMES,
        )
        tournament = Tournament(config, store, context.pool, context.timing)
        store.rank(entries, settings_for(config, store.settings, {}))
        duel = DuelReport(tournament, None if challenge.games else _TEST)
        self._duels[challenge.id] = duel
        work = self._works[challenge]
        yield from tournament.runner.playing(OnlyWhile(lambda: work.seconds < MOST_SECONDS, duel))
        return duel.as_json()
