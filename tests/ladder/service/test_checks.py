import errno
import mmap
import os
import signal
import time
from types import SimpleNamespace

import psutil
import pytest

from arena.ladder.registry import admission, uploads
from arena.ladder.service import check_jobs, checks
from arena.players.hosting import index
from arena.players.hosting.index import PackageIndexError
from tests.ladder.service.conftest import plain

# A check's process is forked from the test's, so what a test patches holds there too.


def test_each_entrants_uploads_are_checked_in_order():
    queue = [SimpleNamespace(id=id, entrant=entrant) for id, entrant in enumerate("abab")]
    assert checks.next_in_line(queue, busy=()) == queue[:2]
    assert checks.next_in_line(queue, busy={0}) == queue[1:2]


@pytest.mark.parametrize(
    ("ages", "place"),
    [([0], True), ([0, 4.9], False), ([0, 5], True), ([9] * 7, True), ([9] * 8, False)],
)
def test_a_long_check_keeps_nobody_waiting(ages, place):
    assert checks.may_start_another(ages, cores=2) == place


def test_an_outage_is_waited_for_longer_than_other_trouble():
    assert [checks.pause_after(n, may_last=False) for n in range(1, 5)] == [1, 4, 10, None]
    assert [checks.pause_after(n, may_last=True) for n in (4, 7, 8)] == [30, 300, None]


def test_a_check_that_is_killed_is_tried_again(ladder, desk):
    ladder = ladder()
    marker = desk.path / "begun"
    bots_pid = desk.path / "pid"
    once = f"""
import os, time
if not os.path.exists({str(marker)!r}):
    os.symlink(str(os.getpid()), {str(bots_pid)!r})
    open({str(marker)!r}, "w").close()
    time.sleep(60)
"""
    for victim in "the check", "its bot":
        version = ladder.upload("Ada", plain(victim, before=once))
        ladder.run_until(marker.exists)
        bot = psutil.Process(int(bots_pid.readlink().name))
        (worker,) = (one for one in bot.parents() if one.ppid() == os.getpid())
        (bot if victim == "its bot" else worker).send_signal(signal.SIGKILL)
        ladder.run_until(lambda: ladder.service.activity().postponed)
        assert "killed" in ladder.service.activity().postponed[version]
        ladder.now += 1
        ladder.run_until(lambda: not ladder.snapshot.queue)
        assert ladder.entrant("Ada").active == version
        marker.unlink()
        bots_pid.unlink()


@pytest.mark.parametrize("trouble", ["index", "disk", "room"])
def test_trouble_that_lasts_ends_the_upload_at_no_cost(ladder, monkeypatch, trouble):
    def fail(*arguments):
        if trouble == "index":
            raise PackageIndexError("the package index does not answer")
        raise OSError(errno.ENOSPC, "No space left on device", "/a/secret/path")

    ladder = ladder()
    ladder.upload("Ada", plain())
    if trouble == "room":
        monkeypatch.setattr(uploads, "has_disk_space", lambda folder, size=0: size == 0)
    else:
        monkeypatch.setattr(check_jobs, "lock_packages", fail)
    monkeypatch.setattr(checks, "_PAUSES", (1,))
    ladder.close_in(0)
    ladder.run_until(lambda: ladder.snapshot.final, tick=1)

    (version,) = ladder.snapshot.versions.values()
    words = {"index": "package index", "disk": "No space left", "room": "no room for it"}
    assert version.status == "rejected"
    assert words[trouble] in version.reason and "secret" not in version.reason
    assert "in 2 tries" in version.reason
    quota = ladder.config.ladder.uploads
    assert not admission.uploads_in_quota(ladder.snapshot, ladder.entrant("Ada"), quota)


def test_a_check_that_hangs_or_eats_memory_ends_and_holds_nobody_up(ladder, monkeypatch):
    def take(handed_in, take=check_jobs.take):
        hoard = b"x" * (100 << 20) if "greedy" in str(handed_in) else b""
        if hoard or "endless" in str(handed_in):
            time.sleep(600)
        return take(handed_in)

    monkeypatch.setattr(check_jobs, "take", take)
    monkeypatch.setattr(checks, "MEMORY", 50 << 20)
    ladder = ladder()
    endless = ladder.upload("Ada", plain(), file="endless.py")
    with mmap.mmap(-1, 100 << 20) as mapped:  # like the server's libraries, no part of a check
        mapped.write(b"x" * len(mapped))
        assert "too much memory" in ladder.submit("Bo", plain(), file="greedy.py").reason
    assert ladder.submit("Cy", plain()).status == "accepted"
    ladder.step(checks.time_limit(ladder.config.limits) - 1)
    assert ladder.service.activity().checking == {endless}
    ladder.step(2)
    assert "took too long" in ladder.snapshot.versions[endless].reason
    assert not ladder.service.activity().checking


def test_a_bot_that_would_start_without_its_packages_waits_for_the_index(ladder, desk, monkeypatch):
    def resolve(*arguments):
        if not (desk.path / "mended").exists():
            raise PackageIndexError("the index is down")
        return ["deck==1.0"]

    monkeypatch.setattr(index, "resolve", resolve)
    monkeypatch.setattr(index, "install", lambda pins, folder, seconds: folder.mkdir())
    ladder = ladder(packages=["deck"])
    version = ladder.upload("Ada", plain(before='# /// script\n# dependencies = ["deck"]\n# ///'))
    ladder.run_until(lambda: ladder.service.activity().postponed)
    desk.write("mended", "")
    ladder.run_until(lambda: not ladder.snapshot.queue, tick=1)
    assert "has deck==1.0" in ladder.snapshot.versions[version].reason
