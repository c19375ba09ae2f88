from datetime import UTC, datetime

import pytest

from arena.errors import ConfigError
from arena.tournament.config.ladder import Final, Quota
from arena.tournament.loading import load_ladder


def test_a_ladder_is_safe_unless_told_otherwise(desk):
    for config in load_ladder(None), load_ladder(desk.write("cup.yaml", "sandbox: auto")):
        assert (config.sandbox, config.packages, config.ladder.join) == (
            "required",
            frozenset(),
            "invite",
        )
        assert "hoyle" in [bot.name for bot in config.bots]
    config = load_ladder(desk.write("cup.yaml", "sandbox: off\npackages: auto\nbots: []"))
    assert (config.sandbox, config.packages, config.bots) == ("off", None, ())


def test_every_key(desk):
    text = """\
        ladder:
          closes: 2027-03-01 18:00 Europe/Paris
          uploads: 5 per Hour
          size: 200 kB
          join: {code: blue heron}
          final: {games: 1e3, top: 16, finalists: 32, within: 1h 30m}
          storage: 1GB
          challenges: 3 an hour
          table: off
          url: https://example.org/ecarte/
        """
    ladder = load_ladder(desk.write("cup.yaml", text)).ladder
    assert ladder.closes == datetime(2027, 3, 1, 17, tzinfo=UTC)
    assert (ladder.uploads, ladder.size) == (Quota(5, "hour"), 200 << 10)
    assert (ladder.storage, ladder.table) == (1 << 30, "off")
    assert str(ladder.challenges) == "3 challenges an hour"
    assert (ladder.join, ladder.code) == ("code", "blue heron")
    assert (ladder.final, ladder.url) == (Final(1000, 16, 32, 5400), "https://example.org/ecarte")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ladder: {closes: 2027-02-30}", "day"),
        ("ladder: {closes: 2027-03-01 18:00 Europe/Pariss}", 'Did you mean "Europe/Paris"'),
        ("ladder: {closes: tomorrow}", "Write it as 2027"),
        ("ladder: {uploads: 20/fortnight}", "20/day"),
        ("ladder: {challenges: lots}", "20/day, or off"),
        ("ladder: {final: {within: 2}}", "2h or 90min"),
        ("ladder: {storage: 60MB}", "twice `size`"),
        ("ladder: {table: hous}", 'Did you mean "house"'),
        ("ladder: {size: 5GB}", "1KB to 1GB"),
        ("ladder: {join: code}", "{code: WORDS}"),
        ("ladder: {join: {code: }}", "the code is empty"),
        ("ladder: {url: example.org}", "https://"),
        ("deals: shared", "replays"),
    ],
)
def test_what_is_wrong_is_named(desk, line, words):
    with pytest.raises(ConfigError, match="line 1") as raised:
        load_ladder(desk.write("cup.yaml", line))
    assert words in str(raised.value)
