from types import SimpleNamespace

import pytest

from arena.submissions.requirements import read_requirements

POETRY = """\
[tool.poetry.dependencies]
python = "^3.11"
a = "^1.2"
b = "^0.3.1"
c = "~2.1.4"
d = "*"
e = { version = "1.0", extras = ["fast"] }
f = { version = ">=2", optional = true }
"""


def read(desk, name, text):
    desk.write("mine/bot.py", "")
    copy = desk.write(f"mine/{name}", text).parent
    found, problems = read_requirements(copy, SimpleNamespace(command=("bot.py",)))
    return " ".join(map(str, found)), problems


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Requirements.txt", "Deck", "deck"),
        ("requirement.txt", "sklearn==0.0\npytorch>=2", "scikit-learn torch>=2"),
        ("requirements.txt", "deck @ file:///croot/deck_1700662129964/work\r\npips", "deck pips"),
        ("pyproject.toml", POETRY, "a==1.*,>=1.2 b==0.3.*,>=0.3.1 c==2.1.*,>=2.1.4 d e[fast]==1.0"),
    ],
)
def test_lists_as_people_write_them(desk, name, text, expected):
    assert read(desk, name, text) == (expected, [])


def test_poetry_may_name_no_path_or_repository(desk):
    text = '[tool.poetry.dependencies]\na = { path = "../a" }\nb = { git = "b.git" }'
    found, problems = read(desk, "pyproject.toml", text)
    assert not found and ["by name only" in problem for problem in problems] == [True, True]
