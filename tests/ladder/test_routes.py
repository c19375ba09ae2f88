"""Every route, as the owner of what it names, a teammate, a rival and nobody."""

import io
import json
import re
import zipfile

from arena.ladder.site.app import ROUTERS
from arena.ladder.site.downloads import own_wheel
from arena.ladder.status import challenge_folder
from tests.tools.cardtable.playing import Sitter

# The statuses for the owner, a rival and nobody. A teammate must get the owner's.
PUBLIC = 200, 200, 200
SIGNED_IN = 200, 200, 401
OWN = 200, 404, 401
OWN_FORM = 303, 404, 401
ORGANISERS = 403, 403, 401
# This ladder has no marks: test_mark_games.py tries these on one that has.
BEHIND_A_MARK = (
    "/entrants/{id}/mark",
    "/entrants/{id}/mark/games/{game_id}",
    "/api/v1/entrants/{id}/mark/games/{game_id}",
    "/api/v1/entrants/{id}/mark/log",
)
READS = {
    "/": PUBLIC,
    "/start": PUBLIC,
    "/starters/{language}.zip": PUBLIC,
    "/assets/{name}": PUBLIC,
    "/join": PUBLIC,
    "/play": PUBLIC,
    "/play.css": PUBLIC,
    "/play.js": PUBLIC,
    "/leave": (200, 200, 303),
    "/sent/{key}": (404, 404, 404),
    "/bots/{id}": PUBLIC,
    "/games": PUBLIC,
    "/games/{id}": PUBLIC,
    "/final": PUBLIC,
    "/final/report.html": PUBLIC,
    "/final/marks.csv": (403, 403, 403),
    "/final/games/{id}": PUBLIC,
    "/api/v1/ranking": PUBLIC,
    "/api/v1/games/{id}": PUBLIC,
    "/api/v1/final/games/{id}": PUBLIC,
    "/enter/{token}": (401, 401, 401),
    "/install/{wheel}": PUBLIC,
    "/me": SIGNED_IN,
    "/api/v1/me": SIGNED_IN,
    "/api/v1/submissions": SIGNED_IN,
    "/challenges/{id}": OWN,
    "/api/v1/challenges/{id}": OWN,
    "/api/v1/challenges/{id}/log": OWN,
    "/challenges/{id}/games/{game_id}": OWN,
    "/api/v1/challenges/{id}/games/{game_id}": OWN,
    "/submissions/{id}": OWN,
    "/submissions/{id}/review": OWN,
    "/api/v1/submissions/{id}": OWN,
    "/api/v1/submissions/{id}/log": OWN,
    "/api/v1/submissions/{id}/files": OWN,
    **dict.fromkeys(BEHIND_A_MARK, (404, 404, 401)),
    "/organiser": ORGANISERS,
    "/organiser/log": ORGANISERS,
    "/organiser/entrants/{id}": ORGANISERS,
    "/organiser/roster/{key}": ORGANISERS,
    "/organiser/marks": ORGANISERS,
    "/organiser/marks.csv": ORGANISERS,
    "/organiser/gradebook/{key}": ORGANISERS,
}
WRITES = {
    "/join": (403, 403, 403),
    "/enter": (401, 401, 401),
    "/leave": (303, 303, 303),
    "/api/v1/submissions": (400, 400, 401),  # with no file
    "/api/v1/entrants/{id}/submissions": (400, 404, 401),
    "/entrants/{id}/upload": (400, 404, 401),
    "/entrants/{id}/withdraw": OWN,  # it asks first
    "/api/v1/withdraw": SIGNED_IN,
    "/entrants/{id}/challenge": (404, 404, 401),  # with no opponent
    "/api/tables": (400, 400, 400),  # with no opponent
    "/api/v1/challenges": (400, 400, 401),
    "/submissions/{id}/activate": OWN_FORM,
    "/api/v1/submissions/{id}/activate": OWN,
    **{f"/organiser/{verb}": ORGANISERS for verb in ("invite", "pause", "resume", "deadline")},
    **{f"/organiser/{verb}": ORGANISERS for verb in ("restore", "publish", "unpublish")},
    "/organiser/roster/{key}": ORGANISERS,
    "/organiser/gradebook": ORGANISERS,
    **{
        f"/organiser/people/{{id}}/{verb}": ORGANISERS
        for verb in ("reissue", "revoke", "rename", "move", "remove")
    },
    **{
        f"/organiser/entrants/{{id}}/{verb}": ORGANISERS
        for verb in ("reissue", "revoke", "rename", "extend", "hide", "show", "remove")
    },
}
# This ladder has no file in preview, so the organiser finds nothing there.
EMPTY = "/organiser/roster/{key}", "/organiser/gradebook/{key}"
AT_A_CARD_TABLE = [
    ("GET", "/api/tables/{id}"),
    ("GET", "/api/tables/{id}/hint"),
    ("GET", "/api/tables/{id}/review"),
    ("GET", "/api/tables/{id}/record"),
    ("POST", "/api/tables/{id}/moves"),
    ("DELETE", "/api/tables/{id}"),
]
PRIVATE = "secret-code", "dear-diary", "last-words"


