"""The field: the bots of a config, each found, taken in and given a distinct name."""
