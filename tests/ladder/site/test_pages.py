"""What the public's and the entrants' pages say, and what they cost."""

import io
import re
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from uv import find_uv_bin

from arena.game.match.pairing import Pairing
from arena.game.match.played import FaultKind, Forfeit, Series
from arena.ladder.site.game_lists import faults_by_cause, latest_games
from arena.ladder.status import Board
from arena.tournament.results.lookup import find_games
from arena.tournament.results.standings import stored_results
from arena.tournament.results.store import Store
from tests.helpers import BOLD


def add_games(ladder, names, games):
    """Store more games of two bots. `games` makes them from a real one and the first number."""
    with closing(Store(ladder.folder, writing=True)) as store:
        pairing = Pairing.of(*(player for player in store.field if player.name in names))
        real = next(record.played for record in store.records(pairing) if record.played.packed)
        start = next(store.latest_winners(pairing))[0] // 2 * 2 + 2
        series = Series(pairing, games(real, start))
        store.add([series], [])
        ladder.site.receive_status(Board.of(store, stored_results(store)))
    return pairing


def test_no_public_page_costs_more_as_the_games_grow(played_site):
    ladder = played_site
    bo = ladder.id_of("Bo")
    game = re.search(r"games/[\w-]+", ladder.nobody.get("/games").text)[0]
    lists = (f"/games?bot={bo}&result={result}" for result in ("", "won", "lost", "forfeited"))
    paths = "/", f"/bots/{bo}", "/games", f"/{game}", *lists

    def steps_of_sqlite(path):
        steps = []
        ladder.site.store_reader.read(
            lambda store: store._db.set_progress_handler(note(steps), 100)
        )
        assert ladder.nobody.get(path).status_code == 200
        return len(steps)

    def note(steps):
        return lambda: steps.append(None)

    def many(real, start):
        return [real._replace(number=start + n, winner=n // 2 % 2) for n in range(20_000)]

    before = [steps_of_sqlite(path) for path in paths]
    add_games(ladder, ["Bo", "greedy"], many)
    for path, steps in zip(paths, before, strict=True):
        assert steps_of_sqlite(path) < steps + 100, path  # reading them all takes over 1,000


@pytest.mark.parametrize("result", ["won", "lost", "lost-both", "forfeited"])
def test_a_list_has_the_games_that_the_command_finds(contest, result):
    with closing(Store(contest.finished / "final")) as store:
        ada = next(player for player in store.field if player.name == "Ada")
        pairings = [pairing for pairing in store.pairings(store.field) if ada in pairing]
        asked = {"fault": "any"} if result == "forfeited" else {"result": result}
        found = {record.id for record in find_games(store, "Ada", **asked)}
        listed = [line.id for line in latest_games(store, pairings, ada, result, 0, 1000)]
    if result == "lost-both":
        found = {game for game in found if game.endswith("a")}
    assert sorted(listed) == sorted(found) and (found or result == "lost-both")


def test_any_bot_lists_the_games_of_all(played_site):
    page = played_site.nobody.get("/games").text
    games = re.findall(r"<bdi>(\w+)</bdi> <small>beat</small> <bdi>(\w+)</bdi>", page)
    for name in "Ada", "Bo", "greedy", "house":
        assert any(name in game for game in games) and not all(name in game for game in games)


def test_different_crashes_are_counted_apart(played_site):
    details = [
        "bot.py, line 7: KeyError: 'KH'",
        "bot.py, line 7: KeyError: '7C'",
        "bot.py, line 9: KeyError: 'KH'",
    ]

    def crashes(real, start):
        forfeits = (Forfeit(0, FaultKind.CRASH, detail, "", "") for detail in details)
        return [
            real._replace(number=start + 2 * n, winner=1, forfeit=forfeit)
            for n, forfeit in enumerate(forfeits)
        ]

    bo, greedy = add_games(played_site, ["Bo", "greedy"], crashes)
    with closing(Store(played_site.folder)) as store:
        counts = [(fault.detail, fault.games) for fault in faults_by_cause(store, bo)]
        assert counts == [(details[0], 2), (details[2], 1)]
        assert faults_by_cause(store, greedy) == []


def test_a_lone_a_benched_and_a_hidden_entrant_are_told_so(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    first = ladder.accept(ada)
    assert "it needs an opponent" in ada.get("/me").text

    ladder.accept(ada, BOLD)
    *_, second = ladder.registry.snapshot().versions.values()
    ladder.registry.versions.bench(second.entry, "It kept crashing.")
    page = ada.get("/me").text
    assert "Version 2 is benched, and version 1 plays in its place" in page
    assert "outcome accepted" not in page and "was accepted" not in page
    assert ada.get("/api/v1/me").json()["benched"] == "Version 2 is benched. It kept crashing."

    ladder.registry.entrants.hide(ladder.registry.snapshot().by_name["Ada"], True)
    for path in "/me", f"/submissions/{first}", f"/bots/{second.entrant}":
        assert not re.search(r">playing<|plays in its place|1 plays", ada.get(path).text)
    assert "has hidden this entry" in ada.get("/me").text and ada.submission(first)["hidden"]


def test_names_are_listed_with_accents_beside_their_letters(site):
    ladder = site(bots=[])
    for person in ladder.invite("Zed", "Émile", "ada", "Fay"):
        ladder.accept(person)
    names = re.findall(r"<option value=\"\d+\"[^>]*>(\w+)<", ladder.nobody.get("/games").text)
    assert names[:4] == ["ada", "Émile", "Fay", "Zed"]


def test_the_finals_table_leads_to_the_finals_figures(finished_site):
    visitor = finished_site.nobody
    page = visitor.get("/final").text
    report = visitor.get("/final/report.html").text
    anchors = re.findall(r'href="final/report.html#(bot-\w+)"', page)
    assert len(anchors) == 4 and all(f'id="{anchor}"' in report for anchor in anchors)
    assert not re.search(r'href="[./]*(bots/|games\?)', page)


def test_a_finalist_who_is_hidden_during_a_pause_leaves_the_final_at_once(finished_site):
    ladder = finished_site
    ladder.registry.settings.pause(True)
    ladder.registry.entrants.hide(ladder.registry.snapshot().by_name["Bo"], True)
    for path in "/", "/final", "/final/report.html", "/final/marks.csv":
        assert not re.search(r"\bBo\b", ladder.nobody.get(path).text)


def test_marks_are_the_organisers_until_they_are_published(finished_site):
    ladder = finished_site
    assert "Idle" in ladder.organiser.get("/final/marks.csv").text
    for visitor in ladder.ada, ladder.nobody:
        assert visitor.get("/final/marks.csv").status_code == 403
        assert "marks.csv" not in visitor.get("/final").text
    ladder.registry.settings.publish_marks(True)
    assert "Ada" in ladder.nobody.get("/final/marks.csv").text


def test_the_start_page_installs_the_arena_that_the_ladder_runs(site, desk):
    ladder = site(bots=[], listening=True)
    address = re.search(r"pip install (\S+\.whl)", ladder.nobody.get("/start").text)[1]
    target = desk.path / "installed"
    install = "pip", "install", "--no-deps", "--no-index", "--no-cache", "--no-config"
    options = "--python", sys.executable, "--target", target, address
    subprocess.run([find_uv_bin(), *install, *options], check=True, capture_output=True)
    zipfile.ZipFile(io.BytesIO(ladder.nobody.get("/starters/python.zip").content)).extractall(
        desk.path
    )
    script = "import arena.bots.expert, my_bot.bot; print(arena.bots.expert.__file__)"
    ran = subprocess.run(
        [sys.executable, "-c", script],
        cwd=desk.path,
        env=desk.env | {"PYTHONPATH": str(target)},
        capture_output=True,
        text=True,
    )
    assert ran.stdout.strip() == str(target / "arena/bots/expert.py"), ran.stderr
    assert (target / "bin/arena").exists() and (target / "arena/game/expert/weights.npz").exists()
    assert ladder.nobody.get(address.replace("+g", "+f")).status_code == 404
