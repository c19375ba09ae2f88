"""The error for a refused request. Its message is shown on the site or by `arena invite`."""

from http import HTTPStatus

from arena.errors import ArenaError


class Refused(ArenaError):
    def __init__(self, status: HTTPStatus, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after  # seconds
