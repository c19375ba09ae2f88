"""The organiser's pages."""

from arena.ladder.site.organising import deadline, inviting, managing, marks, overview

ROUTERS = [overview.router, inviting.router, deadline.router, managing.router, marks.router]
