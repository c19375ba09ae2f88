"""The tutorials run as they are written, and so do the transcripts. Links lead somewhere."""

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
@pytest.mark.parametrize("page", ["tutorial.md", "tournaments.md", "learning.md", "course.md"])
def test_a_tutorial(desk, page):
    """A block that opens with "# FILE" is that file. Each shown line of output must appear."""
    env = desk.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{desk.env['PATH']}"}
    ran = 0
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text()):
        if kind != "console":
            if block.startswith("# "):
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


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```pycon" in page.read_text()], ids=lambda page: page.name
)
def test_the_transcripts(page):
    text = "\n".join(re.findall(r"(?ms)^```pycon\n(.*?)^```", page.read_text()))
    if "pyspiel" in text:
        pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    runner.run(doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0))
    assert runner.failures == 0 < runner.tries


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    assert links
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
