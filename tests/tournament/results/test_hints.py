"""A command that an error suggests can be pasted into a shell."""

import re
import shlex
from contextlib import closing

import pytest

from arena.errors import ArenaError
from arena.tournament.results.folder import claimed
from arena.tournament.results.lookup import find_game
from arena.tournament.results.store import Store


def suggested(caught):
    return shlex.split(re.search("`(.*?)`", str(caught.value))[1])


def test_the_folder_is_one_word(tmp_path):
    folder = tmp_path / "Ada's cup"
    with claimed(folder), pytest.raises(ArenaError) as in_use, claimed(folder):
        pass
    assert suggested(in_use) == ["arena", "rank", str(folder)]

    with closing(Store(folder, writing=True)) as store, pytest.raises(ArenaError) as no_game:
        find_game(store, "0a")
    assert suggested(no_game) == ["arena", "games", str(folder)]
