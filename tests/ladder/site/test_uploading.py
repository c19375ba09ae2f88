"""Uploads as they arrive: their limits, the deadline, practice, and teams."""

import math
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime

from arena.ladder.site.app import ROUTERS
from arena.ladder.site.state import MAX_AT_ONCE
from tests.helpers import BOLD, PLAIN, wait_for

STATIC = "/starters/{language}.zip", "/install/{wheel}", "/play.css", "/play.js"
START = '--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
END = "\r\n--x--\r\n"


def begin_upload(ladder, person, framing, body, path="/api/v1/submissions"):
    connection = socket.create_connection(("127.0.0.1", ladder.port), 60)
    connection.sendall(
        f"POST {path} HTTP/1.1\r\nHost: x\r\n{framing}\r\n"
        f"Authorization: Bearer {person.token}\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\n\r\n{body}".encode()
    )
    return connection


def stall(ladder, person, **more):
    """An upload that lacks only its END, and of which the site has read the rest."""
    framing = f"Content-Length: {len(START + END)}\r\nExpect: 100-continue"
    connection = begin_upload(ladder, person, framing, "", **more)
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    connection.sendall(START.encode())
    return connection


def pass_the_deadline(ladder):
    closes = math.ceil(time.time())
    ladder.registry.settings.move_deadline(datetime.fromtimestamp(closes, UTC))
    wait_for(lambda: time.time() > closes + 0.3)


def test_the_size_the_quota_and_the_deadline(site):
    ladder = site(bots=[], listening=True, ladder={"size": "100KB", "uploads": "2/hour"})
    ada, bo = ladder.invite("Ada", "Bo")
    large = ada.upload(b"#" * (100 * 1024 + 1))
    assert large.status_code == 413 and "100 KB" in large.json()["detail"]
    part = START + "#" * 120_000
    for framing, body in (
        ("Content-Length: 900000", ""),
        ("Transfer-Encoding: chunked", f"{len(part):x}\r\n{part}\r\n"),
    ):
        with begin_upload(ladder, ada, framing, body) as unfinished:
            assert unfinished.recv(12) == b"HTTP/1.1 413"

    for version in ada.upload(PLAIN), ada.upload(BOLD):
        ladder.registry.versions.judge(
            ladder.registry.snapshot().versions[version.json()["id"]], "FAIL  no", None
        )
    over = ada.upload(PLAIN)
    assert over.status_code == 429 and "2 uploads an hour" in over.json()["detail"]
    assert 3000 < int(over.headers["retry-after"]) <= 3600

    ladder.move_deadline("2020-01-01 12:00 UTC")
    late = bo.upload(PLAIN)
    assert late.status_code == 403 and "2020-01-01 12:00 UTC" in late.json()["detail"]
    ladder.move_deadline("")
    assert bo.submission(ladder.accept(bo))["active"]


def test_an_upload_counts_by_when_it_arrived_whatever_it_then_waits_for(site):
    ladder = site(bots=[], listening=True)
    (ada,) = ladder.invite("Ada")
    with ThreadPoolExecutor(1) as thread, ladder.registry.transaction():
        sent = thread.submit(ada.upload, PLAIN)
        wait_for(lambda: list(ladder.folder.glob("uploads/*/bot.py")))
        pass_the_deadline(ladder)
    assert sent.result().status_code == 202
    snapshot = ladder.registry.snapshot()
    assert snapshot.is_closed and snapshot.queue[0].uploaded < snapshot.closes.timestamp()


def test_an_upload_that_ends_after_the_deadline_is_late_though_it_began_before(site):
    ladder = site(bots=[], listening=True)
    (ada,) = ladder.invite("Ada")
    form = f"/entrants/{ladder.id_of('Ada')}/upload?page=1"
    with stall(ladder, ada) as by_api, stall(ladder, ada, path=form) as by_form:
        pass_the_deadline(ladder)
        for connection in by_api, by_form:
            connection.sendall(END.encode())
        assert by_api.recv(12) == b"HTTP/1.1 403"
        assert b"refused" in by_form.recv(5000)
    assert ada.get("/api/v1/submissions").json() == []


def test_stalled_uploads_hold_up_no_later_one_and_cannot_pile_up(site):
    ladder = site(bots=[], listening=True)
    (ada,) = ladder.invite("Ada")
    with ExitStack() as stack:
        oldest, *_, newest = (stack.enter_context(stall(ladder, ada)) for _ in range(MAX_AT_ONCE))
        assert ada.upload(PLAIN).status_code == 202
        assert oldest.recv(12) == b"HTTP/1.1 409"
        newest.sendall(END.encode())
        assert newest.recv(12) == b"HTTP/1.1 202"


