from datetime import UTC, datetime

import pytest

from arena.config.ladder import Final, Quota, moment, spelled_moment
from arena.errors import ConfigError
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
          final: {games: 1e3, top: 16, finalists: 32}
          url: https://example.org/ecarte/
        """
    ladder = load_ladder(desk.write("cup.yaml", text)).ladder
    assert ladder.closes == datetime(2027, 3, 1, 17, tzinfo=UTC)
    assert (ladder.uploads, ladder.size) == (Quota(5, "hour"), 200 << 10)
    assert (ladder.join, ladder.code) == ("code", "blue heron")
    assert (ladder.final, ladder.url) == (Final(1000, 16, 32), "https://example.org/ecarte")


@pytest.mark.parametrize(
    "text",
    ["2027-07-01 18:00 europe/paris", "2027-07-01T16:00:00Z", "2027-7-1 10:30 -05:30"],
)
def test_one_moment_in_any_spelling(text):
    assert moment(text) == datetime(2027, 7, 1, 16, tzinfo=UTC)
    assert moment(spelled_moment(moment(text))) == moment(text)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ladder: {closes: 2027-02-30}", "day"),
        ("ladder: {closes: 2027-03-01 18:00 Europe/Pariss}", 'Did you mean "Europe/Paris"'),
        ("ladder: {closes: tomorrow}", "Write it as 2027"),
        ("ladder: {uploads: 20/fortnight}", "20/day"),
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
