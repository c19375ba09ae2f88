"""The route class of the public pages."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from arena.ladder.site.state import Site

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class PublicRoute(APIRoute):
    """A route of which only a few run at once, so that a crowd of readers delays no upload."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            site: Site = request.app.state.site
            async with site.public_page_limiter:
                return await handler(request)

        return handle
