"""Asking an organiser before a change. A script is not asked, since it cannot answer."""

from fastapi import Response

from arena.ladder.site.context import RequestContext
from arena.ladder.site.forms import ask_first


def is_from_a_page(context: RequestContext) -> bool:
    return "page" in context.request.query_params


async def ask_organiser(context: RequestContext, question: str, button: str) -> Response | None:
    """The page that asks, or None once the change may be made."""
    return await ask_first(context, question, button) if is_from_a_page(context) else None
