import shutil
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from arena.ladder.registry.registry import Registry
from tests.helpers import BOLD, Desk, need_sandbox, wait_for
from tests.ladder.served import InProcess, Served, fragile
from tests.report.conftest import browser  # noqa: F401


@pytest.fixture
def serve(desk):
    """Starts `arena serve`, for a test in which the processes are the point."""
    need_sandbox()
    with ExitStack() as stack:
        yield lambda *flags, **more: stack.enter_context(closing(Served(desk, *flags, **more)))


@pytest.fixture
def site(desk):
    """Opens the site of a new ladder in this process."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(InProcess(desk, **settings)))


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """A whole contest, played once. Its folder is kept as it was when paused, and at the end.

    Ada's bot crashes now and then, Bo's is sound, and Idle has uploaded nothing. Tess is
    in Ada's team.
    """
    need_sandbox()
    desk = Desk(tmp_path_factory.mktemp("contest"))
    final = {"games": 200, "top": 1}
    with closing(Served(desk, seed="the-secret-seed", ladder={"final": final})) as ladder:
        ada, bo, idle, tess = ladder.invite("Ada", "Bo", "Idle", "Tess")
        with closing(Registry(ladder.folder)) as registry:
            snapshot = registry.snapshot()
            (member,) = snapshot.members(snapshot.by_name["Tess"])
            registry.people.move(member, snapshot.by_name["Ada"])
        ada.submit(fragile(every=500))
        bo.submit(BOLD)
        wait_for(lambda: ladder.ranking().get("Ada", {}).get("faults"), 180)
        ladder.wait_for_games("Bo")
        ladder.pause()
    paused = shutil.copytree(ladder.folder, desk.path / "paused", symlinks=True)
    with closing(ladder):
        ladder.start()
        ladder.play_the_final()
    return SimpleNamespace(
        paused=paused,
        finished=ladder.folder,
        settings=ladder.settings,
        tokens={"ada": ada.token, "bo": bo.token, "idle": idle.token, "tess": tess.token},
        stderr=ladder.stderr,
    )


def _open_copy(site, contest, folder):
    ladder = site(copy_of=folder, **contest.settings)
    for name, token in contest.tokens.items():
        setattr(ladder, name, ladder.person(token))
    return ladder


@pytest.fixture
def played_site(site, contest):
    """The site of a copy of the `contest` before its deadline, with `ada`, `bo` and so on."""
    return _open_copy(site, contest, contest.paused)


@pytest.fixture
def finished_site(site, contest):
    """The same after its final."""
    return _open_copy(site, contest, contest.finished)
