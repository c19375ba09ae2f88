"""A bot's process, clock, limits and sandbox: the arena's end of the protocol."""
