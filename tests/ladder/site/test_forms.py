"""Getting in and out, and forms that are sent twice, reloaded or refused."""

import re
from concurrent.futures import ThreadPoolExecutor

from arena.ladder.registry import admission
from arena.ladder.site.app import ROUTERS
from arena.ladder.site.forms import FormRoute

OPEN = {"bots": [], "ladder": {"join": "open"}}


def token_in(page):
    return re.search(r"/enter/(\w+)", page.text)[1]


def test_every_form_has_the_guard():
    routes = [route for router in ROUTERS for route in router.routes if "POST" in route.methods]
    forms = [route for route in routes if not route.path.startswith("/api/")]
    assert forms and [route.path for route in forms if not isinstance(route, FormRoute)] == []


def test_a_double_click_on_join_makes_one_account_and_keeps_it(site):
    ladder = site(**OPEN)
    form = ladder.nobody.form("/join", "join")
    browsers = [ladder.person(None) for _ in range(4)]  # none has got the cookie yet
    with ThreadPoolExecutor(4) as threads:
        pages = list(threads.map(lambda one: one.send_form(form, name="Ada"), browsers))
    pages.append(browsers[0].send_form(form, name="Ada"))
    assert len({token_in(page) for page in pages}) == 1
    assert list(ladder.registry.snapshot().by_name) == ["Ada"]

    stranger = ladder.person(None)
    refused = stranger.send_form(stranger.form("/join", "join"), name="Ada")
    assert "is taken" in refused.text and not stranger.cookies


def test_a_refused_form_keeps_what_was_typed_and_may_be_sent_again(site):
    ladder = site(bots=[], ladder={"join": {"code": "moon"}})
    visitor = ladder.person(None)
    form = visitor.form("/join", "join")
    page = visitor.send_form(form, name='Ada "<b>', code="sun")
    assert page.url.path == "/join" and page.request.method == "GET"
    inside = re.search(r"<form.*</form>", page.text, re.S)[0]
    assert "That is not the join code." in inside
    assert 'value="Ada &#34;&lt;b&gt;"' in inside and 'value="sun"' in inside
    assert visitor.send_form(form, name="Ada", code="moon").url.path == "/me"


def test_the_organisers_page_leads_back_to_new_links_for_whoever_made_them(site):
    ladder = site(bots=[])
    organiser = ladder.organiser
    made = organiser.send_form(organiser.form("/organiser", "organiser/invite"), names="Ada\nBo")
    organiser.send_form(organiser.form("/organiser", "organiser/deadline"), closes="now")  # it asks
    listed = re.findall(r'href="(sent/.*?)">(.*?)<', organiser.get("/organiser").text)
    assert listed == [(made.url.path.lstrip("/"), "2 links")]
    colleague = ladder.person(ladder.registry.settings.new_organiser_token())
    assert "sent/" not in colleague.get("/organiser").text


def test_an_error_is_shown_though_its_form_has_left_the_page(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    first = ladder.accept(ada)
    ladder.accept(ada, "print(2)")
    form = ada.form("/me", f"submissions/{first}/activate")
    ladder.move_deadline("2020-01-01 12:00 UTC")
    assert "The ladder closed at 2020-01-01 12:00 UTC." in ada.send_form(form).text


def test_joining_while_signed_in_asks_first(site):
    ladder = site(**OPEN)
    (ada,) = ladder.invite("Ada")
    browser = ladder.signed_in(ada)
    asked = browser.send_form(browser.form("/join", "join"), name="Bo")
    assert "You are signed in as &#34;Ada&#34;" in asked.text
    assert token_in(browser.get("/me")) == ada.token
    assert list(ladder.registry.snapshot().by_name) == ["Ada"]
    assert ladder.nobody.get(asked.url).status_code == 404
    joined = browser.send_form(browser.form(asked.url, "join"))
    assert "<bdi>Bo</bdi>" in joined.text


def test_an_entrants_link_signs_the_organiser_out_only_if_they_say_so(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    browser = ladder.signed_in(ladder.organiser)
    assert browser.get(ladder.organiser.link).is_redirect
    assert "You are signed in as the organiser" in browser.get(ada.link).text
    assert browser.get("/organiser").status_code == 200
    assert token_in(browser.send_form(browser.form(ada.link, "enter"))) == ada.token
    assert browser.get("/organiser").status_code == 403


def test_no_private_page_is_kept_and_a_visitor_hears_of_no_bearer(site):
    ladder = site(**OPEN)
    (ada,) = ladder.invite("Ada")
    for path in "/me", "/", "/api/v1/submissions":
        assert ada.get(path).headers["cache-control"] == "no-store"
    assert ladder.nobody.get("/join").headers["cache-control"] == "no-store"
    assert "Bearer" not in ladder.nobody.get("/me").text
    assert "Bearer" in ladder.nobody.get("/api/v1/me").json()["detail"]


def test_a_live_page_with_forms_is_not_sent_again_until_it_changes(site):
    ladder = site(bots=[])
    (ada,) = ladder.invite("Ada")
    page = ada.get("/me")
    page_id = re.search(r'name="page-id" content="(.*?)"', page.text)[1]
    known = {"If-None-Match": page.headers["etag"], "X-Page-Id": page_id}
    assert ada.get("/me", headers=known).status_code == 304
    ladder.accept(ada)
    assert ada.get("/me", headers=known).status_code == 200


def test_joining_by_a_code_under_a_prefix(site):
    url = "https://example.org/ecarte"
    ladder = site(bots=[], ladder={"join": {"code": "Blue Moon"}, "url": url})

    def join(name, code):
        return ladder.person(None).post("/ecarte/join", data={"name": name, "code": code})

    joined = join("Ada", " blue  moon")
    assert joined.headers["location"] == "./me?joined"
    assert {"Path=/ecarte", "Secure", "HttpOnly"} <= set(joined.headers["set-cookie"].split("; "))
    cookie = {"Cookie": joined.headers["set-cookie"].partition(";")[0]}
    for path in "/me", "/ecarte/me":  # a proxy may take the prefix off
        page = ladder.nobody.get(path, headers=cookie).text
        assert f"{url}/enter/" in page and 'href="./assets/ladder.css"' in page
    assert join("ADA", "blue moon").status_code == 409
    assert [join("Bo", f"guess {n}").status_code for n in range(11)] == [403] * 10 + [429]
    assert join("Bo", "blue moon").status_code == 429


def test_a_failure_is_a_page_or_json_and_tells_nothing_of_its_cause(site, monkeypatch):
    ladder = site(bots=[], listening=True, ladder={"url": "https://example.org/ecarte"})
    (ada,) = ladder.invite("Ada")
    monkeypatch.setattr(admission, "check_upload_quota", lambda *_: {}["the-cause"])
    page, answer = ada.get("/ecarte/me"), ada.get("/ecarte/api/v1/me")
    assert 'href="./assets/ladder.css"' in page.text and "The ladder has failed" in page.text
    assert "The ladder has failed" in answer.json()["detail"]
    for failed in page, answer:
        assert failed.status_code == 500 and "the-cause" not in failed.text
        assert "content-security-policy" in failed.headers


def test_what_is_no_id_is_not_found(site):
    ladder = site(bots=[])
    for id in "x", "-1", "0", "9" * 19, "9" * 5000:
        assert ladder.organiser.get(f"/challenges/{id}").status_code == 404
        assert ladder.nobody.get(f"/challenges/{id}").status_code == 401
