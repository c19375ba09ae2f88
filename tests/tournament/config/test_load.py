import os
from dataclasses import replace

import pytest

from arena import ConfigError, Rules
from arena.players.entry import Limits
from arena.tournament.loading import config_from_flags, load_config
from tests.helpers import PLAIN, ROOT

CLEAN = """\
name: café
rules: {preset: casual, must_trump: true}
games: 1000
sandbox: "off"
limits: {move: 0.5, memory: 512MB}
bots:
  - builtin:hoyle
  - entries/a.py
  - entries/b.py
"""


@pytest.fixture
def load(desk):
    desk.write("entries/a.py", PLAIN)
    desk.write("entries/b.py", PLAIN)
    return lambda text: load_config(desk.write("cup.yaml", text))


def problems(load, text):
    with pytest.raises(ConfigError) as error:
        load(text)
    return [line.partition("cup.yaml")[2] for line in str(error.value).splitlines()]


def test_a_clean_config(load):
    config = load(CLEAN)
    assert (config.name, config.games, config.sandbox) == ("café", 1000, "off")
    assert (config.rules, config.limits) == (
        Rules(bonus="for_elder"),
        Limits(move=0.5, memory=512 << 20),
    )
    assert [bot.name for bot in config.bots] == ["hoyle", "a", "b"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r", " \t\n\t\n"])
def test_however_it_is_saved(load, encoding, newline):
    assert load(CLEAN.replace("\n", newline).encode(encoding)) == load(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("rules: {preset: casual, must_trump: true}", "RULES: {Preset: Casual, Must-Trump: yes}"),
        *[("0.5", time) for time in ("500ms", "500 MS", "0.5 s", ".5sec", '"0,5"', "5e-1")],
        *[("512MB", size) for size in ("512 mb", "512M", "0.5GiB")],
        *[("1000", games) for games in ("1,000", "1e3", '"1000"', "1_000", "1 000", "1000.0")],
        ('"off"', "off"),
        ('"off"', "False"),
        ("entries/a.py", "entries\\a.py"),
        ("entries/a.py", "~/entries/a.py"),
        ("builtin:hoyle", "builtin: Hoyle"),
        ("  - entries/a.py\n  - entries/b.py", "  - entries/*"),
        ("  - entries/b.py", "  - entries/*.py"),
        (
            "- builtin:hoyle\n  - entries/a.py\n  - ",
            "hoyle: builtin:hoyle\n  a: entries/a.py\n  b: ",
        ),
        ("limits: {move: 0.5,", "shared: &fast {move: 0.5, memory: 1GB}\nlimits: {<<: *fast,"),
        ("name", "---\nname"),
        (CLEAN, f"```yaml\n{CLEAN}```\n"),
        ("casual", "\uff43asual"),
    ],
)
def test_however_it_is_typed(load, desk, monkeypatch, clean, typed):
    monkeypatch.setenv("HOME", str(desk.path))
    for clutter in "__pycache__/a.pyc", ".DS_Store", "README.md", "README":
        desk.write(f"entries/{clutter}", "")
    assert clean in CLEAN
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)


def test_names_and_options_stay_as_written(load):
    config = load("""
        bots:
          no: entries/a.py
          007: entries/a.py
          1.10:
            path: entries/a.py
            options: {a: 010, b: 1e3, c: 1:30, D-e: [2, off, "3", ~]}
    """)
    assert [bot.name for bot in config.bots] == ["no", "007", "1.10"]
    assert config.bots[2].options == {
        "a": "010",
        "b": 1000,
        "c": "1:30",
        "D-e": [2, False, "3", None],
    }


@pytest.mark.parametrize(
    ("typed", "allowed"),
    [
        ("", None),
        ("Auto", None),
        ("none", set()),
        ("off", set()),
        ("[]", set()),
        ("numpy", {"numpy"}),
        ("numpy, torch", {"numpy", "torch"}),
        ("[Scikit_Learn, ruamel.yaml]", {"scikit-learn", "ruamel-yaml"}),
    ],
)
def test_the_packages_that_bots_may_ask_for(load, typed, allowed):
    assert load(f"{CLEAN}packages: {typed}").packages == allowed


def test_odd_games_are_rounded_up_with_a_note(load):
    config = load(CLEAN.replace("1000", "7"))
    assert (config.games, config.notes) == (
        8,
        ("games was rounded up to 8, because games come in pairs.",),
    )


def test_a_key_without_a_value_gets_a_note(load):
    assert (
        load(CLEAN + "seed:")
        .notes[0]
        .endswith("line 10: seed has no value, so its default applies.")
    )


