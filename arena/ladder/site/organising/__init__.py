"""The organiser's pages."""

from arena.ladder.site.organising import deadline, inviting, managing, marks_page, overview

ROUTERS = [overview.router, inviting.router, deadline.router, managing.router, marks_page.router]
