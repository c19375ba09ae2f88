"""Real commands in real folders, and the bots that several tests share."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
import typer.testing

from arena.cli import app
from arena.players.hosting import sandbox
from arena.tournament.stats.outcomes import Outcomes

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
ARENA = [str(Path(sys.executable).with_name("arena"))]
# Or all the commands would be built anew for each that a test runs.
typer.testing._get_command = cache(typer.main.get_command)

PLAIN = """\
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"type": "ready"}), flush=True)
    elif message["type"] == "act":
        print(json.dumps({"id": message["id"], "action": message["legal"][0]}), flush=True)
"""

BOLD = """\
from arena import Bot

class Bold(Bot):
    def propose(self, view):
        return sum(card.suit == view.trump for card in view.hand) < 2

    def play(self, view):
        return max(view.legal, key=lambda card: card.rank)
"""


def need(what, present=None):
    """Skip for a user who lacks a system program; in CI that is a failure."""
    if not (shutil.which(what) if present is None else present):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_sandbox():
    need(f"the sandbox, but {sandbox.obstacle()}", not sandbox.obstacle())


def slow_cases(*values):
    """More cases of a test, which `make test` leaves out."""
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Desk:
    """A user's folder."""

    sandbox = "off"  # unless a config says otherwise, since that makes bots start sooner

    def __init__(self, path):
        self.path = path
        (path / ".tmp").mkdir()
        self.env = os.environ | {"TMPDIR": str(path / ".tmp")}
        self._usual_env = self.env.copy()
        self._older_pids = set(psutil.pids())

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return file

    def config(self, *bots, **settings):
        config = {"games": 4, "seed": 1, "workers": "inline", "limits": {"move": 10}, "bots": bots}
        settings.setdefault("sandbox", self.sandbox)
        return self.write("cup.yaml", json.dumps(config | settings, indent=1, ensure_ascii=False))

    def misbehaving(self, mode, name=None, **options):
        shutil.copy(DATA / "misbehave.py", self.path)
        options, env = {"mode": mode, **options}, {"DESK": str(self.path)}
        return {"name": name or mode, "path": "misbehave.py", "options": options, "env": env}

    def start(self, *arguments, **more):
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)  # noqa: C408
        command = [*ARENA, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.path, env=self.env, text=True, **streams | more)

    def arena(self, *arguments, status=0, typed="", **more):
        """A command, run in this process unless it needs streams or an environment of its own."""
        changed = {key for key, _ in self.env.items() ^ self._usual_env.items()}
        # The settings of pip and uv are read at each use, and others once for a process.
        if typed or more or any(not re.match("(?i)pip_|uv_|no_proxy", key) for key in changed):
            return self.spawn(*arguments, status=status, typed=typed, **more)
        with chdir(self.path), patch.object(tempfile, "tempdir", self.env["TMPDIR"]):
            words = list(map(str, arguments))
            env = dict.fromkeys(changed) | self.env  # None unsets a variable
            done = typer.testing.CliRunner().invoke(
                app, words, env=env, catch_exceptions=False, prog_name="arena"
            )
        assert done.exit_code == status, done.stdout + done.stderr
        return subprocess.CompletedProcess(arguments, status, done.stdout, done.stderr)

    def spawn(self, *arguments, status=0, typed="", **more):
        """A command in a process of its own."""
        process = self.start(*arguments, stdin=subprocess.PIPE, **more)
        try:
            out, err = process.communicate(typed, timeout=300)
        finally:
            process.kill()
        assert process.returncode == status, out + err
        assert "arena/cli" not in err, f"a traceback:\n{err}"
        return subprocess.CompletedProcess(arguments, status, out, err)

    def run(self, *flags):
        return json.loads(self.arena("run", "cup.yaml", "--format", "json", *flags).stdout)

    def export(self, folder="results/cup"):
        return self.arena("export", folder).stdout

    def games(self, folder="results/cup"):
        return [json.loads(line) for line in self.export(folder).splitlines()]

    def log(self, name, folder="results/cup"):
        file = self.path / folder / "logs" / f"{name}.log"
        return file.read_text() if file.exists() else ""

    def running(self, script):
        return sum(f"./{script}" in (p.info["cmdline"] or []) for p in self.processes())

    def processes(self):
        """All that were started from this folder, by the arena or by a misbehaving bot."""
        found = []
        for pid in sorted(set(psutil.pids()) - self._older_pids):
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                process.info = process.as_dict(["cmdline", "environ", "status"])
                alive = process.info["status"] != psutil.STATUS_ZOMBIE
                marks = [(process.info["environ"] or {}).get(key, "") for key in ("DESK", "TMPDIR")]
                if alive and any(Path(mark).is_relative_to(self.path) for mark in marks):
                    found.append(process)
        return found


def by_name(standings):
    return {row["bot"]: row for row in standings["ranking"]}


def outcomes(letters):
    """From a W for each game that the first player won, and an L for each that it lost."""
    return Outcomes((n, (letter == "L") ^ n % 2) for n, letter in enumerate(letters))