def test_all_problems_come_at_once_with_their_lines(load):
    text = "game: 10\nseed: 1\nSeed: 2\nlimits:\n\tmove: soon\n"
    text += "bots:\n- entries/aa.py\n- none/*\n- hoyle\n"
    found = problems(load, text.encode())
    assert found[:5] == [
        ', line 1: unknown key "game". Did you mean "games"?',
        ', line 3: "Seed" is repeated from line 2. Keep one.',
        ", line 5: a tab in the indentation. Use spaces.",
        ', line 5: move: "soon" is not a time from 1ms to 24h. Write it as 500ms or 2s.',
        ', line 7: entries/aa.py does not exist. Did you mean "a.py"?',
    ]
    assert found[5].startswith(", line 8: none/* matches no bot.")
    assert found[6:] == [', line 9: hoyle does not exist. Did you mean "builtin:hoyle"?']


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", 'needs a "bots:" list'),
        ("bots: [builtin:hoyle]", "at least two"),
        ("bots: [builtin:hoyle\ngames: 2", "line 1"),
        ("bots:\n- *.py", "in quotes"),
        ("bots: [a\0]", "control character"),
        (CLEAN.replace("1000", "1.000"), "two ways"),
        (CLEAN.replace("512MB", "512"), "Write it as 512MB"),
        (CLEAN + "packages: [numpy>=2]", "names without versions"),
        (CLEAN + "format: gauntlet", 'needs "challengers'),
        (CLEAN + "challengers: [hoyl]", 'Did you mean "hoyle"'),
        (CLEAN + "  - {name: x, path: entries/a.py}\n" * 2, "also the name on line 10"),
        (CLEAN + "  - entries", "has no bot.py or main.py"),
        (CLEAN + "  - {command: python3 missing.py}", "no file that exists"),
        (CLEAN + "---\ngames: 2", "second document"),
        pytest.param(CLEAN + "#" * (1 << 20), "limit of 1 MB", id="size"),
        ("bots: " + "[" * 40 + "]" * 40, "nested deeper than the limit of 30"),
        pytest.param("bots: " + "[" * 100_000, "nest", id="nesting"),
        pytest.param(CLEAN + "  - builtin:random\n" * 1000, "limit of 1,000 bots", id="bots"),
        pytest.param(
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
            "aliases included",
            id="aliases",
        ),
    ],
)
def test_a_wrong_config_says_why(load, text, words):
    assert words in "\n".join(problems(load, text))


def test_a_bot_over_a_gigabyte_is_refused_unread(load, desk):
    os.truncate(desk.write("big/bot.py", ""), (1 << 30) + 1)
    assert "limit of 1 GB" in problems(load, CLEAN + "  - big")[0]


def test_clashing_names_are_told_apart_whatever_the_order(load, desk):
    for file in "ann/bot.py", "bob/bot.py", "random.py":
        desk.write(f"x/{file}", PLAIN)
    bots = [
        "x/ann/bot.py",
        "x/bob/bot.py",
        "x/random.py",
        "builtin:random",
        "builtin:hoyle",
        "builtin:hoyle",
    ]
    bots += [f"{{path: entries/a.py, options: {{n: {n}}}}}" for n in (1, 2)]
    forwards, backwards = (load(f"bots: [{', '.join(order)}]").bots for order in (bots, bots[::-1]))
    names = ["ann", "bob", "x/random", "builtin:random", "hoyle", "hoyle-2", "a-n=1", "a-n=2"]
    assert [bot.name for bot in forwards] == names
    assert sorted(map(repr, forwards)) == sorted(map(repr, backwards))


def test_a_broken_submission_in_a_glob_is_left_out_and_not_an_error(load, desk):
    desk.write("entries/empty/notes.txt", "")
    desk.write("entries/typo/bot.yaml", "comand: x")
    unfit = load("bots: [entries/*]").unfit
    assert unfit["empty"].startswith("empty has no bot.py")
    assert unfit["typo"] == 'typo/bot.yaml, line 1: unknown key "comand". Did you mean "command"?'


def test_flags_read_as_the_config_does(load, desk, monkeypatch):
    config = load(CLEAN)
    monkeypatch.chdir(desk.path)
    flags = {"rules": "{preset: casual, must-trump: on}", "move": "500ms", "memory": "512MB"}
    flagged = config_from_flags(["builtin:hoyle"], flags | {"games": "1e3", "sandbox": "off"})
    assert flagged == replace(config, name="", file=None, bots=config.bots[:1])


@pytest.mark.parametrize("preset", ["standard", "casual", "additive"])
def test_the_example_configs(preset):
    assert load_config(ROOT / "configs" / f"{preset}.yaml").rules == Rules.preset(preset)


def test_the_command_exits_2_and_writes_nothing(desk):
    desk.write("cup.yaml", "game: 2")
    assert 'cup.yaml, line 1: unknown key "game"' in desk.arena("run", "cup.yaml", status=2).stderr
    assert not (desk.path / "results").exists()
