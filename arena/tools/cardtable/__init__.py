"""A card table in the browser, where a person plays a bot. `arena play` and a ladder mount it."""
