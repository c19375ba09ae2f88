"""A ladder for a test, served on loopback or in this process, and the people who use it."""

import json
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from html import unescape
from unittest.mock import patch
from urllib.parse import urljoin

import httpx
import uvicorn
from starlette.testclient import TestClient

from arena.ladder.registry import uploads
from arena.ladder.registry.registry import Registry
from arena.ladder.service.copy_search import CopySearch
from arena.ladder.service.loop import opened
from arena.ladder.site import SiteConfig
from arena.ladder.site.app import make_app
from arena.ladder.site.state import Site
from arena.ladder.status import Board
from arena.players.submissions.intake import HandedIn, take
from arena.tournament.loading import load_ladder
from arena.tournament.opening import setup_for
from arena.tournament.results.standings import stored_results
from arena.tournament.results.store import Store
from arena.tournament.tournament import settings_for
from tests.helpers import ARENA, PLAIN, wait_for

BROKEN = "from arena import Bot\n\nclass Broken(Bot):\n    def play(self, view)\n"


def fragile(every):
    """It passes the check, whose seeds are small, and then crashes in one request of so many."""
    fault = f"""
        if message["seed"] > 10_000 and message["seed"] % {every} == 0:
            print("dear", "diary", sep="-", file=sys.stderr)
            raise ValueError("last" + "-words")  # secret-code"""
    return PLAIN.replace('== "act":', f'== "act":{fault}')


def no_copy_search():
    """Turns off the search for copies, which takes longer than all else in a test."""
    return patch.multiple(CopySearch, work=lambda search: [], finishing=lambda search: ())


def _wait_patiently(condition):
    return wait_for(condition, 180)


class Ladder:
    """What a test does to a ladder of either kind. `settings` are the keys of its config."""

    def __init__(self, desk, ladder=None, out="results/cup", **settings):
        self.desk = desk
        self.folder = desk.path / out
        desk.write("house.py", PLAIN)
        config = {"bots": ["house.py", "builtin:greedy"], "workers": 1, "limits": {"move": 10}}
        ladder = {"final": {"games": 10}} | (ladder or {})
        self.settings = config | settings | {"ladder": ladder}
        desk.write("cup.yaml", json.dumps(self.settings))

    def wait(self, condition):
        """Let the ladder run until the condition holds, and return its value."""
        return _wait_patiently(condition)

    def invite(self, *names):
        page = self.organiser.post("/organiser/invite", data={"names": "\n".join(names)}).text
        return [self.person(token) for token in re.findall(r'/enter/(\w+)" aria', page)]

    def signed_in(self, person):
        """A browser that has opened this person's link."""
        browser = self.person(None)
        browser.get(f"/enter/{person.token}")
        return browser

    def ranking(self):
        return {row["bot"]: row for row in self.nobody.get("/api/v1/ranking").json()["ranking"]}

    def wait_for_games(self, name, games=1):
        self.wait(lambda: self.ranking().get(name, {}).get("games", 0) >= games)

    def wait_for_words(self, words, path="/"):
        self.wait(lambda: words in self.organiser.get(path).text)

    def pause(self):
        self.organiser.post("/organiser/pause")
        self.wait_for_words("Paused")

    def resume(self):
        self.organiser.post("/organiser/resume")

    def move_deadline(self, closes):
        assert self.organiser.post("/organiser/deadline", data={"closes": closes}).is_redirect

    def play_the_final(self):
        self.move_deadline("now")
        self.resume()
        self.wait_for_words("The final has ended")

    def id_of(self, name):
        page = self.organiser.get("/organiser").text
        return re.search(rf'entrants/(\d+)">\s*<span><bdi>{name}<', page)[1]


