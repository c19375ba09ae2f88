import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from arena.errors import ConfigError
from arena.ladder.registry.database import RegistryDamaged
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.tokens import hashed

RELEASED = Path(__file__).parents[2] / "data/ladder-1.db"
ORGANISER = "ea037085284bad23a9d8c6642cf5b4eb348bdc2ba5d9a5baed"
ADA = "eaa608bd3002cc26a58365cdbfdaad0b454b8ce6ba924e0558"


@pytest.fixture
def released(tmp_path):
    shutil.copy(RELEASED, tmp_path / "ladder.db")
    (tmp_path / "uploads/2").mkdir(parents=True)
    (tmp_path / "uploads/2/bot.py").write_text("12345")
    return tmp_path


def test_format_1_opens_whole(released):
    Registry(released).close()
    with closing(Registry(released)) as registry:
        snapshot = registry.snapshot()
    assert list(snapshot.by_name) == ["greedy", "Ada", "Bo Li", "Di", "Zoë"]
    assert snapshot.by_key["Cy"].removed and snapshot.by_name["Zoë"].hidden
    assert snapshot.organisers == {hashed(ORGANISER)}
    ada = snapshot.entrant_by_token[hashed(ADA)]
    (person,) = snapshot.members(ada)
    first, second = snapshot.versions_of(ada)
    assert (ada.name, ada.active, first.size, first.uploader) == ("Ada", first.id, 5, person.id)
    assert first.entry.digest == "813ea503dc56807aca67" and "SyntaxError" in second.reason
    assert [one.name for one in snapshot.person_by_token.values()] == ["Ada", "Bo Li", "Zoë"]
    assert snapshot.closes == datetime(2026, 12, 29, 3, 43, 55, tzinfo=UTC)
    assert snapshot.final.startswith("1227688eb09c") and snapshot.marks_published


def test_format_2_learns_what_played_when(tmp_path):
    shutil.copy(RELEASED.with_name("ladder-2.db"), tmp_path / "ladder.db")
    with closing(Registry(tmp_path)) as registry:

        def playing_at(seconds):
            registry.settings.move_deadline(datetime.fromtimestamp(1_800_000_000 + seconds, UTC))
            entrants = registry.snapshot().by_name.items()
            return {name: one.active or one.withdrawn for name, one in entrants}

        as_stored = {"Ada": 1, "Bo": True, "Cyrus": 5}
        assert playing_at(1000) == as_stored
        assert playing_at(600) == as_stored | {"Cyrus": 4}
        assert playing_at(250) == {"Ada": 2, "Bo": False, "Cyrus": False}
        assert playing_at(2000) == as_stored


@pytest.mark.parametrize("zone", ["Europe/Paris", "UTC+0100"])
def test_a_deadline_of_format_1_stays_where_the_organiser_moved_it(released, zone):
    with closing(sqlite3.connect(released / "ladder.db")) as db, db:
        db.execute("REPLACE INTO switches VALUES ('configured', '2027-02-01 18:00 CET')")
        db.execute("REPLACE INTO switches VALUES ('closes', ?)", [f"2027-03-01 18:00 {zone}"])
    with closing(Registry(released)) as registry:
        registry.configure("", datetime(2027, 2, 1, 18, tzinfo=ZoneInfo("Europe/Paris")), [])
        assert registry.snapshot().closes == datetime(2027, 3, 1, 17, tzinfo=UTC)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: b"x" * len(data),
        lambda data: data[:-100],
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * 8192 + data[3 * 4096 :],
    ],
)
def test_damage_is_named_and_left_as_it_is(released, spoil):
    spoiled = spoil(RELEASED.read_bytes())
    (released / "ladder.db").write_bytes(spoiled)
    with pytest.raises(RegistryDamaged, match=r"ladder\.db, which .* is damaged: .* backup"):
        Registry(released, create=True)
    assert (released / "ladder.db").read_bytes() == spoiled


def test_a_missing_file_is_not_a_new_ladder(released):
    (released / "ladder.db").unlink()
    with pytest.raises(RegistryDamaged, match="it is missing"):
        Registry(released, create=True)


def test_emptied_while_it_is_open(registry):
    registry.people.join("Ada")
    (registry.folder / "ladder.db").write_bytes(b"")
    with pytest.raises(RegistryDamaged):
        registry.snapshot()


def test_a_later_format_is_refused(released):
    with closing(sqlite3.connect(released / "ladder.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ConfigError, match="later version"):
        Registry(released)
