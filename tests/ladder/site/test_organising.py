import base64
import re
from contextlib import closing
from datetime import UTC, datetime
from html import unescape
from zoneinfo import ZoneInfo

import pytest

from arena.ladder import finals
from arena.ladder.status import Activity, State, TimeUse
from arena.tournament.results.store import Store
from tests.helpers import PLAIN

ROSTER = """Games 101
Name,Email,Team,Room
Ada Sample,a@x.org,Red,B-52
Bo Sample,b@x.org,Red,
Cy,c@x.org,,
"""


def tokens(page):
    return re.findall(r'/enter/(\w+)" aria', page.text)


def send(organiser, page, action, **typed):
    """Send the first form for `action` on a page that has been answered."""
    return organiser.send_form(organiser.form(str(page.url), action), **typed)


def preview(organiser, roster=ROSTER):
    address, _ = organiser.form("/organiser", "organiser/invite")
    return organiser.post(address, files={"roster": ("class.csv", roster)}, follow_redirects=True)


def test_a_roster_is_shown_first_and_its_links_are_made_once(site):
    ladder = site()
    organiser = ladder.organiser
    shown = preview(organiser)
    assert "Make 3 personal links" in shown.text and "above the headings" in shown.text
    assert not ladder.registry.snapshot().people

    form = organiser.form(str(shown.url), r"organiser/roster/[\w-]+")
    made = organiser.send_form(form)
    again = [organiser.send_form(form), organiser.get(made.url)]
    assert len(tokens(made)) == 3 and list(map(tokens, again)) == [tokens(made)] * 2
    assert made.url.path.removeprefix("/") in organiser.get("/organiser").text
    assert "Nobody is new" in organiser.get(shown.url).text
    saved = base64.b64decode(re.search(r'text/csv.*?base64,(.*?)"', made.text)[1])
    assert saved.startswith(b"\xef\xbb\xbfname,token,link,member,Email,Team,Room\r\nRed,ea")

    ladder.accept(ladder.person(tokens(made)[0]))
    for path in "/", f"/bots/{ladder.id_of('Red')}", "/games", "/final", "/api/v1/ranking":
        assert not re.search("Sample|x.org|B-52", ladder.nobody.get(path).text)


def test_a_roster_with_nobody_new_can_correct_an_id(site):
    ladder = site()
    organiser = ladder.organiser
    send(organiser, preview(organiser, "Name,ID,Email\nCy,00106,cy@x"), r"organiser/roster/[\w-]+")
    shown = preview(organiser, "Name,ID,Email\nCy,55555,cy@x")
    assert "55555 in the roster" in shown.text and "Replace the ids that differ" in shown.text
    send(
        organiser,
        organiser.get(shown.url, params={"replace_ids": "on"}),
        r"organiser/roster/[\w-]+",
    )
    assert [one.roster_id for one in ladder.registry.snapshot().people.values()] == ["55555"]


def test_picking_the_columns(site):
    ladder = site()
    shown = preview(ladder.organiser, "Wer,Was\nSample,Ada\nSample,Bo\n")
    assert "not clear which has the names" in shown.text and "personal link" not in shown.text
    picked = ladder.organiser.get(shown.url, params={"name": ["#2", "#1"], "headed": "on"})
    send(ladder.organiser, picked, r"organiser/roster/[\w-]+")
    assert [one.name for one in ladder.registry.snapshot().people.values()] == [
        "Ada Sample",
        "Bo Sample",
    ]


def test_a_refused_form_keeps_what_was_typed(site):
    organiser = site().organiser
    for action, field, text, words in [
        ("invite", "names", "Ada\nhoyle", "is reserved"),
        ("deadline", "closes", "2027-03-01 18:00 CST", "Asia/Shanghai"),
    ]:
        form = organiser.form("/organiser", f"organiser/{action}")
        page = organiser.send_form(form, **{field: text})
        assert page.url.path == "/organiser" and text in page.text and words in page.text


def test_members_are_managed_one_by_one(site):
    ladder = site()
    organiser = ladder.organiser
    made = send(organiser, preview(organiser), r"organiser/roster/[\w-]+")
    ada, bo, cy = map(ladder.person, tokens(made))
    red = organiser.get(f"/organiser/entrants/{ladder.id_of('Red')}")

    form = organiser.form(str(red.url), "organiser/people/1/reissue")
    new = organiser.send_form(form)
    assert tokens(organiser.send_form(form)) == tokens(organiser.get(new.url)) == tokens(new)
    new_ada = ladder.person(*tokens(new))
    assert [one.get("/me").status_code for one in (ada, new_ada, bo)] == [401, 200, 200]

    send(organiser, red, "organiser/people/2/move", to=ladder.id_of("Cy"))
    assert bo.get("/api/v1/me").json()["name"] == "Cy"
    organiser.post("/organiser/people/3/revoke")
    assert [one.get("/me").status_code for one in (bo, cy)] == [200, 401]

    question = send(organiser, red, "organiser/people/1/remove")
    assert new_ada.get("/me").status_code == 200
    send(organiser, question, "organiser/people/1/remove")
    assert new_ada.get("/me").status_code == 401


