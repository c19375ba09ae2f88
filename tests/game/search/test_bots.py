"""The manual's searching bots."""

import re
import shlex

import pytest

from arena import ask, load_bot, make_view
from tests.helpers import ROOT, need_sandbox

MANUAL = (ROOT / "docs/search.md").read_text()
FILES = dict(re.findall(r"(?ms)^```python\n# (\S+)\n(.*?)^```", MANUAL))


@pytest.mark.slow
def test_thirty_lines_lead_from_a_heuristic_to_a_bot_that_beats_it(desk):
    need_sandbox()
    bots = [desk.write(name, FILES[name]) for name in ("heuristic.py", "searching.py")]
    assert sum(len(bot.read_text().splitlines()) for bot in bots) < 30
    command, shown = re.findall(r"(?m)^\$ arena (.*)\n(.*)", MANUAL)[0]
    assert shown in desk.arena(*shlex.split(command), "--sandbox=required", "--move=10s").stdout


def test_the_manual_shows_the_searcher_as_it_is():
    assert (ROOT / "bots/searcher.py").read_text().endswith(FILES["searcher.py"])


def test_the_searcher_finds_a_lead_that_the_expert_misses():
    expert, searcher = load_bot("builtin:expert"), load_bot("builtin:searcher", {"deals": 1500})
    view = make_view("KC 7D KD 8S JS", turned="9H", score=(3, 4), seed=1)
    assert (ask(expert, view), ask(searcher, view)) == ("KC", "KD")
