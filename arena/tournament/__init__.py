"""From a `Config` to stored games and standings: schedule, referee, workers and store."""
