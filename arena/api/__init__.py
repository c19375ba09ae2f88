"""What stands behind `arena.run`, `arena.play` and `arena.load_bot`."""