@pytest.mark.parametrize(
    ("typed", "words", "closes"),
    [
        ("2127-03-01 18:00", "Saturday, 2127-03-01 18:00 Europe/Paris", (2127, 3, 1, 17)),
        ("2127-03-01 6pm UTC", "(for you, 2127-03-01 19:00 Europe/Paris)", (2127, 3, 1, 18)),
        ("2020-03-01 18:00", "is in the past. Uploads stop at once", (2020, 3, 1, 17)),
    ],
)
def test_a_deadline_is_shown_before_it_is_set(site, typed, words, closes):
    ladder = site()
    form = ladder.organiser.form("/organiser", "organiser/deadline")
    question = ladder.organiser.send_form(form, closes=typed, zone="Europe/Paris")
    assert words in question.text and not ladder.registry.snapshot().closes
    send(ladder.organiser, question, "organiser/deadline")
    assert ladder.registry.snapshot().closes == datetime(*closes, tzinfo=UTC)


def test_a_final_is_published_put_aside_and_restored(finished_site):
    ladder = finished_site
    organiser = ladder.organiser
    before = ladder.registry.snapshot()
    assert ladder.nobody.get("/final/marks.csv").status_code == 403
    page = send(organiser, organiser.get("/organiser"), "organiser/publish")
    assert ladder.nobody.get("/final/marks.csv").status_code == 200

    question = send(organiser, page, "organiser/deadline", closes="2127-03-01")
    assert "put aside" in question.text and ladder.registry.snapshot().final
    page = send(organiser, question, "organiser/deadline")
    (ladder.folder / "final").rename(ladder.folder / "final.old-1")  # as the service does
    ladder.accept(ladder.bo)
    assert ladder.registry.snapshot().playing != before.playing

    page = send(organiser, send(organiser, page, "organiser/restore"), "organiser/restore")
    assert "Earlier finals" not in page.text
    after = ladder.registry.snapshot()
    assert (after.closes, after.playing) == (before.closes, before.playing)


def test_an_earlier_deadline_names_the_uploads_that_it_drops(finished_site):
    organiser = finished_site.organiser
    question = send(
        organiser, organiser.get("/organiser"), "organiser/deadline", closes="2020-03-01"
    )
    assert "Ada, version 1 (it then has no bot); Bo, version 1" in question.text
    organiser.post("/organiser/pause")
    page = send(organiser, question, "organiser/deadline")
    assert not finished_site.registry.snapshot().by_name["Bo"].active
    assert "The final waits for Resume" in page.text and "The final has ended" in page.text
    question = send(organiser, page, "organiser/deadline", closes="2127-03-01")
    assert "in time, and count: Ada, version 1; Bo, version 1." in question.text


def test_a_finalist_is_shown_by_the_name_of_today_or_not_at_all(finished_site):
    ladder = finished_site
    with closing(Store(ladder.folder / "final")) as store:
        pairing = next(two for two in store.pairings(store.field) if two.names == ("Ada", "Bo"))
    paths = "/final", "/final/report.html", f"/api/v1/final/games/{pairing.game_id(0)}"
    here = f"/organiser/entrants/{ladder.id_of('Bo')}"
    for verb, shown in ("rename", "Abe"), ("hide", "hidden entrant"):
        ladder.registry.settings.pause(True)
        ladder.organiser.post(f"{here}/{verb}", data={"name": "Abe"})
        assert shown in ladder.nobody.get("/final").text
        assert shown in ladder.nobody.get(paths[2]).text
        assert ladder.nobody.get(paths[1]).status_code == 503
        ladder.wait(lambda: True)
        assert ladder.nobody.get(paths[1]).status_code == 200
        for path in paths:
            assert not re.search(r'[>"]Bo[<"]', ladder.nobody.get(path).text)
    assert not re.search('[>"]Abe[<"]', ladder.nobody.get("/final/report.html").text)


