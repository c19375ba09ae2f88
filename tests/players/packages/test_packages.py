import io
import json
import os
import tarfile
from unittest.mock import patch

import pytest

from arena.players.entry import Entry
from arena.players.hosting.index import PackageIndexError, Withheld
from arena.players.hosting.installing import Lock, PackageFault, lock_file, provide, write_lock
from arena.players.packages.locking import lock_packages
from tests.helpers import BOLD, PLAIN, need_sandbox, slow_cases
from tests.wheels import local_index, served_index


def using(version):
    return f"import deck, pips\nassert deck.VERSION == '{version}'\n"


@pytest.fixture
def index(desk):
    add = local_index(desk)
    add("deck", "1.0", "pips")
    add("deck", "2.0", "pips")
    add("pips", "0.3")
    return add


def play(desk, *bots, **settings):
    """Why each bot was left out."""
    settings = {"games": 2, "challengers": ["hoyle"]} | settings
    desk.config("builtin:hoyle", "builtin:greedy", *bots, **settings)
    standings = desk.run()
    assert not any(row["faults"] for row in standings["ranking"])
    return {out["bot"]: out["reason"] for out in standings["left_out"]}


def installed(desk):
    return [path for path in desk.path.glob("results/cup/bots/installed-*") if path.is_dir()]


@pytest.mark.parametrize("sandbox", ["required", *slow_cases("off")])
def test_each_set_is_installed_once_and_recorded(desk, index, sandbox):
    if sandbox == "required":
        need_sandbox()
    desk.write("listed/requirements.txt", "Deck<2  # old\r\nrandom\r\n".encode("utf-16"))
    desk.write("listed/bot.py", using("1.0") + BOLD)
    desk.write("project/pyproject.toml", "[project]\ndependencies = ['deck', 'x; os_name==\"nt\"']")
    desk.write("project/bot.py", using("2.0") + PLAIN)
    desk.write(
        "inline.py", '# /// script\n# dependencies = ["deck"]\n# ///\n' + using("2.0") + BOLD
    )
    desk.write("frozen/requirements.txt", "deck==2.0 \\\n  --hash=sha256:00\npywin32==306\npyyaml")
    desk.write("frozen/bot.yaml", "command: sh -c 'python3 play.py'")
    desk.write("frozen/play.py", using("2.0") + PLAIN)
    bots = "listed", "project", "inline.py", "frozen"
    assert play(desk, *bots, sandbox=sandbox) == {}
    assert len(installed(desk)) == 2
    logs = desk.path / "results/cup/logs"
    assert "[Packages: deck==1.0, pips==0.3]" in (logs / "listed.log").read_text()
    assert "pywin32==306 could not be installed" in (logs / "frozen.log").read_text()
    locks = [json.loads(p.read_text()) for p in desk.path.glob("results/cup/bots/packages-*")]
    assert {
        "pins": ["deck==2.0", "pips==0.3"],
        "problems": [],
        "allowed": None,
        "failure": "",
    } in locks

    index("deck", "3.0", "pips")
    assert play(desk, *bots, sandbox=sandbox, games=4) == {}


@pytest.mark.slow
def test_they_are_read_only_in_the_sandbox(desk, index):
    need_sandbox()
    desk.write("sly/requirements.txt", "pips")
    desk.write("sly/bot.py", "import pips\nopen(pips.__file__, 'a')\n" + BOLD)
    assert "Read-only file system" in play(desk, "sly", sandbox="required")["sly"]


