"""Confirmation of an organiser's change. A script is not asked, since it cannot answer."""

from fastapi import Response

from arena.ladder.site.context import RequestContext
from arena.ladder.site.forms import confirmation_page


def is_from_a_page(context: RequestContext) -> bool:
    """Whether the request is from one of the site's forms, and not from a script."""
    return "page" in context.request.query_params


async def organiser_confirmation_page(
    context: RequestContext, question: str, button: str
) -> Response | None:
    """The page that asks, or None once the change may be made."""
    return await confirmation_page(context, question, button) if is_from_a_page(context) else None