def test_a_form_with_a_file_that_is_sent_twice_uploads_it_once(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    address, _ = ada.form("/me", r"entrants/\d+/upload")
    for content in PLAIN, PLAIN, BOLD:
        assert ada.post(address, files={"file": ("bot.py", content)}).is_redirect
    assert [one["version"] for one in ada.get("/api/v1/submissions").json()] == [2, 1]


def test_large_files_from_one_form_are_told_apart_by_their_last_byte(site):
    ladder = site(bots=[], listening=True)
    (ada,) = ladder.invite("Ada")
    address, _ = ada.form("/me", r"entrants/\d+/upload")

    def send(end):
        return ada.post(address, files={"file": ("bot.py", "#" * 600_000 + end)})

    with ThreadPoolExecutor(4) as threads:
        assert not any("refused" in sent.headers["location"] for sent in threads.map(send, "abab"))
    assert [one["version"] for one in ada.get("/api/v1/submissions").json()] == [2, 1]


def test_the_page_stays_on_practice_after_a_rejection_and_keeps_the_playing_version_in_view(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    ladder.accept(ada)
    assert " checked>" not in ada.get("/me").text
    for _ in range(6):
        version = ada.upload(BOLD, practice="true").json()["id"]
        ladder.registry.versions.judge(ladder.registry.snapshot().versions[version], "FAIL", None)
    in_view, folded = ada.get("/me").text.split('id="earlier-versions"')
    assert re.findall(r'id="version-(\d)"', in_view) == list("765431")
    assert re.findall(r'id="version-(\d)"', folded) == ["2"]
    assert " checked>" in in_view
    assert (
        " checked>" not in ladder.organiser.get(f"/organiser/entrants/{ladder.id_of('Ada')}").text
    )


def test_a_form_that_is_refused_unread_keeps_its_practice_tick(site):
    ladder = site(bots=[], ladder={"size": "20KB", "uploads": "2/day"})
    (ada,) = ladder.invite("Ada")
    ladder.accept(ada)

    def is_ticked_after(content, why, **typed):
        address, _ = ada.form("/me", r"entrants/\d+/upload")
        files = {"file": ("bot.py", content)}
        page = ada.post(address, data=typed, files=files, follow_redirects=True).text
        assert re.search(f'id="refused".*{why}', page)
        return " checked>" in page

    assert is_ticked_after("#" * 100_000, "over the limit", practice="true")
    assert not is_ticked_after("#" * 100_000, "over the limit")
    ladder.accept(ada, BOLD)
    assert is_ticked_after(PLAIN, "reached the limit", practice="true")


def test_an_open_page_uploads_for_the_same_entrant_after_names_have_changed(site):
    ladder = site(bots=[])
    ada, bo = ladder.invite("Ada", "Bo")
    page = ladder.organiser.get(f"/organiser/entrants/{ladder.id_of('Ada')}").text
    for old, new in ("Ada", "Zed"), ("Bo", "Ada"):
        ladder.registry.entrants.rename(ladder.registry.snapshot().by_name[old], new)
    address = re.search(r'data-api="[./]*(/.*?)"', page)[1]
    assert ladder.organiser.post(address, files={"file": ("bot.py", PLAIN)}).status_code == 202
    assert [len(one.get("/api/v1/submissions").json()) for one in (ada, bo)] == [1, 0]


def test_naming_another_entrant_is_refused_on_every_route(site):
    ladder = site(bots=[])
    ada, _ = ladder.invite("Ada", "Bo")
    version = ladder.accept(ada)
    ids = {"entrants": ladder.id_of("Ada"), "submissions": version}
    routes = [route for router in ROUTERS for route in router.routes if route.path not in STATIC]
    for route in routes:
        path = re.sub(r"(\w+)/{\w+}", lambda part: f"{part[1]}/{ids.get(part[1], 1)}", route.path)
        for query in "for=Bo", "for=Ada&for=Nobody&page=1":
            refused = ada.request(min(route.methods), f"{path}?{query}")
            assert refused.status_code == 404 and "not your bot" in refused.text, route.path
    assert (
        ladder.organiser.post(f"/api/v1/submissions/{version}/activate?for=Bo").status_code == 404
    )
    assert ada.submission(version)["active"]
    assert ada.post("/api/v1/withdraw?for=Ada").is_success


def test_practice_replaces_nothing_until_it_is_chosen_and_goes_on_after_the_deadline(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    playing = ladder.accept(ada)
    trial = ada.submission(ladder.accept(ada, BOLD, practice="true"))
    assert trial["practice"] and not trial["active"] and ada.submission(playing)["active"]
    assert ada.get(f"/api/v1/challenges/{trial['challenge']}").json()["against"] == "version 1"
    assert "Version 2 was accepted for practice" in ada.get("/me").text
    ada.send_form(ada.form("/me", f"submissions/{trial['id']}/activate"))
    assert ada.submission(trial["id"])["active"]
    assert ada.upload(PLAIN, practice="ture").status_code == 400

    ladder.move_deadline("now")
    assert ada.get("/api/v1/me").json()["refusal"]
    assert not ada.get("/api/v1/me?practice=true").json()["refusal"]
    late = ladder.accept(ada, practice="true")
    assert ada.post(f"/api/v1/submissions/{late}/activate").status_code == 403
    assert ada.post("/api/v1/withdraw").status_code == 403
    assert ada.submission(trial["id"])["active"]


def test_withdrawing_asks_first_and_can_be_undone(played_site):
    ladder = played_site
    bo = ladder.bo
    asked = bo.send_form(bo.form("/me", r"entrants/\d+/withdraw"))
    assert "Bo" in ladder.ranking()
    assert "It is withdrawn" in bo.send_form(bo.form(asked.url, r"entrants/\d+/withdraw")).text
    assert "Bo" not in ladder.ranking()
    assert "It is withdrawn" in ladder.nobody.get(f"/bots/{ladder.id_of('Bo')}").text
    bo.send_form(bo.form("/me", r"submissions/\d+/activate"))
    assert "Bo" in ladder.ranking()


def test_a_team_shares_its_versions_and_sees_who_uploaded_each(played_site):
    ladder = played_site
    ladder.organiser.upload(BOLD, **{"for": "Ada"})
    versions = ladder.ada.get("/api/v1/submissions").json()
    assert versions == ladder.tess.get("/api/v1/submissions").json()
    assert [(one["version"], one["by"]) for one in versions] == [(2, None), (1, "Tess")]
    page = ladder.ada.get("/me").text
    assert "by <bdi>Tess</bdi>" in page and "by the organiser" in page
    assert ladder.ada.token in page and ladder.tess.token not in page
    for path in "/", f"/bots/{ladder.id_of('Ada')}":
        assert "Tess" not in ladder.bo.get(path).text
