import json
import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import ConfigError, load_bot
from arena.game.batch.convert import from_actions, from_hands
from arena.game.batch.playing import choose
from arena.game.engine.rules import Rules
from arena.tools.mean_score import MeanScore
from arena.tools.tuning.parameters import read_parameters
from arena.tools.tuning.report import flow_yaml, keys_of
from arena.tools.tuning.search import Search
from arena.tools.tuning.surface import Surface
from arena.tools.tuning.trial import divide_games
from arena.tournament.loading import config_from_flags
from arena.tournament.results.store import Store
from benchmarks.tuning import BOT as TUNABLE
from benchmarks.tuning import PROBLEMS
from benchmarks.tuning_arrays import TunablePolicy
from tests.game.batch.positions import positions
from tests.helpers import PLAIN, wait_for
from tests.tournament.workers.conftest import cluster  # noqa: F401

# It gives its best cards away, unless `care` is high. Without the SDK it starts five times as fast.
CARELESS = """\
import json, sys

def worth(card, trump):
    return "789TAJQK".index(card[0]) + 8 * (card[1] == trump)

def act(phase, legal, hand, trump, lead, exchanges, **others):
    good = {card for card in hand if worth(card, trump) >= 6}
    if phase == "play":
        choose = max if careful != bool(lead) else min
        return choose(legal, key=lambda card: worth(card, trump))
    if phase == "discard":
        unwanted = set(hand) - good if careful else good
        return max(legal, key=lambda cards: len(unwanted & set(cards.split())))
    if phase == "king":
        return "declare" if careful else "conceal"
    return legal[0] if len(exchanges) > 1 or (careful and len(good) > 2) else legal[1]

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        careful = message["options"]["care"] >= 2
        print(json.dumps({"type": "ready", "stateless": True}), flush=True)
    else:
        print(json.dumps({"id": message["id"], "action": act(**message)}), flush=True)
"""
BOT = "{path: careless.py, options: {care: 0, word: 'no'}}"
RULES = "{target: 2}"  # short games
FLAGS = "--seed", "1", "--move", "10s", "--rules", RULES, "--sandbox", "off"


@pytest.fixture
def no_page(monkeypatch):
    """The report's replays cost more than so short a tuning does. One test keeps them."""
    monkeypatch.setattr("arena.report.publish.report_page", lambda *results: "")


@pytest.mark.slow
def test_adjusted_scores_narrow_the_interval_and_the_real_wins_are_told_too(
    desk, no_page, monkeypatch
):
    monkeypatch.setattr("arena.tools.tuning.trial._CONFIRMING_SHARE", 0.8)  # a short search
    desk.write("careless.py", CARELESS)
    command = "tune", BOT, "--against", "builtin:greedy", "--games", 890, "--param", "care=1..2"
    command += "--workers", "inline"
    raw, fair = (
        json.loads(desk.arena(*command, *FLAGS, "--format", "json", "--luck", luck).stdout)
        for luck in ("raw", "adjusted")
    )
    assert fair["gained"] and fair["start_raw_win_rate"] == raw["start_win_rate"]
    assert np.ptp(fair["gain_interval"]) < np.ptp(raw["gain_interval"])
    assert "Real wins" in desk.arena(*command, *FLAGS, "--luck", "adjusted").stdout


@pytest.mark.slow
def test_it_mends_a_bot_and_confirms_that_on_new_deals(desk, request):
    desk.write("careless.py", CARELESS)
    command = "tune", BOT, "--against", "builtin:greedy", "builtin:hoyle", "--games", 1480, *FLAGS
    command += "--param", "care=0..3", "--out", "out", "--workers", "inline"
    told = desk.arena(*command)
    assert "careless-tuned" in (desk.path / "out/report.html").read_text("utf-8")
    request.getfixturevalue("no_page")
    found = json.loads(desk.arena(*command, "--format", "json").stdout)
    assert found["gained"] and found["options"]["care"] in (2, 3)
    assert found["effects"] == {"care": "clear"}
    assert f"{found['games']:,}/{found['games']:,} games" in told.stderr and found["games"] <= 1480
    totals = re.findall(r"/([\d,]+) games", told.stderr)
    assert max(int(total.replace(",", "")) for total in totals) <= 1480

    pasted = told.stdout.splitlines()[-1]
    config = (
        f"seed: 1\ndeals: shared\ngames: {found['confirming_games'] // 2}\nlimits: {{move: 10}}\n"
        f"rules: {RULES}\nworkers: inline\nsandbox: off\n"
        f"challengers: careless\nbots:\n{pasted}\n  - builtin:greedy\n  - builtin:hoyle\n"
    )
    desk.write("cup.yaml", config)
    rates = {row["bot"]: row["win_rate"] for row in desk.run()["ranking"]}
    low, high = found["win_rate_interval"]
    assert low < rates["careless"] == pytest.approx(found["win_rate"]) and rates["careless"] < high

    with closing(Store(desk.path / "out")) as store:
        assert [player.name for player in store.field][:2] == ["careless", "careless-tuned"]
        played = [
            {number for number, _ in games.winners()}
            for pairing, games in store.outcomes(store.entries).items()
            if pairing.first.name == "careless-setting"
        ]
    budget = divide_games(1480, 1, 2)
    searched = set().union(*played) - set(range(budget.probing))
    assert len(searched) == budget.generations * budget.candidate
    assert min(searched) == budget.confirming


