"""From a config as people type it to a `Config`, or to a list of all that is wrong with it."""
