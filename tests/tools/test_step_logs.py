import json
import re

TALKER = """\
from arena import Bot

class Talker(Bot):
    stateless = {stateless}
    calls = 0

    def play(self, view):
        self.calls += 1
        card = super().play(view)
        print("\\x1b[2J{{0}} chose", card, {count})
        return card
"""


def shown(desk, game, name):
    told = desk.arena("replay", "results/cup", game, "--log", name)
    assert "\x1b" not in told.stdout
    pairs = re.findall(r"talker (?:led|played) (\w\w).*\n +\| .* chose (\w\w) (\d+)", told.stdout)
    assert all(played == chosen for played, chosen, _ in pairs)
    return [int(calls) for *_, calls in pairs], told.stderr


def plays(desk, game):
    lines = desk.arena("export", "results/cup", "--decisions", "--bot", "talker").stdout
    rows = map(json.loads, lines.splitlines())
    return sum(row["game"] == game and row["phase"] == "play" for row in rows)


def test_what_a_bot_printed_then_stands_beside_its_steps(desk):
    desk.write("talker.py", TALKER.format(stateless=False, count="self.calls"))
    desk.config("talker.py", "builtin:hoyle", "builtin:random", workers=1, challengers="talker")
    desk.run()
    game = desk.games()[3]["id"]
    calls, note = shown(desk, game, "talk")
    assert calls == list(range(calls[0], calls[0] + plays(desk, game))) and not note
    assert calls[0] > 1, "a new process would count from 1"
    assert all(" chose " in line for line in desk.log("talker").splitlines())
    assert shown(desk, game, "hoyle") == ([], "hoyle printed nothing in this game.\n")
    told = desk.arena("replay", "results/cup", game, "--log", "random", status=2).stderr
    assert "random did not play" in told


def test_a_bot_is_asked_again_where_nothing_is_marked(desk):
    desk.write("talker.py", TALKER.format(stateless=True, count=0))
    desk.config("talker.py", "builtin:hoyle", workers=1, games=40)
    desk.run()
    game = desk.games()[-1]["id"]
    assert len(shown(desk, game, "talker")[0]) == plays(desk, game)
    (marks,) = desk.path.glob("results/cup/logs/versions/talker.*.steps")
    marks.write_text(f'["{game}",{{"3":"cut sh')
    calls, note = shown(desk, game, "talker")
    assert len(calls) == plays(desk, game) > 0 and "asked again" in note


def test_a_step_that_printed_too_much_says_so(desk):
    desk.write("talker.py", TALKER.format(stateless=False, count='"x" * 5000'))
    desk.config("talker.py", "builtin:hoyle", workers=1, games=2)
    desk.run()
    told = desk.arena("replay", "results/cup", desk.games()[0]["id"], "--log", "talker").stdout
    assert "[Earlier output is cut.]" in told and " chose " not in told