def test_an_extension_is_known_to_its_entrant_alone(finished_site, desk):
    ladder = finished_site
    organiser = ladder.organiser
    idle = ladder.id_of("Idle")

    def seen_by_others():
        paths = "/", "/final", f"/bots/{idle}", "/api/v1/ranking", "/api/v1/me", "/start"
        return [re.sub(r"page(=|-id).*?[&>]", "", ladder.bo.get(path).text) for path in paths]

    before = seen_by_others()
    assert ladder.idle.upload(PLAIN).status_code == 403
    page = organiser.get(f"/organiser/entrants/{idle}")
    action = f"organiser/entrants/{idle}/extend"
    assert "is not later than" in send(organiser, page, action, until="2020-03-01").text
    question = send(organiser, page, action, until="2127-03-01 18:00", zone="Europe/Paris")
    send(organiser, question, action)
    assert ladder.idle.get("/api/v1/me").json()["closes"] == "2127-03-01T18:00:00+01:00"
    late = ladder.accept(ladder.idle)
    assert ladder.idle.submission(late)["late"] and "Extended until" in ladder.idle.get("/me").text
    assert seen_by_others() == before and ladder.bo.upload(PLAIN).status_code == 403

    def extend(*words, status=0):
        done = desk.arena("extend", ladder.folder, *words, status=status)
        return done.stdout + done.stderr

    assert "stop counting: Idle, version 1" in extend("Idle", "--clear")
    assert ladder.idle.upload(PLAIN).status_code == 403
    assert "until 2127-03-02 18:00 UTC" in extend("Idle", "--until", "2127-03-02 18:00 UTC")
    assert ladder.idle.submission(late)["late"]
    assert 'belongs to "Ada"' in extend("Tess", "--clear", status=2)
    assert "greedy" not in extend("greedi", "--clear", status=2)
    assert "either --until" in extend("Idle", status=2)
    assert "is not a time" in extend("Idle", "--until", "soon", status=2)


def test_a_late_version_leaves_the_public_pages_when_the_final_is_restored(finished_site):
    ladder = finished_site
    organiser = ladder.organiser
    bo = ladder.registry.snapshot().by_name["Bo"]
    ladder.registry.entrants.extend(bo, datetime(2126, 1, 1, tzinfo=UTC))
    late = ladder.accept(ladder.bo)
    question = send(
        organiser, organiser.get("/organiser"), "organiser/deadline", closes="2127-03-01"
    )
    assert 'extension of "Bo" lapses' in unescape(question.text)
    send(organiser, question, "organiser/deadline")
    ladder.wait_for_words("Version 2", f"/bots/{bo.id}")

    question = send(organiser, organiser.get("/organiser"), "organiser/restore")
    assert 'extension of "Bo" is in force again' in unescape(question.text)
    send(organiser, question, "organiser/restore")
    page = ladder.nobody.get(f"/bots/{bo.id}").text
    assert "Version 1" in page and "Version 2" not in page
    games = f"/games?bot={bo.id}&version={late}"
    assert "ersion 2" in ladder.bo.get(games).text
    assert "ersion 2" not in ladder.nobody.get(games).text


@pytest.mark.parametrize(
    ("is_marking", "words"),
    [(True, "marks are played first: 3 of 8 games."), (False, "3 of 8 games in this round")],
)
def test_the_progress_of_a_final_says_whose_games_it_counts(site, is_marking, words):
    ladder = site()
    ladder.site.receive_status(Activity(State.FINAL, final=(3, 8), final_is_marking=is_marking))
    assert all(words in ladder.organiser.get(path).text for path in ("/final", "/organiser"))


def test_a_final_keeps_the_zone_of_its_deadline(tmp_path):
    closes = datetime(2027, 3, 1, 18, tzinfo=ZoneInfo("Europe/Paris"))
    finals.write_deadline(tmp_path, finals.Deadline(closes, {1: 2}, {"Ada": 1}))
    kept = finals.read_deadline(tmp_path)
    assert (kept.closes.tzinfo, kept.closes, kept.active) == (closes.tzinfo, closes, {1: 2})


def test_moving_someone_after_the_final_asks_first(site):
    marks = [{"mark": "pass", "against": "builtin:random", "wins": "5%"}]
    ladder = site(bots=[], marks=marks, sandbox="off")
    organiser = ladder.organiser
    roster = "Identifier,Full name\nParticipant 7,Zoë\nParticipant 8,Émile\n101,Ada"
    send(organiser, preview(organiser, roster), r"organiser/roster/[\w-]+")
    ladder.play_the_final()

    zoe = organiser.get(f"/organiser/entrants/{ladder.id_of('Zoë')}")
    question = send(organiser, zoe, "organiser/people/1/move", to=ladder.id_of("Ada"))
    assert 'Zoë then gets the mark of "Ada"' in unescape(question.text)
    assert "Zoë" in ladder.registry.snapshot().by_name
    send(organiser, question, "organiser/people/1/move")
    assert ladder.registry.snapshot().people[1].entrant == int(ladder.id_of("Ada"))


def test_the_organiser_sees_the_time_and_the_names_in_order(site):
    ladder = site()
    ladder.invite("Zoë", "Émile", "ada", "Fay")
    time_use = {"Fay": TimeUse(0.1, 0.002), "Zoë": TimeUse(0.9, 31)}
    ladder.site.receive_status(
        Activity(State.PLAYING, time_use=time_use, final_seconds=(600, 7200))
    )
    page = unescape(ladder.organiser.get("/organiser").text)
    assert "a final takes 10 minutes to 2 hours" in page
    assert re.findall(r"(\d+%, \w+) a game", page) == ["90%, 31s", "10%, 2ms"]
    listed = re.findall(r'entrants/\d+">\s*<span><bdi>(.*?)<', page)
    assert listed == ["ada", "Émile", "Fay", "Zoë", "greedy", "house"]
