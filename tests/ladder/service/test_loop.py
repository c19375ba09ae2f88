"""Whole contests, in which the test moves the time."""

import csv
import json

import pytest

from arena.errors import ArenaError
from arena.ladder import finals
from arena.ladder.registry import uploads
from arena.ladder.service import challenges, loop
from arena.ladder.service.stages import Stage
from arena.ladder.status import challenge_folder
from arena.tournament.config.ladder import Ladder
from arena.tournament.workers.jobs import PlayJob
from tests.helpers import BOLD
from tests.ladder.served import fragile
from tests.ladder.service.conftest import plain


def names(rows):
    return sorted(row["bot"] for row in rows)


@pytest.mark.slow
def test_a_contest_goes_through_its_stages_and_back(ladder, desk):
    ladder = ladder(bots=["house.py"])
    ladder.entrant("Idle")
    ladder.submit("Ada", plain())
    ladder.close_in(10)
    closes = ladder.snapshot.closes
    ladder.step(9)
    assert ladder.service.stage is Stage.OPEN
    ladder.upload("Bo", BOLD)
    ladder.now += 1
    ladder.run_until(lambda: ladder.service.state == "finished")
    assert ladder.stages == [Stage.OPEN, Stage.CLOSING, Stage.FINAL, Stage.FINISHED]
    first = ladder.standings()
    assert (names(first["ranking"]), first["games"]) == (["Ada", "Bo", "house"], 12)
    assert not first["left_out"]
    assert "Idle" not in (ladder.folder / "final/report.html").read_text()
    assert "Idle" in (ladder.folder / "final/marks.csv").read_text()

    ladder.stages.clear()
    ladder.restart()
    ladder.step()
    assert ladder.stages == [Stage.FINISHED]

    ladder.registry.settings.pause(True)
    ladder.registry.entrants.hide(ladder.entrant("Bo"), True)
    ladder.run_until(lambda: ladder.service.is_idle)
    assert names(ladder.standings()["ranking"]) == ["Ada", "house"]
    ladder.registry.entrants.hide(ladder.entrant("Bo"), False)
    ladder.run_until(lambda: ladder.service.is_idle)
    assert ladder.standings() == first
    ladder.registry.settings.pause(False)

    ladder.close_in(100)
    ladder.now += 1
    ladder.submit("Ada", plain("later"))
    ladder.finish()
    assert ladder.standings() != first
    (earlier,) = finals.earlier(ladder.folder, ladder.snapshot)
    assert (earlier.closes, earlier.games) == (closes, 12)
    ladder.registry.settings.restore_final(earlier.closes, earlier.active)
    ladder.run_until(lambda: ladder.snapshot.final)
    assert ladder.standings() == first
    assert len(finals.earlier(ladder.folder, ladder.snapshot)) == 1

    late = ladder.upload("Idle", plain("in time"), arrived=closes.timestamp() - 1)
    ladder.run_until(lambda: ladder.entrant("Idle").active == late and ladder.service.is_idle)
    assert "Idle" in names(ladder.standings()["ranking"])


def test_each_final_has_new_decks_and_putting_the_date_back_restores_it(ladder):
    ladder = ladder()

    def seed():
        with ladder.store("final") as store:
            return store.settings.seed

    ladder.finish()
    closes = ladder.snapshot.closes
    first = seed()
    ladder.close_in(10)
    ladder.step()
    ladder.now += 10
    ladder.finish()
    assert len({ladder.config.seed, first, seed()}) == 3
    ladder.registry.settings.move_deadline(closes)
    ladder.step()
    ladder.run_until(lambda: ladder.service.state == "finished")
    assert seed() == first


@pytest.mark.parametrize("bots", [[], ["house.py"]])
def test_a_final_with_fewer_than_two_bots_ends(ladder, bots):
    ladder = ladder(bots=bots)
    ladder.entrant("Idle")
    ladder.finish()
    assert len(ladder.standings()["ranking"]) == len(bots)
    rows = csv.DictReader((ladder.folder / "final/marks.csv").read_text().splitlines())
    assert list(rows)[-1]["reason"] == "no accepted upload"


@pytest.mark.slow
def test_everyone_is_marked_all_term_and_again_on_new_decks(ladder, desk):
    marks = [{"mark": "pass", "against": "house.py", "wins": "20%"}]
    marks.append({"mark": 80, "against": "house.py", "wins": "90%"})
    ladder = ladder(marks=marks, finds_copies=True)
    ladder.registry.entrants.add(["Owls"], teams=["Owls"])
    team = ladder.entrant("Owls")
    ladder.registry.people.add(team.id, "Ada", roster_id="007")
    ladder.registry.people.add(team.id, "Bo", email="bo@example.org")
    ladder.entrant("Idle")
    ladder.submit("Owls", plain())
    ladder.run_until(lambda: ladder.service.is_idle)
    so_far = ladder.service.activity().marks["Owls"]
    assert (so_far.mark, so_far.next.mark) == ("pass", 80)
    assert so_far.next.wins - so_far.of(so_far.next).win_rate == pytest.approx(0.4)
    assert ladder.service.board.standings.games == 0

    def sheet():
        done = desk.arena("marks", ladder.folder, "--format", "json")
        keys = "name", "id", "entrant", "mark", "resembles"
        return [[row[key] for key in keys] for row in json.loads(done.stdout)], done.stderr

    rows, warning = sheet()
    assert rows == [
        ["Ada", "007", "Owls", "pass", ["yardstick/house"]],
        ["Bo", None, "Owls", "pass", ["yardstick/house"]],
        ["Idle", None, "Idle", None, []],
    ]
    assert "provisional" in warning
    ladder.upload("Owls", plain("at the last moment"))
    ladder.finish()
    assert sheet() == (rows, "")
    with ladder.store("marks") as term, ladder.store("final") as final:
        assert final.has_games()
        assert len({"one", term.settings.seed, final.settings.seed}) == 3


