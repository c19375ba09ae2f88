"""What stands behind `arena.run`, `arena.play` and `arena.load_bot`."""

from arena.errors import refuse_windows

refuse_windows()