@pytest.mark.slow
def test_the_answer_survives_a_kill_and_is_the_same_on_a_cluster(desk, no_page, cluster):  # noqa: F811
    desk.write("careless.py", CARELESS)
    command = "tune", BOT, "--against", "builtin:greedy", "--param", "care=0.0..4", *FLAGS
    command += "--games", 740, "--format", "json"

    def stored():
        try:
            with closing(sqlite3.connect(f"file:{desk.path}/a/arena.db?mode=ro", uri=True)) as db:
                return db.execute("SELECT count(*) FROM games").fetchone()[0]
        except sqlite3.Error:
            return 0

    with desk.start(*command, "--out", "a", "--workers", 2) as killed:
        wait_for(lambda: stored() > 150, 200)
        killed.kill()
    assert (before := stored()) < 600
    resumed = desk.arena(*command, "--out", "a", "--workers", 1)
    assert f"{stored() - before}/{stored() - before} games" in resumed.stderr
    address, start_worker = cluster
    start_worker("only")
    assert desk.arena(*command, "--out", "b", "--cluster", address).stdout == resumed.stdout


@pytest.mark.parametrize("ranges", [["x=0.0..1"], ["x=0.0..1", "n=0..4", "idle=0.0..1"]])
def test_the_search_finds_a_top_that_no_one_setting_could_show(ranges):
    """A setting's own games leave it 1.5 points unsure, and the deals add as much again."""

    def win_rate(setting):
        return 0.55 - 0.4 * (setting["x"] - 0.7) ** 2 - 0.02 * abs(setting.get("n", 1) - 1)

    rng = np.random.default_rng(1)
    behind = []
    for seed in "abc":
        search = Search(read_parameters(ranges, {}), {"x": 0.0}, seed)
        for _ in range(10):
            settings = search.propose(7)
            luck = rng.normal(0, 0.2, 150) + rng.normal(0, 0.18, (len(settings), 150))
            search.learn(settings, np.array([[win_rate(each)] for each in settings]) + luck)
        behind.append(0.55 - win_rate(search.best))
    assert np.mean(behind) < 0.005


def test_lucky_deals_do_not_count_for_the_settings_that_had_them():
    deals = np.random.default_rng(1).normal(0, 0.3, (2, 50))
    deals -= deals.mean(axis=1, keepdims=True)
    surface = Surface(1)
    for places, luck in ([0.1, 0.3, 0.5], deals[0] + 0.05), ([0.5, 0.7, 0.9], deals[1] - 0.05):
        points = np.array(places)[:, None]
        surface.add(points, 0.5 + 0.1 * points + luck)
    assert (np.diff(surface.mean(np.linspace(0.1, 0.9, 5)[:, None])) > 0).all()


def test_nothing_is_gained_from_the_best_start(desk, no_page):
    desk.write("careless.py", CARELESS)
    flags = "--against", "builtin:random", "--param", "care=1..2", "--games", 740
    bot = BOT.replace("care: 0", "care: 2")
    told = desk.arena("tune", bot, *flags, "--workers", "inline", *FLAGS).stdout
    assert told.startswith("Nothing was gained")


def test_an_option_that_is_never_read_stops_it_and_a_bot_is_built_once(desk):
    desk.write("deaf/source.txt", CARELESS)
    desk.write("deaf/bot.yaml", "build: cp source.txt built.py\ncommand: python3 built.py")
    flags = "--against", "builtin:random", "--param", "care=0..3", "typo=0..1", "--out", "out"
    flags += "--games", 900, "--workers", "inline"
    told = desk.arena("tune", "{path: deaf, options: {care: 0}}", *flags, *FLAGS, status=1)
    assert "no value of typo changed any move" in told.stderr and not told.stdout
    assert sum(path.is_dir() for path in desk.path.glob("out/bots/built-*")) == 1
    with closing(sqlite3.connect(desk.path / "out/arena.db")) as db:
        assert db.execute("SELECT count(*) FROM games").fetchone()[0] <= 5 * 20


