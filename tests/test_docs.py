"""The tutorials run as they are written, and so do the transcripts."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["tutorial.md", "organising.md", "learning.md", "marks.md"])
def test_a_tutorial(desk, page):
    """A block that opens with "# FILE" is that file. Each shown line of output must appear."""
    env = desk.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{desk.env['PATH']}"}
    ran = 0
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text()):
        if kind == "pycon":
            continue
        if kind != "console":
            desk.write(block.splitlines()[0].removeprefix("# "), block)
            continue
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
            done = subprocess.run(
                command, shell=True, cwd=desk.path, env=env, capture_output=True, text=True
            )
            command, _, status = command.partition("# exits ")
            assert done.returncode == int(status or 0), done.stdout + done.stderr
            for line in shown.splitlines():
                pattern = ".*".join(map(re.escape, line.strip().split("…")))
                assert re.search(pattern, done.stdout), f"{command}\n{done.stdout}"
            ran += 1
    assert ran >= 5


def test_the_transcripts():
    parser, runner = doctest.DocTestParser(), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for page in PAGES:
        text = "\n".join(re.findall(r"(?ms)^```pycon\n(.*?)^```", page.read_text()))
        runner.run(parser.get_doctest(text, {}, page.name, str(page), 0))
    assert runner.failures == 0 < runner.tries


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []
