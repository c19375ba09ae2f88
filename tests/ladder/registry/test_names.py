import pytest

from arena.ladder.registry.names import sort_key, validate
from arena.ladder.registry.refusal import Refused

TAKEN = "Alice", "team-01", "Zoë"


@pytest.mark.parametrize(
    "name",
    [
        *("ALICE", " alice ", "\u0410lice", "AIice", "Al\u200bice", "\uff21lice", "\u202eAlice"),
        *("team 01", "team_O1", "Zoe\u0308"),
        *("hoyle", "builtin:expert", "H0YLE", "Organiser", "yardstick/strong"),
        *("", "\u3164", "---", "x" * 61),
    ],
)
def test_a_name_cannot_pass_for_another(name):
    with pytest.raises(Refused):
        validate(name, TAKEN)


@pytest.mark.parametrize("name", ["Alicia", "team-02", "O'Brien <3", "李雷", "فريق النسور 7"])
def test_other_names_stay_as_they_are(name):
    assert validate(name, TAKEN) == name


def test_a_class_has_no_false_namesakes():
    names = [f"team{number}" for number in range(120)]
    assert [validate(name, names[:n]) for n, name in enumerate(names)] == names


def test_accents_and_case_do_not_change_the_order():
    names = ["ada", "Émile", "Eve", "Łucja", "Max", "Øystein", "Zoë"]
    assert sorted(names, key=sort_key) == names != sorted(names)
