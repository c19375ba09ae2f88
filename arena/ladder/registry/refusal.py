"""The one error that a person at the site or at `arena invite` can act on."""

from http import HTTPStatus

from arena.errors import ArenaError


class Refused(ArenaError):
    def __init__(self, status: HTTPStatus, words: str, retry_after: float = 0) -> None:
        super().__init__(words)
        self.status = status
        self.retry_after = retry_after  # seconds
