"""A contest in which everything goes wrong ends with the marks of an undisturbed final."""

import errno
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import psutil
import pytest

from arena.ladder.service.loop import opened
from arena.tournament.loading import load_ladder
from tests.helpers import PLAIN, need, wait_for
from tests.ladder.served import BROKEN, fragile, no_copy_search


@contextmanager
def small_disk(folder):
    """Mount one that outlasts the ladder. Gives a command that enters it, and its path here."""
    folder.mkdir()
    mount = 'mount -t tmpfs -o size=90m none "$0" && echo mounted && exec cat'
    command = "unshare", "--map-root-user", "--mount", "sh", "-c", mount, folder
    need("unshare")
    need("nsenter")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        need("a disk of its own", bool(holder.stdout.readline()))
        enter = "nsenter", "-U", "-m", "--preserve-credentials", f"--wdns={folder.parent}"
        yield (*enter, "-t", str(holder.pid)), Path(f"/proc/{holder.pid}/root{folder}")


def slow_until(moment):
    """A bot that is slow until then. Later it still makes the final outlast the mishaps."""
    pause = f'== "act":\n        time.sleep(0.1 if time.time() < {moment} else 0.003)'
    return "import time\n" + PLAIN.replace('== "act":', pause)


class Mishaps:
    def __init__(self, ladder, disk):
        self._ladder = ladder
        self._disk = disk
        self._rng = Random(1)

    def kill_a_worker(self):
        """One that plays, or one that checks."""
        time.sleep(self._rng.random() / 2)
        service = psutil.Process(self._ladder.process.pid)
        with suppress(psutil.Error, IndexError):
            forks = [child for child in service.children() if child.cmdline() == service.cmdline()]
            self._rng.choice(forks).kill()

    def kill_everything(self):
        self._ladder.kill()
        self._ladder.start()

    def fill_the_disk(self):
        with pytest.raises(OSError) as full, (self._disk / "filler").open("wb", 0) as file:
            for _ in range(100):
                file.write(bytes(1 << 20))
        assert full.value.errno == errno.ENOSPC
        self._ladder.wait_for_words("disk is full", "/organiser")
        (self._disk / "filler").unlink()


@pytest.mark.slow
def test_soak(serve, desk):
    marks = [{"mark": "pass", "against": "builtin:greedy", "wins": "2%"}]
    terms = {"uploads": "100/day", "final": {"games": 50, "top": 2}}
    with small_disk(desk.path / "disk") as (wrapper, disk):
        ladder = serve(
            wrapper=wrapper, out="disk/cup", workers=2, games=30, marks=marks, ladder=terms
        )
        mishaps = Mishaps(ladder, disk)
        slow, crashing, rapid, _ = ladder.invite("Slow", "Crashing", "Rapid", "Idle")
        uploads = [
            (slow, slow.upload(slow_until(time.time() + 20))),
            (crashing, crashing.upload(fragile(every=500))),
            (crashing, crashing.upload(fragile(every=2))),
        ]
        for number in range(3):
            assert rapid.upload(BROKEN).status_code == 202
            uploads.append((rapid, rapid.upload(f"{PLAIN}# {number}\n")))
            mishaps.kill_a_worker()
        mishaps.kill_everything()
        mishaps.fill_the_disk()
        verdicts = [person.verdict(answer.json()["id"]) for person, answer in uploads]
        assert {verdict["status"] for verdict in verdicts} == {"accepted"}
        assert verdicts[-1]["active"]
        ladder.wait(lambda: crashing.submission(verdicts[2]["id"])["benched"])

        # In a pause the final draws its seed, and plays nothing.
        ladder.pause()
        ladder.move_deadline("now")
        ladder.wait((disk / "cup/final/bots").is_symlink)
        ladder.close()
        undisturbed = shutil.copytree(disk / "cup", desk.path / "undisturbed", symlinks=True)
        ladder.start()
        ladder.resume()
        # The restart comes last, since the final goes on while the site is still starting.
        for mishap in mishaps.fill_the_disk, mishaps.kill_everything:
            ladder.wait(lambda: re.search(r'<progress value="[1-9]', slow.get("/final").text))
            mishaps.kill_a_worker()
            assert not (disk / "cup/final/standings.json").exists()
            mishap()
        mishaps.kill_a_worker()
        ladder.wait_for_words("The final has ended")
        ladder.close()
        disturbed = shutil.copytree(disk / "cup", desk.path / "disturbed", symlinks=True)

    # The search for copies changes no mark and no game.
    with no_copy_search(), opened(load_ladder(desk.path / "cup.yaml"), undisturbed) as service:
        service.registry.settings.pause(False)
        wait_for(lambda: service.step() or service.state == "finished", 600)

    def outcome(folder):
        rows = json.loads(desk.arena("marks", folder, "--format", "json").stdout)
        marks = {row["name"]: (row["mark"], row["evidence"]) for row in rows}
        return marks, desk.export(folder / "final")

    marks, games = outcome(disturbed)
    assert (marks, games) == outcome(undisturbed)
    passed = {name for name, (mark, _) in marks.items() if mark == "pass"}
    assert passed == marks.keys() - {"Idle"} == {"Slow", "Crashing", "Rapid"}
