from pathlib import Path

import numpy as np
import pytest

import arena
from arena import Bot, ConfigError, Rules
from tests.helpers import BOLD


def test_a_mapping_gives_the_tournament_of_a_file(desk, monkeypatch):
    desk.write("bold.py", BOLD)
    sampler = {"builtin": "sampler", "options": {"samples": 1, "tiny": 1e-7, "word": "no"}}
    desk.config("bold.py", sampler, rules={"preset": "casual", "target": 3})
    desk.run()
    monkeypatch.chdir(desk.path)
    sampler["options"]["samples"] = np.int64(1)
    config = {"bots": (Path("bold.py"), sampler), "games": np.int32(4), "seed": 1}
    standings = arena.run(config | {"rules": Rules.preset("casual", target=3)})
    assert standings.games == 4
    assert desk.export("results/tournament") == desk.export()


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"bots": ["builtin:hoyle", Bot]}, "call arena.play"),
        ({"bots": ["builtin:hoyle"]}, "at least two"),
        ({"bots": ["builtin:hoyle", "builtin:random"], "game": 2}, 'the config: .*"games"'),
        ({"games": float("nan")}, "the config cannot be read"),
    ],
)
def test_a_wrong_mapping_is_explained(config, words, tmp_path):
    with pytest.raises(ConfigError, match=words):
        arena.run(config, out=tmp_path / "out")
