"""From a config to standings: the field, the formats, the runner, its workers and the store."""
