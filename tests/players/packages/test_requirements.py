from types import SimpleNamespace

import pytest

from arena.players.packages.requirements import read_requirements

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


CONDA_EXPORT = """\
# platform: linux-64
_libgcc_mutex=0.1=main
deck=1.2.3=py311h06a4308_0
openssl=3.0.13=h7f8727e_0
pips=0.3=pypi_0
python=3.11.7=h955ad1f_0
"""

ENVIRONMENT = """\
name: cards
channels: [conda-forge]
dependencies:
  - python=3.11
  - cudatoolkit
  - conda-forge::scikit-learn>=1.5
  - deck=1.2
  - pip:
      - pips==0.3
"""


def read(desk, name, text):
    desk.write("mine/bot.py", "import os, deck as d\nfrom sklearn.tree import export\nimport yaml")
    copy = desk.write(f"mine/{name}", text).parent
    found, problems = read_requirements(copy, SimpleNamespace(command=("bot.py",)))
    return " ".join(map(str, found)), problems


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Requirements.txt", "Deck", "deck"),
        ("requirement.txt", "sklearn==0.0\npytorch>=2", "scikit-learn torch>=2"),
        ("requirements.txt", "deck @ file:///croot/deck_1700662129964/work\r\npips", "deck pips"),
        ("requirements.txt", "# old Mac\rdeck==2.5.1+cu121\rpips", "deck==2.5.1 pips"),
        ("setup.cfg", "[options]\ninstall_requires =\n  deck>=1\n  pips", "deck>=1 pips"),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\na = "^1 || ^2"\nb = ">= 1.2, < 1.5"',
            "a==2.*,>=2 || a==1.*,>=1 b<1.5,>=1.2",
        ),
        ("pyproject.toml", POETRY, "a==1.*,>=1.2 b==0.3.*,>=0.3.1 c==2.1.*,>=2.1.4 d e[fast]==1.0"),
    ],
)
def test_lists_as_people_write_them(desk, name, text, expected):
    assert read(desk, name, text) == (expected, [])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirements.txt", CONDA_EXPORT, "deck==1.2.3.* || deck pips==0.3.* || pips"),
        ("environment.yml", ENVIRONMENT, "scikit-learn>=1.5 deck==1.2.* || deck pips==0.3"),
        (
            "requirements.txt",
            "".join(f"other{n}==1\n" for n in range(638)) + "x @ file:///x\nPyYAML==6\nDeck==2",
            "pyyaml==6 deck==2",
        ),
    ],
    ids=["conda list", "environment", "Colab"],
)
def test_of_a_whole_environment_only_what_is_imported_counts(desk, name, text, expected):
    found, (note,) = read(desk, name, text)
    assert found == expected and "only those that the bot imports" in note


def test_a_list_may_include_others_of_the_bot(desk):
    desk.write("mine/more/base.txt", "deck\n-r ../requirements.txt\n--requirement=last.txt")
    desk.write("mine/more/last.txt", "pips")
    desk.write("secret.txt", "secret")
    found, (problem,) = read(desk, "requirements.txt", "-r more/base.txt\n-r ../secret.txt")
    assert found == "deck pips" and "is refused" in problem


def test_an_address_counts_by_its_name_but_a_repository_does_not(desk):
    wheel = "torch @ https://x.invalid/cu121/torch-2.5.1%2Bcu121-cp311-cp311-linux_x86_64.whl"
    found, problems = read(desk, "requirements.txt", f"{wheel}\nmine @ git+https://x.invalid/mine")
    assert found == "torch==2.5.1 || torch"
    assert "taken from the index" in problems[0] and "Write NAME==VERSION" in problems[1]


def test_poetry_may_name_no_path_or_repository(desk):
    text = '[tool.poetry.dependencies]\na = { path = "../a" }\nb = { git = "b.git" }'
    found, problems = read(desk, "pyproject.toml", text)
    assert not found and ["by name only" in problem for problem in problems] == [True, True]
