from tests.players.conftest import desk  # noqa: F401