def text_of(response):
    if response.headers.get("content-type") != "application/zip":
        return f"{response.headers}{response.text}"
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_no_route_is_left_out():
    every = (route for router in ROUTERS for route in router.routes)
    routes = {(method, route.path) for route in every for method in route.methods - {"HEAD"}}
    tried = {("GET", path) for path in READS} | {("POST", path) for path in WRITES}
    assert routes == tried | set(AT_A_CARD_TABLE)


def visitors(ladder):
    """The owner, a teammate, a rival and nobody."""
    return ladder.ada, ladder.tess, ladder.bo, ladder.nobody


def for_each(statuses):
    owner, rival, nobody = statuses
    return [owner, owner, rival, nobody]


def addresses(ladder):
    """For each route, an address that names something of Ada's. Also the ids that it uses."""
    ada = ladder.registry.snapshot().by_name["Ada"]
    ids = {"submissions": ada.active, "entrants": ada.id, "bots": ada.id, "people": 1}
    names = {"language": "python", "name": "ladder.js", "wheel": own_wheel().name}

    def address(route):
        id = next((id for word, id in ids.items() if f"/{word}/" in route), "")
        return route.format(id=id, token="ea0", key="k", game_id=ids.get("game_id"), **names)

    return address, ids


def test_what_each_may_do(played_site):
    ladder = played_site
    people = visitors(ladder)
    address, _ = addresses(ladder)
    for route, statuses in WRITES.items():
        assert [one.post(address(route)).status_code for one in people] == for_each(statuses), route

    browser = ladder.person(None)
    browser.get(ladder.organiser.link)
    for route in WRITES:
        for said in {"Origin": "http://elsewhere.test"}, {"Sec-Fetch-Site": "same-site"}, {}:
            refused = browser.post(address(route), headers=said)
            assert refused.status_code == 403 and "did not come from" in refused.text, route
    assert browser.post("/organiser/pause", headers={"Origin": ladder.url}).is_redirect
    assert ladder.bo.get("/final/marks.csv").status_code == 404


def test_a_card_table_is_its_teams_alone(played_site):
    owner, teammate, rival, nobody = visitors(played_site)
    version = played_site.registry.snapshot().by_name["Ada"].active
    table = Sitter(owner, str(version)).play_until().address
    for method, route in AT_A_CARD_TABLE:
        address = route.replace("/api/tables/{id}", table)
        body = {"stop": 0, "action": "stand"} if method == "POST" else None
        for stranger in rival, nobody:
            assert stranger.request(method, address, json=body).status_code == 410, route
        for member in [teammate] if method == "DELETE" else [owner, teammate]:
            assert member.request(method, address, json=body).status_code in (200, 409), route


def test_what_each_may_see(finished_site, desk):
    ladder = finished_site
    people = visitors(ladder)
    owner, teammate, other, _ = people
    address, ids = addresses(ladder)
    ids["challenges"] = ladder.challenge_of("Ada")
    played = desk.games(challenge_folder(ladder.folder, ids["challenges"]))
    ids["game_id"] = next(game["id"] for game in played if game["forfeit"])
    for word, folder in ("final/games", ladder.folder / "final"), ("games", ladder.folder):
        ids[word] = next(game["id"] for game in desk.games(folder) if game["forfeit"])
    seen = dict.fromkeys((*people, ladder.organiser), "")
    for route, statuses in READS.items():
        answers = {one: one.get(address(route)) for one in seen}
        assert [answers[one].status_code for one in people] == for_each(statuses), route
        if statuses in (OWN, ORGANISERS) and route not in EMPTY:
            assert answers[ladder.organiser].status_code == 200, route
        for one, answer in answers.items():
            seen[one] += text_of(answer)
            policy = answer.headers["content-security-policy"]
            assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    for one, text in seen.items():
        may_see = one in (owner, teammate, ladder.organiser)
        assert [word in text for word in PRIVATE] == [may_see] * len(PRIVATE)
        assert set(re.findall(r"ea[0-9a-f]{48}", text)) <= {one.token}
        assert "the-secret-seed" not in text
    for game in "games", "final/games":
        assert "last-words" in owner.get(f"/api/v1/{game}/{ids[game]}").json()["words"]

    kept = b"".join(file.read_bytes() for file in ladder.folder.rglob("*") if file.is_file())
    for one in owner, other, ladder.organiser:
        assert one.token.encode() not in kept
    printed = desk.arena("rank", ladder.folder, "--format", "json").stdout
    assert json.loads(printed) == other.get("/api/v1/ranking").json()
