import io
import time
import zipfile
from types import SimpleNamespace

import pytest

from arena.ladder.registry import uploads
from arena.ladder.registry.snapshot import Status
from arena.ladder.service import challenges
from arena.ladder.service.check_jobs import CheckJob, Rejected
from arena.ladder.service.storage import SWEEP_EVERY, over_quota
from arena.tournament.results.logs import append_bot_log, read_bot_log
from tests.helpers import BOLD
from tests.ladder.served import BROKEN
from tests.ladder.service.conftest import plain
from tests.players.submissions.handing_in import notebook


def built(comment):
    """A bot that works only once it is built."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("bot.yaml", "build: cp source.txt made.py\ncommand: python3 made.py\n")
        files.writestr("source.txt", plain(comment))
    return archive.getvalue()


def test_rejected_uploads_go_first_and_then_the_oldest():
    statuses = Status.ACCEPTED, Status.ACCEPTED, Status.REJECTED, Status.ACCEPTED, Status.REJECTED
    versions = [SimpleNamespace(id=id, status=status) for id, status in enumerate(statuses)]

    def going(quota):
        sizes = dict.fromkeys(range(5), 10)
        return [version.id for version in over_quota(versions, sizes, {0}, quota)]

    assert [going(quota) for quota in (50, 49, 40, 39, 0)] == [[], [2], [2], [2, 1], [2, 1, 3]]


@pytest.mark.slow
def test_old_builds_are_dropped_and_made_again_when_they_are_needed(ladder):
    ladder = ladder(finds_copies=True, bots=["house.py"], ladder={"size": "1KB", "storage": "3KB"})
    ladder.registry.settings.pause(True)

    def swept():
        for _ in range(2):
            ladder.step(SWEEP_EVERY)
        return {path.name for path in (ladder.folder / "bots").iterdir() if path.is_dir()}

    house = swept()
    lost, first, second = (ladder.submit("Ada", built(n), file="bot.zip") for n in range(3))
    ladder.submit("Ada", BROKEN)
    assert swept() == house | {second.entry.digest, f"built-{second.entry.program}"}

    uploads.path_of(ladder.folder, lost).write_bytes(built("as a later arena might read it"))
    ladder.registry.versions.activate(lost)
    ladder.run_until(lambda: ladder.snapshot.versions[lost.id].entry != lost.entry)
    assert ladder.entrant("Ada").active == lost.id
    ladder.registry.versions.activate(second)
    swept()
    uploads.path_of(ladder.folder, lost).write_text("no archive")
    ladder.registry.versions.activate(lost)
    ladder.run_until(lambda: ladder.entrant("Ada").active == second.id)
    assert "could not be made again" in ladder.snapshot.versions[lost.id].benched

    ladder.registry.versions.activate(first)
    ladder.registry.settings.pause(False)
    ladder.run_until(lambda: ladder.service.board.standings.games, tick=1)
    assert {row.faults for row in ladder.service.board.standings.ranking} == {0}
    ladder.registry.settings.pause(True)
    assert swept() == house | {first.entry.digest, f"built-{first.entry.program}"}

    ladder.submit("Ada", BROKEN + "#" * 2000)
    swept()
    versions = ladder.snapshot.versions_of(ladder.entrant("Ada"))
    assert [version.discarded for version in versions] == [True, False, True, True, False]
    assert len(list((ladder.folder / "uploads").iterdir())) == 2


@pytest.mark.slow
def test_practice_uploads_and_the_logs_of_their_challenges_stay_within_the_quota(
    ladder, monkeypatch
):
    monkeypatch.setattr(challenges, "MOST_GAMES", 2)
    ladder = ladder(ladder={"size": "200KB", "storage": "700KB"})
    ladder.submit("Ada", plain())
    ladder.registry.settings.pause(True)
    noisy = "import sys; print('x' * 900_000, file=sys.stderr)"
    for letter in "abcd":
        version = ladder.upload("Ada", plain(letter * 190_000, noisy), practice=True)
    ladder.run_until(lambda: not ladder.snapshot.queue)
    ladder.step(SWEEP_EVERY)  # while their challenges are open
    assert sum(file.stat().st_size for file in ladder.folder.glob("uploads/*/*")) <= 700 << 10
    assert "made room" in ladder.registry.challenges.get(1).result["error"]
    assert list(ladder.snapshot.open_challenges) == [2, 3, 4]
    ladder.registry.settings.pause(False)
    ladder.run_until(lambda: not ladder.snapshot.open_challenges)
    ladder.step(SWEEP_EVERY)

    files = [*ladder.folder.glob("uploads/**/*"), *ladder.folder.glob("challenges/**/*")]
    assert sum(file.lstat().st_size for file in files if file.is_file()) <= 700 << 10
    assert not ladder.snapshot.versions[version].discarded
    (log,) = ladder.folder.glob("challenges/4/logs/versions/*5*.log")
    assert log.read_text().startswith("xxx") and "The rest was deleted" in log.read_text()


def test_the_log_of_the_version_that_plays_is_cut_for_good(ladder):
    ladder = ladder(ladder={"size": "50KB", "storage": "100KB"})
    ladder.registry.settings.pause(True)
    playing = ladder.submit("Ada", plain())
    whose = ladder.folder, "Ada", playing.entry.version
    append_bot_log(*whose, b"x" * 900_000)
    ladder.step(SWEEP_EVERY)
    append_bot_log(*whose, b"x" * 900_000)
    assert read_bot_log(*whose).endswith("storage.]\n") and len(read_bot_log(*whose)) == 32 << 10
    assert not ladder.snapshot.versions[playing.id].discarded


@pytest.mark.slow
def test_what_a_notebook_has_trained_is_kept_within_the_quota(ladder):
    ladder = ladder(ladder={"size": "10KB", "storage": "200KB"})
    ladder.registry.settings.pause(True)

    def trained():
        for _ in range(3):
            ladder.step(SWEEP_EVERY)
        return {file.read_bytes() for file in ladder.folder.glob("bots/trained-*/weights")}

    training = notebook("!head -c 100000 /dev/urandom > weights", BOLD).encode()
    first = ladder.submit("Ada", training, file="a.ipynb")
    (weights,) = trained()
    second = ladder.submit("Ada", plain(2))
    trained()
    ladder.registry.versions.activate(first)
    ladder.run_until((ladder.folder / "bots" / first.entry.digest).exists)
    assert trained() == {weights}

    ladder.registry.versions.activate(second)
    ladder.submit("Ada", training, file="b.ipynb")
    assert len(trained()) == 1 and weights not in trained()


@pytest.mark.slow
def test_checks_that_always_overlap_do_not_put_the_sweep_off_for_ever(ladder, monkeypatch):
    def run(job, host):
        """It ends when the test lets it."""
        while not ladder.folder.with_name(job.file.parent.name).exists():
            time.sleep(0.01)
        return Rejected("FAIL")

    monkeypatch.setattr(CheckJob, "run", run)
    ladder = ladder()
    ladder.step()
    stale = ladder.folder / "bots/stale"
    stale.mkdir(parents=True)
    for name in ["Ada", "Bo"] * 20:
        ladder.upload(name, plain())
    ladder.step()
    for _ in range(20):
        oldest = min(ladder.service.activity().checking)
        ladder.folder.with_name(str(oldest)).touch()
        ladder.now += 2
        ladder.run_until(lambda id=oldest: ladder.snapshot.versions[id].status != "queued")
    assert ladder.snapshot.queue and not stale.exists()
