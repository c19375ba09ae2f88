"""The expert, asked one request at a time: a subclass does not inherit `stateless`."""

from arena.bots.expert import Expert  # type: ignore[import-untyped]


class Singly(Expert):  # type: ignore[misc]
    pass
