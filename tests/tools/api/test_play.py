import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import arena
from arena import ArenaError, Bot, ConfigError, Game, Hand, IllegalAction, Rules
from tests.helpers import BOLD, PLAIN, slow_cases


class Bold(Bot):
    def propose(self, view):
        return sum(card.suit == view.trump for card in view.hand) < self.options.get("trumps", 2)

    def play(self, view):
        return max(view.legal, key=lambda card: card.rank)


def first_legal(view):
    return view.legal[0]


@pytest.mark.parametrize("rules", ["standard", *slow_cases("additive")])
def test_the_games_are_those_of_a_tournament(desk, rules):
    desk.write("Bold.py", BOLD)
    desk.config("Bold.py", "builtin:random", "builtin:expert", games=30, seed=7, rules=rules)
    desk.run()
    pairings = [
        ("builtin:expert", Bold),
        (Bold(), "builtin:random"),
        ("builtin:random", "builtin:expert"),
    ]
    matches = [arena.play(*two, games=30, seed=np.int64(7), rules=rules) for two in pairings]
    assert [record for match in matches for record in match.records] == desk.games()
    for match in matches:
        won = sum(game["bots"][game["winner"]] == match.names[0] for game in match.records)
        assert (match.wins, match.games, match.win_rate) == (won, 30, won / 30)
        assert match.win_rate_interval[0] < match.win_rate <= match.win_rate_interval[1]


def test_it_needs_no_process_and_no_file():
    code = """
import sys, arena
def forbid(event, arguments):
    writes = event == "open" and arguments[2] & 3
    assert not (writes or event in ("subprocess.Popen", "os.fork", "tempfile.mkdtemp")), event
sys.addaudithook(forbid)
print(arena.play(lambda view: view.legal[0], "builtin:hoyle", games=3))
"""
    assert "of 4 games" in subprocess.check_output([sys.executable, "-Bc", code], text=True)


def test_every_form_of_one_bot_plays_alike(tmp_path):
    (tmp_path / "plain.py").write_text(PLAIN)
    (tmp_path / "bold.py").write_text(BOLD)

    def games(bot):
        return arena.play(bot, "builtin:hoyle", 10, seed=1, names=["a", "b"]).records

    assert games(first_legal) == games(tmp_path / "plain.py")
    assert games(Bold) == games(arena.load_bot(tmp_path / "bold.py"))
    assert games(Bold) == games(lambda view: arena.ask(Bold(), view))
    assert games(Bold) != games(Bold.with_options(trumps=5))
    few = {"samples": 1}
    sampler = games({"builtin": "sampler", "options": few})
    assert sampler == games(arena.load_bot("builtin:sampler", few))
    assert str(tmp_path) not in sys.path


def test_a_class_gets_the_rules_and_hears_of_every_hand():
    heard = []

    class Learner(Bot):
        def __init__(self):
            assert self.rules == Rules.preset("casual", target=3)

        def hand_over(self, view):
            heard.append((view.points[0], view.game_over))

    match = arena.play(Learner, Bot, 10, rules={"preset": "casual", "target": 3})
    points, endings = map(sum, zip(*heard, strict=True))
    assert (len(heard), endings) == (sum(len(game["hands"]) for game in match.records), 10)
    assert points == sum(game["score"][game["bots"].index("Learner")] for game in match.records)


def test_two_copies_split_every_pair():
    match = arena.play("builtin:random", "builtin:random", 40)
    assert (match.names, match.win_rate) == (("random", "random-2"), 0.5)
    again = arena.play("builtin:random", "builtin:random", 40, seed=match.seed)
    assert again.records == match.records


def test_failures_are_raised(tmp_path):
    with pytest.raises(ZeroDivisionError) as raised:
        arena.play(lambda view: 1 / 0, Bot, seed=1)
    assert raised.traceback[-1].name == "<lambda>"
    with pytest.raises(IllegalAction, match='said "pass", but must say'):
        arena.play(lambda view: "pass", Bot, seed=1)
    (tmp_path / "broken.py").write_text(BOLD.replace("max(", "most("))
    with pytest.raises(ArenaError, match=r"broken faulted. crash: .*NameError"):
        arena.play(tmp_path / "broken.py", Bot, seed=1)
    with pytest.raises(ConfigError, match='Did you mean "hoyle"'):
        arena.play(Bot, "builtin:hoyl")
    with pytest.raises(ConfigError, match='Did you mean "casual"'):
        arena.play(Bot, Bot, rules="casul")
    with pytest.raises(ConfigError, match="games: 0"):
        arena.play(Bot, Bot, games=0)
    with pytest.raises(ConfigError, match="two different names"):
        arena.play(Bot, Bot, names=["a", "a"])
    with pytest.raises(TypeError, match="not a bot"):
        arena.play(Bot, 3)


def test_a_notebook_shows_tables_in_which_names_stay_text(desk):
    match = arena.play(Bold, Bot, 4, names=["<b>", "old"])
    assert "&lt;b&gt;" in match._repr_html_() and "<b>" not in match._repr_html_()
    assert pickle.loads(pickle.dumps(match)).records == json.loads(json.dumps(match.records))
    viewer = match.records[1]._repr_html_()
    assert match.records[0]["id"] in viewer and "<script" in viewer and "<b>" not in viewer
    config = desk.config({"builtin": "hoyle", "name": "<b>"}, "builtin:greedy")
    page = arena.run(config, out=desk.path / "out")._repr_html_()
    assert "<table>" in page and "&lt;b&gt;" in page and "<b>" not in page


def test_each_view_of_a_game_has_its_own_luck():
    random = arena.load_bot("builtin:random")
    for views in (
        [Game(seed=n).view() for n in range(400)],
        [Game(seed=n).hand.view() for n in range(400)],
    ):
        assert 150 < sum(random.propose(view) for view in views if view.legal) < 250
    game, seeds = Game(seed=1), []
    while not game.over:
        assert game.view().seed == game.copy().view().seed
        seeds.append(game.view().seed)
        game.apply(arena.ask(random, game.view()))
    assert len(set(seeds)) == len(seeds)
    deck = Hand(Game(seed=1).hand.deck).deck
    assert len({Game(seed=n, decks=lambda _: deck, dealer=0).view().seed for n in (1, 2)}) == 2


def test_a_game_pickles_and_takes_numpy_seeds():
    def finish(game):
        while not game.over:
            game.apply(game.view().rng.choice(game.legal))
        return [hand.played for hand in game.hands]

    game = Game(seed=np.int32(5))
    assert finish(pickle.loads(pickle.dumps(game))) == finish(game) == finish(Game(seed=5))


def test_a_loaded_bot_opens_its_data_files(desk):
    desk.write("mine/first.txt", "0")
    desk.write("mine/data/last.txt", "-1")
    desk.write(
        "mine/bot.py",
        "from pathlib import Path\nfrom arena import Bot\n"
        "FIRST = Path('first.txt').read_text()\n"
        "class Mine(Bot):\n"
        "    def __init__(self): self.first = Path('first.txt').read_text()\n"
        "    def play(self, view): return view.legal[int(Path('data/last.txt').read_text())]\n",
    )
    bot = arena.load_bot(desk.path / "mine")
    assert arena.ask(bot, arena.make_view("8H QH KH 7C TS", turned="8S")) == "TS"
