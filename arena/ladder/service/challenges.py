"""Playing challenges. Each is a duel on new decks, in a results folder of its own."""

import shutil
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.sharing import Purpose, Work
from arena.ladder.service.works import OnlyWhile, Works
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


class ChallengeRunner:
    """Plays the open challenges, and puts their results in the registry."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._works = Works[int]()  # by the challenge's id
        self._duels: dict[int, DuelReport] = {}

    def so_far(self) -> dict[int, dict[str, Any]]:
        """The results of those that are being played."""
        return {id: duel.as_json() for id, duel in self._duels.items()}

    def work(self) -> list[Work]:
        context = self._context
        snapshot = context.snapshot
        self._works.prune(wanted=snapshot.open_challenges)
        for challenge in due(snapshot.open_challenges.values()):
            if not context.missing.isdisjoint([challenge.version, challenge.against]):
                continue
            if challenge.id not in self._works:
                entries = entries_of(challenge, snapshot)
                task = self._playing(challenge, entries)
                self._works[challenge.id] = Work(Purpose.CHALLENGES, task, entries=entries)
        for work in self._works.values():
            work.is_slow = context.timing.is_slow(*(entry.version for entry in work.entries))
        return list(self._works.values())

    def stop(self) -> None:
        self._works.stop()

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
        work = self._works[challenge.id]
        yield from tournament.runner.playing(OnlyWhile(lambda: work.seconds < MOST_SECONDS, duel))
        return duel.as_json()