@pytest.mark.slow
def test_a_bot_that_cannot_play_is_refused_at_once(desk):
    desk.write("careless.py", CARELESS)
    desk.write("late.py", PLAIN.replace('message["legal"][0]', "1 / 0"))
    for bot, cause in ("careless.py", "KeyError"), ("late.py", "ZeroDivisionError"):
        flags = "--against", "builtin:random", "--param", "care=0..3", "--workers", "inline"
        told = desk.arena("tune", bot, *flags, *FLAGS, status=1).stderr
        assert cause in told and "If it needs options" in told
    desk.write("whole.py", CARELESS.replace('["care"]', '["n"] & 3'))
    flags = "--against", "builtin:random", "--param", "n=0.0..3", *FLAGS, "--out", "out"
    flags += "--workers", "inline"
    told = desk.arena("tune", "{path: whole.py, options: {n: 9}}", *flags, status=1).stderr
    assert "no game was finished" in told and "TypeError: unsupported operand" in told
    with closing(sqlite3.connect(desk.path / "out/arena.db")) as db:
        assert db.execute("SELECT count(*) FROM games").fetchone()[0] <= 9 * 20


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x", "NAME=LOW..HIGH"),
        ("x=1...2", "NAME=LOW..HIGH"),
        ("x=0..1,y=0..1", "NAME=LOW..HIGH"),
        ("x=2..1", "lower end"),
        ("x=a..1", '"a" is not a number'),
        ("x=0..1e999", "is not a number"),
        ("word=0..1", "the bot's word is 'no'"),
        ("n=0..1", "n has a range already"),
    ],
)
def test_a_wrong_range(text, words):
    with pytest.raises(ConfigError, match=words):
        read_parameters(["n=1..2", text], {"word": "no"})


def test_whole_numbers_have_equal_shares_and_others_few_figures():
    a, b, c = read_parameters(["c = -1e-3 .. 0", "b=0..1", "a=-1..2"], {"b": 0.5})
    assert [a.value_at(n / 8) for n in range(-1, 9)] == [-1, -1, -1, 0, 0, 1, 1, 2, 2, 2]
    assert [a.value_at(a.place_of(n)) for n in (-9, 0, 1, 2)] == [-1, 0, 1, 2]
    assert (b.value_at(1 / 3), c.value_at(1 / 3), c.value_at(1.1)) == (0.333, -0.000667, 0)


@given(st.integers(2, 10**8), st.integers(1, 100), st.integers(1, 20))
def test_the_budget_is_kept_and_mostly_used(games, parameters, opponents):
    try:
        budget = divide_games(games, parameters, opponents)
    except ConfigError as error:
        games = int(str(error).split()[-1].strip(".").replace(",", ""))
        budget = divide_games(games, parameters, opponents)
    assert 0.8 * games < budget.total <= games
    assert budget.confirming >= budget.probing >= 20 <= budget.candidate
    assert budget.generations >= 5


def test_the_intervals_hold_the_truth():
    rng = np.random.default_rng(1)
    for pairs in 10, 100, 2000:
        samples = rng.choice([0, 0.5, 1], (1000, pairs), p=[0.05, 0.8, 0.15])
        held = sum(abs(found.mean - 0.55) <= found.margin for found in map(MeanScore.of, samples))
        assert 930 <= held <= (975 if pairs == 2000 else 1000)


def test_the_printed_entry_is_the_same_bot(tmp_path):
    (tmp_path / "a, b.py").write_text(PLAIN)
    options = "{a: '1', b: 1e-7, c: [yes, 'yes', null, 'null'], d: {e: 'x: y'}}"
    typed = f"{{Path: '{tmp_path}/a, b.py', name: '007', env: {{N: 1}}, options: {options}}}"
    (entry,) = config_from_flags([typed], {}).bots
    printed = flow_yaml(keys_of(typed) | {"options": entry.options})
    assert config_from_flags([printed], {}).bots == (entry,)


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_the_benchmark_on_arrays_plays_as_its_bot_does(problem):
    hands = positions(Rules(), 20)
    batch = from_hands(hands)
    for options in problem.start, {**problem.start, **problem.best_known, "draw": 2}:
        answers = load_bot(TUNABLE, options).act_many([hand.view() for hand in hands])
        spelled = [hand.check(answer) for hand, answer in zip(hands, answers, strict=True)]
        chosen = choose(TunablePolicy([options]), batch, np.arange(len(hands)))
        assert chosen.tolist() == from_actions(spelled, batch.trump).tolist()
