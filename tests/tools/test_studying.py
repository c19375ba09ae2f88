import json
import re
from contextlib import closing

import pexpect
import pytest

from arena import make_view
from arena.tools.debug import find_decision
from arena.tools.play import understand
from arena.tournament.results.lookup import find_games
from arena.tournament.results.store import Store
from tests.helpers import ARENA


def terminal(desk, *arguments, **env):
    env = desk.env | {"TERM": "xterm", "NO_COLOR": ""} | env
    return pexpect.spawn(
        *ARENA, list(arguments), cwd=desk.path, env=env, encoding="utf-8", timeout=60
    )


def listed(cup, *flags):
    return [
        g["id"]
        for g in json.loads(cup.arena("games", "results/cup", "--format", "json", *flags).stdout)
    ]


def test_games_are_filtered(cup):
    games = cup.games()
    lost = [
        g["id"] for g in games if g["bots"][1 - g["winner"]] == "greedy" and "hoyle" in g["bots"]
    ]
    flags = "--bot", "greedy", "--opponent", "hoyle"
    assert listed(cup, *flags, "--result", "lost") == lost
    assert (
        listed(cup, *flags, "--lost-both")
        == [i for i in lost if {i[:-1] + "a", i[:-1] + "b"} <= {*lost}]
        != []
    )
    assert listed(cup, "--fault", "crash") == [game["id"] for game in games if game["forfeit"]]
    assert listed(cup, "--bot", "hoyle", "--fault", "any") == []


def test_a_replay_explains_every_point_and_has_colour_only_in_a_terminal(cup):
    game = next(game for game in cup.games() if not game["forfeit"])
    plain = cup.arena("replay", "results/cup", game["id"][:4] + game["id"][12:]).stdout
    for bot, score in zip(game["bots"], game["score"], strict=True):
        assert sum(map(int, re.findall(rf"=> {bot} scored (\d) for ", plain))) == score
    assert not re.search("[\x1b♠]", plain)
    assert re.search("\x1b\\[31m\\w+♥", terminal(cup, "replay", "results/cup", game["id"]).read())
    assert (
        terminal(cup, "replay", "results/cup", game["id"], NO_COLOR="1").read().replace("\r", "")
        == plain
    )
    assert "several games fit" in cup.arena("replay", "results/cup", "0a", status=2).stderr


def test_debug_rebuilds_exactly_the_request_that_faulted(cup):
    with closing(Store(cup.path / "results/cup")) as store:
        records = list(find_games(store, fault="any"))
    assert records
    for record in records:
        rebuilt = json.loads(json.dumps(find_decision(record, None).request))
        assert rebuilt | {"id": 0} == json.loads(record.played.forfeit.request) | {"id": 0}


def test_debug_asks_the_stored_bot_or_a_newer_one_that_may_stop_at_a_breakpoint(cup):
    game = listed(cup, "--fault", "crash")[0]
    told = cup.spawn("debug", "results/cup", game, status=1)
    assert "In the game: crash: fragile.py, line 7" in told.stdout
    assert "Now:         crash" in told.stdout and "ValueError: no luck" in told.stderr
    hello, act = map(
        json.loads, cup.arena("debug", "results/cup", game, "--request").stdout.splitlines()
    )
    assert (hello["type"], act["seed"] % 40) == ("hello", 0)

    source = (cup.path / "fragile.py").read_text()
    cup.write("newer.py", source.replace('raise ValueError("no luck")', "breakpoint()"))
    session = terminal(cup, "debug", "results/cup", game, "--bot", "newer.py")
    for typed, shown in [
        ("p view.seed + 1", str(act["seed"] + 1)),
        ("c", r"Now: +[7-9TAJQK][CDHS]"),
    ]:
        session.expect_exact("(Pdb)")
        session.sendline(typed)
        session.expect(shown)
    assert session.wait() == 0


def test_a_person_plays_a_whole_game(desk):
    session, refusals = terminal(desk, "play", "builtin:hoyle", "--seed", "1", NO_COLOR="1"), 0
    prompts = [r"(?:Lead|with) (\w\w)[^\n]*> ", r"Discard[^\n]*> ", r"\? > ", r"won the game \d–\d"]
    while (found := session.expect(prompts)) < 3:
        answer = session.match[1].lower() if found == 0 else ["", "1 2", "y"][found]
        if not refusals:
            session.sendline("zz")
            refusals += 1 + session.expect('Not allowed: you said "zz", but must')
            session.expect("> ")
        session.sendline(answer)
    assert (session.wait(), refusals) == (0, 1)


@pytest.mark.parametrize(
    ("phase", "typed", "meant"),
    [
        *[("play", typed, "TS") for typed in ("10s", "t♠", "s10", "10 s", "5", "10")],
        ("discard", "7c,8h", "7C 8H"),
        ("discard", "12", "7C 8H"),
        ("discard", "0", "none"),
        ("propose", "p", "propose"),
        ("respond", "no", "refuse"),
    ],
)
def test_the_prompt_is_forgiving(phase, typed, meant):
    view = make_view("7C 8H QH KH TS", "8S", phase=phase)
    assert understand(typed, view) == meant


def test_help_groups_the_commands_and_the_shell_completes_them(desk):
    assert re.search(r"For organisers:\n  init .*\n +\$ arena init", desk.arena("--help").stdout)
    assert re.fullmatch(r"arena \d+\.\d+\.\d+\n", desk.arena("--version").stdout)
    desk.env |= {"_ARENA_COMPLETE": "complete_bash", "COMP_WORDS": "arena re", "COMP_CWORD": "1"}
    assert desk.arena().stdout.split() == ["replay", "review", "report"]
