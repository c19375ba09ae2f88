import pytest

from arena.ladder.registry.names import allowed
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster import read_roster

TAKEN = "Alice", "team-01", "Zoë"


@pytest.mark.parametrize(
    "name",
    [
        *("ALICE", " alice ", "\u0410lice", "AIice", "Al\u200bice", "\uff21lice", "\u202eAlice"),
        *("team 01", "team_O1", "Zoe\u0308"),
        *("hoyle", "builtin:expert", "H0YLE", "Organiser"),
        *("", "\u3164", "---", "x" * 61),
    ],
)
def test_a_name_cannot_pass_for_another(name):
    with pytest.raises(Refused):
        allowed(name, TAKEN)


@pytest.mark.parametrize("name", ["Alicia", "team-02", "O'Brien <3", "李雷", "فريق النسور 7"])
def test_other_names_stay_as_they_are(name):
    assert allowed(name, TAKEN) == name


def test_a_class_has_no_false_namesakes():
    names = [f"team{number}" for number in range(120)]
    assert [allowed(name, names[:n]) for n, name in enumerate(names)] == names


@pytest.mark.parametrize(
    "data",
    [
        "Zoë Roy\nBo Li\n".encode(),
        "\ufeffName,Email\r\nZoë Roy,z@x\r\n,\r\n Bo  Li ,b@x".encode(),
        "sep=;\rID;Prénom;Nom\r1;Zoë;Roy\r2;Bo;Li\r".encode("cp1252"),
        "Last name\tFirst_Name\nRoy\tZoë\nLi\tBo\n".encode("utf-16"),
        "Student,ID\n    Points Possible,\nZoë Roy,1\nBo Li,2\n".encode(),
        'Student,Team\na,"Zoë Roy"\nb,Zoë Roy\nc,Bo Li\n'.encode(),
    ],
)
def test_a_roster_as_people_save_it(data):
    assert read_roster(data, "class.csv") == ["Zoë Roy", "Bo Li"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "has no names"),
        (b"PK\3\4", "Save it as CSV"),
        (b"1,Ada\n2,Bo\n", "several columns"),
        (b"a" * (1 << 20) + b"\n", "limit of 1 MB"),
    ],
    ids=range(4),
)
def test_a_roster_that_cannot_be_read(data, words):
    with pytest.raises(Refused, match=words):
        read_roster(data, "class.csv")
