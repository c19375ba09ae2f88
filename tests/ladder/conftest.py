from contextlib import ExitStack, closing

import pytest

from tests.helpers import need_sandbox
from tests.ladder.served import Served
from tests.report.conftest import browser  # noqa: F401


@pytest.fixture
def serve(desk):
    need_sandbox()
    with ExitStack() as stack:
        yield lambda *flags, **more: stack.enter_context(closing(Served(desk, *flags, **more)))
