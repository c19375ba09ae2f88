from dataclasses import replace

import pytest

from arena.errors import ArenaError
from arena.players.submissions import intake
from arena.players.submissions.copies import appearing_whole, keep_copy
from arena.players.submissions.files import File, Unfit, digest
from tests.helpers import PLAIN
from tests.players.submissions.handing_in import taken, zipped


def test_a_script_runs_whatever_mode_it_had_when_it_was_first_copied(desk):
    files = {"bot.yaml": "command: ./run.sh", "run.sh": "python3 play.py", "play.py": PLAIN}
    stored = taken(desk, files).entry.digest
    desk.config("entry", "builtin:random")
    desk.run("--strict")
    (desk.path / "results/cup/bots" / stored / "run.sh").chmod(0o644)
    desk.config("entry", "builtin:random", games=6)
    assert desk.run("--strict")["games"] == 6


def test_two_names_that_are_one_to_the_disk_never_lose_a_file(desk, monkeypatch):
    archive = zipped({"bot.py": PLAIN, "Bot.py": ""})
    monkeypatch.setattr(intake, "_DISK_IGNORES_CASE", False)
    submission = taken(desk, archive, "a.zip")
    # To this disk, these names collide as Bot.py and bot.py would on one that ignores case.
    files = {"./bot.py": File.of(""), "bot.py": File.of(PLAIN)}
    entry = replace(submission.entry, digest=digest(files))
    with pytest.raises(ArenaError, match=r"two files that this disk takes for bot\.py"):
        keep_copy(replace(submission, entry=entry, files=files), desk.path / "bots")
    monkeypatch.setattr(intake, "_DISK_IGNORES_CASE", True)
    with pytest.raises(Unfit, match=r"both Bot\.py and bot\.py"):
        taken(desk, archive, "a.zip")


def test_the_drafts_of_killed_runs_go_but_not_one_that_is_being_written(desk):
    submission, copies = taken(desk, {"bot.py": PLAIN}), desk.path / "bots"
    with appearing_whole(copies / "other") as draft:
        keep_copy(submission, copies)
        assert draft.exists()
    desk.write("bots/.unfinished-killed/copy/bot.py", "half")
    keep_copy(submission, copies)
    assert {path.name for path in copies.iterdir()} == {"other", submission.entry.digest}
