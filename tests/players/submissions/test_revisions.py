import json
import shutil
import subprocess

import pytest

import arena
from arena import ConfigError
from arena.tournament.loading import config_from_flags
from tests.helpers import BOLD, PLAIN, need


@pytest.fixture
def git(desk, monkeypatch):
    need("git")
    monkeypatch.chdir(desk.path)

    def git(*words):
        who = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        return subprocess.check_output(["git", *who, *words], text=True)

    git("init", "-q")
    desk.write("bots/my@bot/bot.py", BOLD)
    desk.write("bots/my@bot/data/é [1].txt", "kept")
    desk.write("bots/single.py", PLAIN)
    desk.write(".gitattributes", "*.txt export-ignore")
    git("add", ".")
    git("commit", "-qm", "first")
    return git


def entry(text):
    return config_from_flags([text], {}).bots[0]


def test_a_revision_is_the_bot_as_it_was(desk, git, monkeypatch):
    folder, single = entry("bots/my@bot"), entry("bots/single.py")
    desk.write("bots/my@bot/bot.py", PLAIN)
    git("rm", "-q", "bots/single.py")
    git("commit", "-qam", "second")
    desk.write("bots/my@bot/new.txt", "staged")
    git("add", ".")
    status = git("status", "--short")
    assert (
        entry("bots/my@bot@HEAD~1").version == folder.version != entry("bots/my@bot@HEAD").version
    )
    old = entry("bots/single.py@HEAD@{1}")
    assert (old.name, old.version) == ("single@HEAD@{1}", single.version)
    monkeypatch.chdir("bots/my@bot")
    assert (entry(".@HEAD^").name, entry(".@HEAD^").version) == ("my@bot@HEAD^", folder.version)
    monkeypatch.chdir(desk.path)
    assert git("status", "--short") == status

    flags = "--games", 20, "--format", "json", "--seed", 1
    told = desk.arena("duel", "bots/my@bot", "bots/my@bot@HEAD", *flags, status=4)
    assert json.loads(told.stdout)["pairs"] == {"won": 0, "lost": 0, "split": 10}


def test_what_git_cannot_give_is_explained(desk, git):
    desk.write("bots/new.py", PLAIN)
    refusals = {
        "bots/single.py@nowhere": 'no revision "nowhere"',
        "bots/single.py@--help": "no revision",
        "bots/new.py@HEAD": "Has it been committed",
        "nobody@example": "does not exist",
    }
    for text, words in refusals.items():
        with pytest.raises(ConfigError, match=words):
            entry(text)
    with pytest.raises(ConfigError, match="cannot be loaded"):
        arena.load_bot("bots/single.py@HEAD")
    shutil.rmtree(".git")
    with pytest.raises(ConfigError, match="not a git repository"):
        entry("bots/single.py@HEAD")
