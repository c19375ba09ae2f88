import pytest


@pytest.fixture
def desk(desk):
    """Here bots run as they do by default, in the sandbox."""
    desk.sandbox = "auto"
    return desk
