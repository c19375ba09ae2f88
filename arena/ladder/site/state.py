"""The state that all requests share: the registry, the service's status, the games and limits."""

from anyio import CapacityLimiter, Semaphore

from arena.ladder.registry.registry import Registry
from arena.ladder.site import SiteConfig
from arena.ladder.site.arrival import ArrivingUploads
from arena.ladder.site.form_memory import FormMemory, KeyedLocks
from arena.ladder.site.store_reader import StoreReader
from arena.ladder.site.throttle import Throttle
from arena.ladder.status import Activity, Board, State
from arena.tools.cardtable.tables import TableLimits, Tables

_PUBLIC_PAGES_AT_ONCE = 2


class Site:
    def __init__(self, config: SiteConfig, board: Board) -> None:
        self.config = config
        self.board = board
        self.activity = Activity(State.RESTING)
        self.registry = Registry(config.folder)
        self.store_reader = StoreReader(config.folder, lambda: self.board)
        # A review takes seconds, so it has its own reader, and no replay waits for it.
        self.review_reader = StoreReader(config.folder, lambda: self.board)
        self.review_limiter = CapacityLimiter(1)
        self.public_page_limiter = Semaphore(_PUBLIC_PAGES_AT_ONCE)
        self.arriving_uploads = ArrivingUploads()
        self.tables = Tables(config.setup, TableLimits(per_visitor=4, total=40, idle_minutes=15))
        self.organiser_form_memory = FormMemory()
        self.visitor_form_memory = FormMemory()
        self.form_locks = KeyedLocks()
        self.wrong_code_throttle = Throttle("wrong codes", per_address=10, total=300, seconds=300)
        self.join_throttle = Throttle("new entrants", per_address=100, total=1000, seconds=3600)

    def receive_status(self, status: Board | Activity) -> None:
        if isinstance(status, Board):
            self.board = status
        else:
            self.activity = status

    def close(self) -> None:
        self.tables.close()
        self.store_reader.close()
        self.review_reader.close()
        self.registry.close()
