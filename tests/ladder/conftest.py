import shutil
from contextlib import ExitStack, closing
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from tests.helpers import BOLD, Desk, need_sandbox
from tests.ladder.served import InProcess, Served, fragile
from tests.report.conftest import browser  # noqa: F401


@pytest.fixture(autouse=True)
def same_new_seeds(monkeypatch):
    """A final draws a new seed. In this process a test always gets the same, and needs no luck."""
    numbers = count()
    drawing = SimpleNamespace(token_hex=lambda size: next(numbers).to_bytes(size).hex())
    monkeypatch.setattr("arena.tournament.tournament.secrets", drawing)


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

    Ada's bot crashes often, and Bo's is sound. After the final each challenges the other.
    Tess is in Ada's team, and Idle has uploaded nothing.
    """
    need_sandbox()
    desk = Desk(tmp_path_factory.mktemp("contest"))
    settings = {"seed": "the-secret-seed", "games": 20, "ladder": {"final": {"games": 20}}}
    # Ada must crash often enough to do so in each short part of the contest, and yet play on.
    no_benching = patch("arena.ladder.service.rating._FAULTS", 10_000)
    with no_benching, closing(InProcess(desk, **settings)) as ladder:
        ada, bo, idle, tess = ladder.invite("Ada", "Bo", "Idle", "Tess")
        snapshot = ladder.registry.snapshot()
        (member,) = snapshot.members(snapshot.by_name["Tess"])
        ladder.registry.people.move(member, snapshot.by_name["Ada"])
        tess.submit(fragile(every=40))
        bo.submit(BOLD)
        # A pairing can be on the board before it has any games.
        ladder.wait(lambda: sum(map(any, ladder.site.board.wins.values())) == 6)
        ladder.wait(lambda: ladder.ranking()["Ada"]["faults"])
        ladder.pause()
        paused = shutil.copytree(ladder.folder, desk.path / "paused", symlinks=True)
        ladder.play_the_final()
        for person, rival in (ada, "Bo"), (bo, "Ada"):
            person.post("/api/v1/challenges", json={"against": rival, "games": 40})
        ladder.wait(lambda: not ladder.registry.snapshot().open_challenges)
    return SimpleNamespace(
        paused=paused,
        finished=ladder.folder,
        settings=ladder.settings,
        tokens={"ada": ada.token, "bo": bo.token, "idle": idle.token, "tess": tess.token},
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