@pytest.mark.slow
def test_only_wheels_and_only_by_name(desk, index):
    wheel = desk.path / "wheels/pips-0.3-py3-none-any.whl"
    setup = f"open('{desk.path}/ran', 'w')".encode()
    with tarfile.open(desk.path / "wheels/source-1.0.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("source-1.0/setup.py")
        member.size = len(setup)
        archive.addfile(member, io.BytesIO(setup))
    lines = {
        "url": f"pips @ {wheel.as_uri()}",
        "path": str(wheel),
        "file": wheel.name,
        "option": f"--find-links {wheel.parent}",
        "other": f"-r {desk.write('private.txt', 'pips')}",
        "source": "source",
    }
    for name, line in lines.items():
        desk.write(f"{name}/requirements.txt", line)
        desk.write(f"{name}/bot.py", "import pips\n" + BOLD)
    desk.write("link/bot.py", "import pips\n" + BOLD)
    (desk.path / "link/requirements.txt").symlink_to(desk.path / "private.txt")
    reasons = play(desk, "link", *lines)
    assert "source could not be installed" in reasons.pop("source")
    assert "No module named 'pips'" in reasons.pop("link")
    assert len(reasons) == 5 and all("by name only" in why for why in reasons.values())
    assert not installed(desk) and not (desk.path / "ran").exists()


@pytest.mark.slow
def test_the_config_restricts_them_but_not_what_is_there_already(desk, index):
    for name, line in {"one": "deck", "two": "pips", "met": "PyYAML>=5"}.items():
        desk.write(f"{name}/requirements.txt", line)
        desk.write(f"{name}/bot.py", f"import {'yaml' if name == 'met' else line}\n" + BOLD)
    assert play(desk, "one", "two", "met", packages="none").keys() == {"one", "two"}
    assert not installed(desk)
    reasons = play(desk, "one", "two", "met", packages=["deck"])
    assert list(reasons) == ["two"] and "`packages` does not allow pips" in reasons["two"]
    assert "only deck, numpy and the standard library" in reasons["two"]


def test_an_import_that_is_not_allowed_is_told_so_even_if_it_is_not_listed(desk):
    desk.write("one.py", "import pips\n" + BOLD)
    assert "does not allow pips, only deck, numpy" in play(desk, "one.py", packages=["deck"])["one"]


@pytest.mark.slow
def test_the_first_choice_that_the_index_has_is_installed(desk, index):
    index("deck", "4.0", "pips")
    desk.write("poet/pyproject.toml", '[tool.poetry.dependencies]\ndeck = "^1 || ^3"')
    desk.write("poet/bot.py", using("1.0") + BOLD)
    desk.write("address/requirements.txt", "deck @ https://x.invalid/deck-9%2Bcu1-py3-none-any.whl")
    desk.write("address/bot.py", using("4.0") + BOLD)
    desk.write("odd/requirements.txt", "deck==1.0\npips===a,b\npips===0.3+")
    desk.write("odd/bot.py", using("1.0") + BOLD)
    del desk.env["UV_NO_CONFIG"]
    settings = "[pip]\ngenerate-hashes = true\nrequire-hashes = true\nno-strip-extras = true"
    desk.env["UV_CONFIG_FILE"] = str(desk.write("uv.toml", settings))
    assert play(desk, "poet", "address", "odd") == {}


@pytest.fixture
def lock_deck(desk, monkeypatch):
    """Gives a function that resolves and installs the package `deck`, in this process."""
    desk.write("bots/mine/requirements.txt", "deck")
    desk.write("bots/mine/bot.py", "")
    entry = Entry("mine", "mine", "mine", ("bot.py",))
    monkeypatch.setattr("arena.players.hosting.index._PAUSE", 0)

    def lock():
        with patch.dict(os.environ, desk.env, clear=True):
            lock_packages([entry], desk.path / "bots", None, 60)
            return provide(desk.path / "bots", entry, 60).lock

    return lock


@pytest.mark.parametrize("status", [200, 401, 403, 503])
def test_an_index_that_fails_is_no_fault_of_the_bot(desk, index, lock_deck, status):
    with served_index(desk) as server:
        server.status = lambda path: status
        server.page = b'<html><form><input name="password"></form></html>'
        with pytest.raises(PackageIndexError, match="login" if status == 200 else str(status)) as e:
            lock_deck()
        assert "127.0.0.1" not in str(e.value)
        server.status = lambda path: 200
        server.page = None
        assert lock_deck().pins == ("deck==2.0", "pips==0.3")


def test_a_login_page_is_seen_although_another_source_has_pip(desk, index, lock_deck):
    index("pip", "1.0")
    (wheel,) = desk.path.glob("wheels/pip-*")
    links = desk.write(f"links/{wheel.name}", wheel.read_bytes()).parent
    with served_index(desk) as server, pytest.raises(PackageIndexError, match="login"):
        desk.env["PIP_FIND_LINKS"] = str(links)
        server.status = lambda path: 200
        server.page = b'<form>Please log in<input name="u"></form><a href="/help">help</a>'
        lock_deck()


@pytest.mark.parametrize("status", [200, 404])
def test_an_index_may_lack_a_package_and_pip(desk, index, lock_deck, status):
    for wheel in desk.path.glob("wheels/deck-*"):
        wheel.unlink()
    with served_index(desk) as server:
        server.status = lambda path: status
        assert "deck could not be installed" in lock_deck().problems[0]


def test_an_index_that_refuses_every_wheel_is_no_fault_of_the_bot(desk, index, lock_deck):
    index("pip", "1.0")
    with served_index(desk) as server, pytest.raises(PackageIndexError, match="403"):
        server.status = lambda path: 403 if path.endswith(".whl") else 200
        lock_deck()


def test_pips_proxy_is_used_for_an_index_without_tls(desk, index, lock_deck):
    with served_index(desk) as server:
        desk.env = {key: value for key, value in desk.env.items() if "proxy" not in key.lower()}
        desk.env["PIP_PROXY"] = desk.env["PIP_INDEX_URL"]
        # Only a proxy is asked for a whole address.
        server.status = lambda path: 200 if path.startswith("http://") else 503
        assert lock_deck().pins == ("deck==2.0", "pips==0.3")


def test_one_of_two_indexes_refuses_the_password(desk, index, lock_deck):
    with served_index(desk) as server:
        desk.env["PIP_EXTRA_INDEX_URL"] = desk.env["PIP_INDEX_URL"] + "extra/"
        server.status = lambda path: 404 if "extra" in path else 401
        with pytest.raises(PackageIndexError, match="401"):
            lock_deck()
        server.status = lambda path: 401 if "extra" in path else 200
        assert lock_deck() == Lock(("deck==2.0", "pips==0.3"))


def hopeful(module):
    """A bot that would play on without this module."""
    return f"try:\n    import {module}\nexcept ImportError:\n    pass\n{BOLD}"


@pytest.mark.slow
def test_no_bot_plays_without_its_packages(desk, index):
    index("pip", "1.0")
    for name, module in {"refused": "deck", "served": "pips", "lacking": "absent"}.items():
        desk.write(f"{name}/requirements.txt", module)
        desk.write(f"{name}/bot.py", hopeful(module))
    bots = "refused", "served", "lacking"
    with served_index(desk) as server:
        server.status = lambda path: 503
        desk.config("builtin:hoyle", *bots)
        assert "No bot is at fault" in desk.arena("run", "cup.yaml", status=1).stderr
        server.status = lambda path: 403 if "/deck-" in path else 200
        reasons = play(desk, *bots)
        assert reasons.keys() == {"refused", "lacking"}
        assert reasons["refused"] == "deck could not be installed: the index answers 403 Forbidden"
        assert reasons["lacking"].startswith("absent could not be installed")
        server.status = lambda path: 200
        index("absent", "1.0")
        assert play(desk, *bots) == {}


def test_a_version_that_has_played_without_a_package_plays_on(desk, index, lock_deck):
    desk.write("bots/mine/requirements.txt", "absent")
    desk.write("bots/mine/bot.py", hopeful("absent"))
    with pytest.raises(PackageFault, match="absent"):
        lock_deck()
    stored = Lock(problems=("absent could not be installed",))
    write_lock(lock_file(desk.path / "bots", Entry("mine", "mine", "mine", ("bot.py",))), stored)
    assert lock_deck() == stored


def test_a_check_does_not_claim_packages_that_failed_to_install(desk, monkeypatch):
    def install(*arguments):
        raise Withheld("the index answers 403 Forbidden")

    monkeypatch.setattr("arena.players.hosting.index.resolve", lambda *_: ["deck==1.0"])
    monkeypatch.setattr("arena.players.hosting.index.install", install)
    desk.write("mine/requirements.txt", "deck")
    desk.write("mine/bot.py", BOLD)
    told = desk.arena("check", "mine", status=1).stdout
    assert "its packages could not be installed" in told and "has deck" not in told


def test_an_index_is_tried_again_and_may_forbid_one_package(desk, index, lock_deck):
    with served_index(desk) as server:
        server.status = lambda path: 403 if "deck" in path else 200
        with pytest.raises(PackageFault, match="deck could not be installed"):
            lock_deck()
        failures = [503]
        server.status = lambda path: failures.pop() if failures else 200
        assert lock_deck().problems == () and not failures


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_stops_a_run_and_leaves_nobody_out(desk, index):
    desk.write("mine/requirements.txt", "deck")
    desk.write("mine/bot.py", using("2.0") + BOLD)
    desk.config("builtin:hoyle", "mine")
    cache = desk.write("uv-cache", "a file in the place of the folder")
    for command in ["run", "cup.yaml"], ["check", "mine"]:
        told = desk.arena(*command, status=1)
        assert "No bot is at fault" in told.stderr and "not fit" not in told.stdout
    cache.unlink()
    assert desk.run()["left_out"] == []


@pytest.mark.slow
def test_a_lacking_package_that_the_bot_does_not_import_is_skipped(desk, index):
    desk.write("hopeful/requirements.txt", "absent\n")
    desk.write("hopeful/pyproject.toml", "[broken")
    desk.write("hopeful/bot.py", BOLD)
    told = desk.arena("check", "hopeful").stdout
    assert "warn  absent could not be installed" in told
    assert "warn  pyproject.toml cannot be read" in told


@pytest.mark.slow
def test_pips_own_config_names_the_index(desk, index):
    settings = (
        f"[global]\nno-index = true\n[install]\nfind-links = {desk.env.pop('PIP_FIND_LINKS')}"
    )
    desk.env["PIP_CONFIG_FILE"] = str(desk.write("pip.conf", settings))
    desk.write("mine/requirements.txt", "deck")
    desk.write("mine/bot.py", using("2.0") + BOLD)
    assert "ok    has deck==2.0, pips==0.3" in desk.arena("check", "mine").stdout