class InProcess(Ladder):
    """The site in this process, on a real registry and store. The service runs in it too,
    but only while the test waits, so `accept` can stand in for a check.

    With `listening` it is on loopback too, for a browser, a proxy or a socket.
    """

    url = "http://testserver"

    def __init__(self, desk, copy_of=None, listening=False, **settings):
        super().__init__(desk, **{"workers": "inline"} | settings)
        if copy_of:
            shutil.copytree(copy_of, self.folder, symlinks=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        config = load_ladder(desk.path / "cup.yaml")
        self._config = config
        self._service = None
        self._stack = ExitStack()
        self.registry = self._stack.enter_context(closing(Registry(self.folder, create=True)))
        self.registry.configure(config.ladder.url or self.url, config.ladder.closes, config.bots)
        with closing(Store(self.folder, writing=True)) as store:
            if not copy_of:
                terms = settings_for(config, store.settings, {})
                store.rank(config.bots, replace(terms, count_retired=True))
            board = Board.of(store, stored_results(store))
        setup = setup_for(config, self.folder)
        site_config = SiteConfig.of(config, self.folder, setup)
        self.site = self._stack.enter_context(closing(Site(site_config, board)))
        self.app = make_app(self.site)
        self._listening = listening
        if listening:
            self.port = self._stack.enter_context(_listening(self.app))
            self.url = f"http://127.0.0.1:{self.port}"
            self.nobody = self.person(None)
        else:
            self.nobody = self._stack.enter_context(InProcessPerson(self.app, None, self.wait))
        self.organiser = self.person(self.registry.settings.new_organiser_token())

    def close(self):
        self._stack.close()

    def person(self, token):
        if self._listening:
            return Person(self.url, token, self.wait)
        person = InProcessPerson(self.app, token, self.wait)
        person.portal = self.nobody.portal  # one event loop for all, as in a server
        return person

    def wait(self, condition):
        if not self._service:
            self._stack.enter_context(no_copy_search())
            self._service = self._stack.enter_context(opened(self._config, self.folder, self.url))
        deadline = time.monotonic() + 180
        while True:
            self._service.step()
            self.site.receive_status(self._service.board)
            self.site.receive_status(self._service.activity())
            result = condition()
            if result:
                return result
            assert time.monotonic() < deadline, self.site.activity

    def challenge_of(self, name):
        """The id of an entrant's latest challenge."""
        return self.registry.challenges.latest(self.registry.snapshot().by_name[name])[0].id

    def accept(self, person, content=PLAIN, **query):
        """Upload a version, and accept it without a check. Returns its id."""
        sent = person.upload(content, **query)
        assert sent.status_code == 202, sent.text
        self.pass_check(sent.json()["id"])
        return sent.json()["id"]

    def pass_check(self, id):
        """Accept a queued version without a check. Returns its entry."""
        snapshot = self.registry.snapshot()
        version = snapshot.versions[id]
        name = snapshot.entrants[version.entrant].key
        entry = replace(take(HandedIn.at(uploads.path_of(self.folder, version))).entry, name=name)
        self.registry.versions.judge(version, "ok    it was not checked", entry)
        return entry


@contextmanager
def _listening(app):
    """Serves an app on a thread, and gives its port."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


class Served(Ladder):
    """`arena serve` on loopback. `wrapper` is a command that ends by running its arguments."""

    def __init__(self, desk, *flags, wrapper=(), **settings):
        super().__init__(desk, **settings)
        self.port = 0
        self._command = *wrapper, *ARENA, "serve", "cup.yaml", "--out", self.folder, *flags
        self.start()

    def start(self):
        with (self.desk.path / "stderr").open("a") as stderr:
            self.process = subprocess.Popen(
                [*self._command, "--port", str(self.port)],
                cwd=self.desk.path,
                env=self.desk.env,
                text=True,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        said = self.process.stdout.readline() + self.process.stdout.readline()
        assert "/enter/" in said, said + self.stderr
        self.url, self.port = re.search(r"http://127\.0\.0\.1:(\d+)", said).group(0, 1)
        self.organiser = self.person(re.search(r"/enter/(\w+)", said)[1])
        self.nobody = self.person(None)

    def close(self):
        self.process.terminate()
        try:
            self.process.communicate(timeout=60)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.stderr
        assert not re.search("Traceback|DeprecationWarning", self.stderr), self.stderr

    def kill(self):
        self.process.kill()
        self.process.communicate()
        wait_for(lambda: not self.desk.processes())

    @property
    def stderr(self):
        return (self.desk.path / "stderr").read_text()

    def person(self, token):
        return Person(self.url, token)


class Visitor:
    """What someone does at the site, over either kind of connection."""

    def _sign_in(self, url, token, wait):
        self.wait = wait
        self.token = token
        self.link = f"{url}/enter/{token}"
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def form(self, path, action):
        """The address and the hidden fields of the first form for `action` on a page."""
        page = self.get(path, follow_redirects=True)
        found = re.search(rf'<form[^>]* action="([./]*{action}\?.*?)"(.*?)</form>', page.text, re.S)
        assert found, f"{path} has no form for {action}"
        hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', found[2])
        address = urljoin(str(page.url), unescape(found[1]))
        return address, {name: unescape(value) for name, value in hidden}

    def send_form(self, form, **typed):
        """Send what `form` found as a browser does, and return the page where that ends."""
        address, hidden = form
        headers = {"Sec-Fetch-Site": "same-origin"}
        return self.post(address, data=hidden | typed, headers=headers, follow_redirects=True)

    def upload(self, content, name="bot.py", **query):
        return self.post("/api/v1/submissions", params=query, files={"file": (name, content)})

    def submission(self, id):
        return self.get(f"/api/v1/submissions/{id}").json()

    def verdict(self, id):
        self.wait(lambda: self.submission(id)["status"] != "queued")
        return self.submission(id)

    def submit(self, content, name="bot.py", **query):
        response = self.upload(content, name, **query)
        assert response.status_code == 202, response.text
        return self.verdict(response.json()["id"])


class Person(Visitor, httpx.Client):
    def __init__(self, url, token, wait=_wait_patiently):
        # No connection is kept, so none is left to close, or to go stale over a restart.
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(base_url=url, timeout=120, trust_env=False, verify=False, limits=limits)
        self._sign_in(url, token, wait)


class InProcessPerson(Visitor, TestClient):
    def __init__(self, app, token, wait):
        super().__init__(app, InProcess.url, follow_redirects=False)
        self._sign_in(InProcess.url, token, wait)
