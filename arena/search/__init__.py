"""A kit for bots that search."""
