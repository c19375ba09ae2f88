from contextlib import closing

import pytest

from arena import ConfigError
from arena.tournament.results.lookup import find_bot
from arena.tournament.results.store import Store
from tests.helpers import PLAIN


def test_a_bot_is_found_by_any_unique_part_of_its_name(desk):
    for name in "Zoë Adams", "Ann", "Anna Adler":
        desk.write(f"in/{name}.py", PLAIN)
    desk.write("in/Adam/notes.txt", "")
    desk.config("in/*", games=2)
    desk.run()
    with closing(Store(desk.path / "results/cup")) as store:
        found = [find_bot(store, text) for text in ("zoe", "ann", "ADLER")]
        assert found == ["Zoë Adams", "Ann", "Anna Adler"]
        refusals = {
            "an": "several bots: Ann, Anna Adler",
            "adam": "Adam was left out",
            "x": "no bot",
        }
        for text, words in refusals.items():
            with pytest.raises(ConfigError, match=words):
                find_bot(store, text)
