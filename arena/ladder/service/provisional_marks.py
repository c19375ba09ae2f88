"""The marks that entrants see all term. Their games have a store of their own, and rate nobody."""

from dataclasses import replace

from arena.game.match.pairing import Player
from arena.ladder import mark_sheet
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.work import OnlyWhile, Purpose, WorkSource
from arena.players.entry import Entry
from arena.tournament.marking import Marking
from arena.tournament.results.marks import Assessment, assess
from arena.tournament.results.settings import MarkScheme, Threshold
from arena.tournament.results.store import Store
from arena.tournament.runner import Runner
from arena.tournament.tournament import settings_for
from arena.tournament.workers.dispatch import Task

_AT_ONCE = 4  # versions of each speed, so that their processes stay alive


class ProvisionalMarks(WorkSource[Player]):
    """Plays each entrant's playing version against the yardsticks, once."""

    purpose = Purpose.MARKS

    def __init__(self, context: ServiceContext) -> None:
        super().__init__(context)
        folder = context.folder / mark_sheet.FOLDER
        folder.mkdir(exist_ok=True)
        self.store = Store(folder, writing=True)
        self._thresholds = self._prepare_store()
        self._runner = Runner(self.store, context.pool, context.timing)
        self._assessments: dict[Player, Assessment] = {}  # of those who are not being played

    def by_entrant(self) -> dict[str, Assessment]:
        """Each playing version's mark so far, by the entrant's key."""
        return {player.name: self._assessment(player) for player in self._bots_to_mark()}

    def _begin_what_is_due(self) -> None:
        snapshot = self._context.snapshot
        for player, entry in self._bots_to_mark().items():
            is_closed = snapshot.is_closed_for(snapshot.by_key[player.name])
            if is_closed or player in self._works or self._assessment(player).finished:
                continue
            is_slow = self._is_slow(player)
            if sum(work.is_slow == is_slow for work in self._works.values()) < _AT_ONCE:
                del self._assessments[player]
                self._begin(player, self._marking(entry))

    def _prepare_store(self) -> tuple[Threshold, ...]:
        """Give the store the config's thresholds, and return them.

        Nothing is written if nothing has changed, so that a ladder starts on a full disk.
        """
        store = self.store
        config = replace(self._context.with_new_decks(), luck="raw")
        settings = settings_for(config, store.settings, {})
        if settings != store.settings:
            store.rank([], settings)
        thresholds = tuple(
            Threshold(mark.mark, store.player_for(mark.yardstick), mark.wins)
            for mark in config.marks
        )
        if thresholds != store.settings.marks.thresholds:
            for mark in config.marks:
                store.enter(mark.yardstick)
            store.set_marks(MarkScheme(thresholds))
        return thresholds

    def _bots_to_mark(self) -> dict[Player, Entry]:
        snapshot = self._context.snapshot
        entrants = (one for one in snapshot.entrants.values() if one.is_public and not one.house)
        versions = filter(None, map(snapshot.marked_version, entrants))
        missing = self._context.missing
        entries = (one.entry for one in versions if one.entry and one.id not in missing)
        return {self.store.player_for(entry): entry for entry in entries}

    def _assessment(self, player: Player) -> Assessment:
        assessment = self._assessments.get(player) or assess(
            player, self._thresholds, self._runner.results, self.store.forfeits
        )
        if player not in self._works:
            self._assessments[player] = assessment
        return assessment

    def _is_slow(self, player: Player) -> bool:
        yardsticks = (threshold.yardstick.version for threshold in self._thresholds)
        return self._context.timing.is_slow(player.version, *yardsticks)

    def _marking(self, entry: Entry) -> Task[None]:
        def is_playing() -> bool:
            snapshot = self._context.snapshot
            entrant = snapshot.by_key[entry.name]
            version = snapshot.marked_version(entrant)
            return entrant.is_public and bool(version and version.entry == entry)

        format = Marking([self.store.enter(entry)], self._thresholds)
        return self._runner.playing(OnlyWhile(is_playing, format))
