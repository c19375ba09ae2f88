"""A real ladder on loopback, and the people who use it."""

import json
import re
import subprocess

import httpx

from tests.helpers import ARENA, PLAIN, wait_for

BROKEN = "from arena import Bot\n\nclass Broken(Bot):\n    def play(self, view)\n"


def fragile(every):
    """It passes the check, whose seeds are small, and then crashes in one request of so many."""
    fault = f"""
        if message["seed"] > 10_000 and message["seed"] % {every} == 0:
            print("dear", "diary", sep="-", file=sys.stderr)
            raise ValueError("last" + "-words")  # secret-code"""
    return PLAIN.replace('== "act":', f'== "act":{fault}')


class Served:
    """`wrapper` is a command that ends by running its arguments."""

    def __init__(self, desk, *flags, wrapper=(), ladder=None, **settings):
        self.desk = desk
        self.folder = desk.path / settings.pop("out", "results/cup")
        self.port = 0
        self._command = *wrapper, *ARENA, "serve", "cup.yaml", "--out", self.folder, *flags
        desk.write("house.py", PLAIN)
        config = {"bots": ["house.py", "builtin:greedy"], "workers": 1, "limits": {"move": 10}}
        ladder = {"final": {"games": 10}} | (ladder or {})
        desk.write("cup.yaml", json.dumps(config | settings | {"ladder": ladder}))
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

    def invite(self, *names):
        page = self.organiser.post("/organiser/invite", data={"names": "\n".join(names)}).text
        return [self.person(token) for token in re.findall(r'/enter/(\w+)" aria', page)]

    def ranking(self):
        return {row["bot"]: row for row in self.nobody.get("/api/v1/ranking").json()["ranking"]}

    def wait_for_games(self, name, games=1):
        wait_for(lambda: self.ranking().get(name, {}).get("games", 0) >= games, 180)

    def wait_for_words(self, words, path="/"):
        wait_for(lambda: words in self.organiser.get(path).text, 180)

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


class Person(httpx.Client):
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # No connection is kept, so none is left to close, or to go stale over a restart.
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(
            base_url=url, headers=headers, timeout=120, trust_env=False, verify=False, limits=limits
        )
        self.token, self.link = token, f"{url}/enter/{token}"

    def upload(self, content, name="bot.py"):
        return self.post("/api/v1/submissions", files={"file": (name, content)})

    def submission(self, id):
        return self.get(f"/api/v1/submissions/{id}").json()

    def verdict(self, id):
        wait_for(lambda: self.submission(id)["status"] != "queued", 180)
        return self.submission(id)

    def submit(self, content, name="bot.py"):
        response = self.upload(content, name)
        assert response.status_code == 202, response.text
        return self.verdict(response.json()["id"])