@pytest.mark.slow
def test_a_challenge_is_a_duel_apart_and_goes_on_behind_the_final(ladder, monkeypatch):
    monkeypatch.setattr(challenges, "KEPT", 1)
    ladder = ladder()
    playing = ladder.submit("Ada", plain())
    ladder.close_in(0)
    practice = ladder.submit("Ada", BOLD, practice=True)
    free = ladder.registry.challenges.of_practice(practice).id
    asked = ladder.registry.challenges.add(playing, practice, ladder.config.ladder.challenges, 10)
    ladder.run_until(lambda: not ladder.snapshot.open_challenges)

    assert Stage.CLOSING not in ladder.stages
    assert ladder.service.stage is Stage.FINISHED
    assert ladder.entrant("Ada").active == playing.id
    assert ladder.service.board.standings.games == ladder.standings()["games"] == 0
    result = ladder.registry.challenges.get(free).result
    assert result["sentence"] == "Ada, version 2 is better than Ada, version 1."
    assert ladder.registry.challenges.get(asked).result["games"] == 10
    assert not challenge_folder(ladder.folder, free).exists()
    with ladder.store(challenge_folder(ladder.folder, asked)) as store:
        assert store.settings.challengers == ("Ada, version 1",)
        assert len(store.settings.seed) == 32


def test_each_entrant_has_one_challenge_played_at_a_time(registry):
    quota = Ladder.challenges
    ada, bo = (registry.accept(registry.upload(name)) for name in ("Ada", "Bo"))
    ids = [registry.challenges.add(*two, quota) for two in ((ada, bo), (ada, bo), (bo, ada))]
    due = challenges.due(registry.snapshot().open_challenges.values())
    assert [challenge.id for challenge in due] == [ids[0], ids[2]]


@pytest.mark.slow
def test_a_timed_final_gives_every_pairing_as_many_games(ladder, desk):
    bots = [{"name": name, "path": "house.py"} for name in "abc"]
    ladder = ladder(bots=bots, games=1000, ladder={"final": {"games": 1000, "within": "1min"}})
    assert ladder.service.activity().final_seconds == (60, 60)
    ladder.close_in(0)
    ladder.run_until(lambda: ladder.snapshot.final, tick=2)
    with ladder.store("final") as store:
        sizes = {len(games) for games in store.outcomes(store.field).values()}
        assert sizes == {store.settings.games}
    assert 2 < min(sizes) < 1000  # how many fit into a turn of the loop depends on the machine
    assert float((ladder.folder / "final/seconds-spent").read_text()) < 70


@pytest.mark.slow
def test_a_slow_bot_plays_single_pairs_and_leaves_a_worker_free(ladder, monkeypatch):
    monkeypatch.setattr("arena.ladder.service.timing.SLOW_GAME", 0.3)
    jobs = []
    submit = loop.ReopeningPool.submit
    monkeypatch.setattr(
        loop.ReopeningPool,
        "submit",
        lambda pool, worker, job: jobs.append(job) or submit(pool, worker, job),
    )
    sleepy = plain().replace(
        '== "act":', '== "act":\n        time.sleep(0.03 * (message["seed"] > 9999))'
    )
    ladder = ladder(bots=["house.py", {"name": "twin", "path": "house.py"}], workers=2)
    ladder.submit("Ada", f"import time\n{sleepy}")  # it is quick in its check

    def games():
        return {row.bot: row.games for row in ladder.service.board.standings.ranking}

    ladder.run_until(lambda: games().get("Ada"), tick=0.3)
    ladder.step()
    jobs.clear()
    before = games()
    ladder.run_until(lambda: games()["Ada"] >= before["Ada"] + 6, tick=0.3)
    own = [job for job in jobs if isinstance(job, PlayJob) and "Ada" in {p.name for p in job.bots}]
    assert own and all(len(job.blocks) == 1 and job.blocks[0].games <= 3 for job in own)
    use = ladder.service.activity().time_use
    assert use["Ada"].seconds > 0.3 > use["house"].seconds
    assert sum(share for share, _ in use.values()) == pytest.approx(1)


@pytest.mark.slow
def test_a_bot_that_keeps_crashing_is_benched(ladder):
    ladder = ladder(bots=["house.py"])
    sound = ladder.submit("Ada", plain())
    crashing = ladder.submit("Ada", fragile(every=1))
    ladder.run_until(lambda: ladder.entrant("Ada").active == sound.id, tick=0.1)
    assert "last-words" in ladder.snapshot.versions[crashing.id].benched


def test_trouble_stops_play_until_it_is_over(ladder, monkeypatch):
    def fail(*arguments):
        raise ArenaError("the cluster has gone")

    ladder = ladder(bots=["house.py", "builtin:greedy"])
    for target, name, fake, words in (
        (uploads, "has_disk_space", lambda folder: False, "The disk is full"),
        (loop.ReopeningPool, "collect", fail, "the cluster has gone"),
    ):
        with monkeypatch.context() as patched:
            patched.setattr(target, name, fake)
            ladder.step()
        ladder.step(loop.RETRY - 1)
        assert ladder.service.state == "stopped"
        assert words in ladder.service.activity().trouble
        ladder.step(1)
        assert ladder.service.state == "playing"
        assert not ladder.service.activity().trouble
    ladder.run_until(lambda: ladder.service.board.standings.games, tick=1)
