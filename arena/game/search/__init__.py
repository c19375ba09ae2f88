"""The work behind `arena.search`: sampling deals that fit a view, and pricing actions."""
