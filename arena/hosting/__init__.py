"""A bot's files, its process, its limits and sandbox: the arena's end of the protocol."""
