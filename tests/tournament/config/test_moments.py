from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from arena.tournament.config.dates import moment, spelled_moment


@pytest.mark.parametrize(
    "text",
    [
        *("2027-07-01 18:00 europe/paris", "2027-07-01T16:00:00Z", "2027-7-1 10:30 -05:30"),
        *("2027-07-01 6:00 pm CEST", "2027-07-01 18h00 CET", "2027-07-01 18h Europe/Paris"),
        *("2027-07-01 12:00 EST", "2027-07-01 noon ET", "2027-07-01 9am PST"),
        *("2027-07-01 04:00 AoE", "2027-07-01 4 a.m. (Anywhere on Earth)"),
        *("2027-07-01 18:00 UTC+2", "2027-07-01T18:00:00.000+02:00", "2027-07-01 18:00 GMT +2"),
        *("1 July 2027 17:00 BST", "Thursday, July 1st, 2027 at 5 PM Europe/London"),
        *(
            "2027/07/01 18.00 Uhr MESZ",
            "2027-07-01 24:00 Asia/Singapore",
            "2027-07-01 12:00 EST5EDT",
        ),
        *("2027-07-01 13:00 America/Argentina/Buenos_Aires", "2027-07-01 18:00 Etc/GMT-2"),
    ],
)
def test_one_moment_in_any_spelling(text):
    assert moment(text) == datetime(2027, 7, 1, 16, tzinfo=UTC)
    assert moment(spelled_moment(moment(text))) == moment(text)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("2027-03-01 18:00", "2027-03-01 18:00 Europe/Paris"),
        ("2027-03-01", "2027-03-01 23:59:59 Europe/Paris"),
        ("2027-03-01 AoE", "2027-03-01 23:59:59 AoE"),
        ("2027-03-01+05:30", "2027-03-01 23:59:59 UTC+0530"),
        ("25/03/2027 12:00 am", "2027-03-25 00:00 Europe/Paris"),
        ("2027-01-15 18:00 MST", "2027-01-15 18:00 America/Denver"),
    ],
)
def test_what_is_left_out(text, spelled):
    assert spelled_moment(moment(text, ZoneInfo("Europe/Paris"))) == spelled


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2027-03-01 18:00 CST", "America/Chicago or Asia/Shanghai"),
        ("2027-03-01 18:00 IST", "Asia/Kolkata or Europe/Dublin"),
        ("2027-07-01 18:00 MST", "America/Denver or America/Phoenix"),
        ("03/04/2027 18:00", "2027-04-03 or 2027-03-04"),
        ("2027-03-01 18:00 Paris", 'Did you mean "Europe/Paris"'),
        ("2027-03-01 18:00-19:00", "from UTC-12 to UTC"),
        ("2027-03-01 18:00 XYZ", "not a time zone"),
        ("2027-03-28 02:30 Europe/Paris", "clocks go forward"),
        ("2027-10-31 02:30 Europe/Paris", r"UTC\+0200 or UTC\+0100"),
        ("2027-03-01 midnight", "00:00 or 23:59"),
        ("Friday 2027-03-01", "is a Monday"),
        ("2027-02-30", "day (is out of|30 must be in) range"),
        *((text, "all of its year") for text in ("1 March", "25/03/27")),
        *((text, "Write it as 2027") for text in ("tomorrow", "18:00", "1 March 18:00", "")),
        *((text, "Write it as 2027") for text in ("March 2027", "2027-13-01", "99999-01-01")),
        ("2027-03-01 18:00 EST UTC", "Write it as 2027"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        moment(text)
