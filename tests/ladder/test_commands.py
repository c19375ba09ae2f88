"""The commands of an entrant, and those that read or copy a ladder's folder."""

import json
import os
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

from arena.ladder.registry.registry import Registry
from arena.players.entry import Entry
from tests.helpers import PLAIN

RESULT = {
    "new": "Ada v2",
    "old": "Ada v1",
    "verdict": "not better",
    "sentence": "It is not better.",
    "games": 40,
    "win_rate": 0.4,
    "win_rate_interval": [0.25, 0.55],
}


@contextmanager
def meanwhile(step):
    stop = threading.Event()

    def repeat():
        while not stop.wait(0.01):
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def answering(site, desk):
    """A site on which every upload is accepted, and every challenge has the same result."""
    ladder = site(listening=True)
    registry = ladder.registry
    desk.write("bot.py", PLAIN)

    def answer():
        snapshot = registry.snapshot()
        for version in snapshot.queue:
            entry = Entry(snapshot.entrants[version.entrant].key, "", str(version.id), ("bot.py",))
            registry.versions.judge(version, "ok", entry)
        for challenge in snapshot.open_challenges:
            registry.challenges.finish(challenge, RESULT)

    with meanwhile(answer):
        yield ladder


def test_a_link_wins_over_the_environment(answering, desk):
    ada, bo = answering.invite("Ada", "Bo")
    desk.env |= {"ARENA_TOKEN": bo.token}
    assert "of Ada" in desk.arena("submit", "bot.py", "--to", ada.link).stderr
    desk.env |= {"ARENA_URL": ada.link}
    assert "of Bo" in desk.arena("submit", "bot.py", "--token", bo.token).stderr


def test_the_environments_proxy_is_used_or_explained(answering, desk, monkeypatch):
    (ada,) = answering.invite("Ada")

    def versions(status, **variables):
        with monkeypatch.context() as patch:
            for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
                patch.delenv(name)
            for name, value in variables.items():
                patch.setenv(name, value)
            return desk.arena("versions", "--to", ada.link, status=status).stderr

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"socks5://127.0.0.1:{closed.getsockname()[1]}"
        assert "does not answer" in versions(1, ALL_PROXY=proxy)
        versions(0, ALL_PROXY=proxy, NO_PROXY="fd00::/8,::1,localhost,127.0.0.1")
        assert "ALL_PROXY must be" in versions(2, ALL_PROXY=proxy.replace("socks5", "socks4"))
    speaks_http = answering.url.replace("http", "socks5")
    assert "does not speak SOCKS" in versions(1, ALL_PROXY=speaks_http)


def test_practice_challenges_and_versions(answering, desk):
    (ada,) = answering.invite("Ada")
    registry = answering.registry

    def arena(*words, **more):
        return desk.arena(*words, "--to", ada.link, **more)

    assert "plays now" in arena("submit", "bot.py").stdout
    tried = arena("submit", "bot.py", "--practice").stdout
    assert "accepted for practice" in tried and "40.0% (95%: 25.0–55.0), in 40 games" in tried
    table = [line.split()[:2] for line in arena("versions").stdout.splitlines()[2:]]
    assert table == [["2", "practice"], ["1", "playing"]]

    assert "It is not better." in arena("challenge", "greedy", "--games", 40, status=3).stdout
    arena("challenge", "v1", "--version", 2, status=3)
    snapshot = registry.snapshot()
    first, second = snapshot.versions_of(snapshot.by_name["Ada"])
    own, against_greedy, _ = registry.challenges.latest(snapshot.by_name["Ada"])
    assert (own.version, own.against, own.games) == (second.id, first.id, None)
    assert (against_greedy.version, against_greedy.games) == (first.id, 40)
    assert 'Did you mean "greedy"' in arena("challenge", "gredy", status=1).stderr
    assert "no version 9" in arena("challenge", "greedy", "--version", 9, status=2).stderr

    registry.versions.bench(first.entry, "It forfeited 10 games.")
    registry.entrants.hide(snapshot.by_name["Ada"], True)
    done = arena("submit", "bot.py")
    assert "Version 1 is benched. It forfeited" in done.stderr and "has hidden" in done.stdout


def test_commands_show_a_new_name_and_take_either(played_site, desk):
    folder = played_site.folder
    before = desk.games(folder)
    game = next(game["id"] for game in before if game["forfeit"])
    request = desk.arena("debug", folder, game, "--request").stdout
    ada = played_site.registry.snapshot().by_name["Ada"]
    played_site.registry.entrants.rename(ada, "zeta")  # which sorts elsewhere

    ranking = json.loads(desk.arena("rank", folder, "--format", "json").stdout)["ranking"]
    assert {row["bot"] for row in ranking} == {"zeta", "Bo", "greedy", "house"}
    for words in ["games", folder, "--bot"], ["rank", folder, "--bot"], ["export", folder, "--bot"]:
        old, new = (desk.arena(*words, name).stdout for name in ("Ada", "zeta"))
        assert old == new and "zeta" in new
    assert game in desk.arena("games", folder, "--bot", "zeta", "--fault", "any").stdout
    assert "zeta" in desk.arena("rank", folder, "--cross").stdout
    assert "dear-diary" in desk.arena("replay", folder, game, "--log", "zeta").stdout
    assert desk.arena("debug", folder, game, "--request").stdout == request
    assert json.dumps(desk.games(folder)) == json.dumps(before).replace('"Ada"', '"zeta"')

    played_site.registry.entrants.remove(ada)
    played_site.invite("zeta")
    assert "zeta (removed entrant" in desk.arena("games", folder, "--bot", "Ada").stdout


def test_a_backup_of_a_busy_ladder_is_whole(finished_site, desk):
    ladder = finished_site
    with meanwhile(lambda: ladder.bo.upload(PLAIN, "arena.db", practice="true")):
        desk.arena("backup", ladder.folder, "copies/monday")
    copy = desk.path / "copies/monday"
    for part in "", "final":
        assert desk.export(copy / part) == desk.export(ladder.folder / part)
    assert (copy / "final/bots").resolve() == copy / "bots"
    with closing(Registry(copy)) as registry:
        snapshot = registry.snapshot()
    assert snapshot.final
    assert snapshot.entrant_by_token.keys() == ladder.registry.snapshot().entrant_by_token.keys()
    files = [f"uploads/{v.id}/{v.file}" for v in snapshot.versions.values() if v.file]
    assert files and all((copy / f).read_text() == (ladder.folder / f).read_text() for f in files)


def test_a_backup_replaces_nothing_and_names_damage(site, desk):
    folder = site().folder
    desk.write("taken/notes.txt", "mine")
    assert "left as it is" in desk.arena("backup", folder, "taken", status=2).stderr
    assert "inside" in desk.arena("backup", folder, folder / "copy", status=2).stderr
    assert "holds no ladder" in desk.arena("backup", "taken", "copy", status=2).stderr
    with closing(sqlite3.connect(folder / "ladder.db")) as db:
        db.execute("PRAGMA user_version = 0")
    assert "ladder.db is damaged" in desk.arena("backup", folder, "copy", status=1).stderr
    assert not list(desk.path.glob("copy*"))
