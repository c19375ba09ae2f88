"""The site's FastAPI app: its routers, error handlers and middleware."""

from urllib.parse import urlsplit

from fastapi import FastAPI

from arena.ladder.registry.database import RegistryDamaged
from arena.ladder.site import (
    accounts,
    api,
    challenges,
    downloads,
    entrants,
    final,
    forms,
    games,
    organising,
    play,
    public,
    versions,
)
from arena.ladder.site.error_responses import error_response, registry_damaged_response
from arena.ladder.site.errors import EXPECTED_ERRORS
from arena.ladder.site.middleware import AddSecurityHeaders, RecordArrival, StripPrefix
from arena.ladder.site.state import Site
from arena.tools.cardtable import routes as card_table

ROUTERS = [
    api.router,
    public.router,
    games.router,
    final.router,
    downloads.router,
    accounts.router,
    forms.router,
    entrants.router,
    versions.router,
    challenges.router,
    *organising.ROUTERS,
    card_table.router,
]


def make_app(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = site
    app.state.card_table = play.table_server(site)
    for router in ROUTERS:
        app.include_router(router)
    for kind in EXPECTED_ERRORS:
        app.add_exception_handler(kind, error_response)
    app.add_exception_handler(RegistryDamaged, registry_damaged_response)
    prefix = urlsplit(site.config.ladder.url).path
    app.add_middleware(AddSecurityHeaders)
    app.add_middleware(StripPrefix, prefix=prefix, routers=ROUTERS)
    app.add_middleware(RecordArrival, clock=site.registry.clock)
    return app
