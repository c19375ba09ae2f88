"""A fault names its true cause."""

import pytest

from tests.helpers import BOLD, PLAIN, need, need_sandbox, slow_cases

REPLY = 'json.dumps({"id": message["id"], "action": message["legal"][0]})'
SLOW = (
    "    def play(self, view):\n        print(view.legal[0])\n        __import__('time').sleep(60)"
)


def causes(desk, *bots, **settings):
    """For each bot, why it was left out or lost its first game."""
    desk.config(
        "builtin:hoyle", "builtin:greedy", *bots, challengers=["hoyle"], games=2, **settings
    )
    found = {out["bot"]: out["reason"] for out in desk.run()["left_out"]}
    for game in desk.games():
        if forfeit := game["forfeit"]:
            found.setdefault(game["bots"][forfeit["seat"]], forfeit["detail"])
    return found


def expect(found, expected):
    assert found.keys() == expected.keys()
    assert {bot: found[bot] for bot, words in expected.items() if words not in found[bot]} == {}


@pytest.mark.parametrize("sandbox", ["required", *slow_cases("off")])
def test_how_it_ended(desk, sandbox):
    if sandbox == "required":
        need_sandbox()
    cases = {
        "segfault": (
            "import os\n" + PLAIN.replace(REPLY, "os.kill(os.getpid(), 11)"),
            "by SIGSEGV",
        ),
        "quits": (PLAIN.replace(REPLY, "sys.exit(3)"), "it ended with exit status 3"),
        "empty": ("", "bot.py is empty"),
        "silent": ("x = 1", "it ended with exit status 0 before it answered the greeting"),
        "hungry": ("bytearray(1 << 31)", "limits.memory is 1,024 MB"),
        "needy": ("import absent", "a package must be named in requirements.txt"),
        "capital": ("import Helper", "its file is called helper.py"),
        "dotted": ("open('.venv/model')", ".venv/model was left out of the copy"),
        "linked": ("open('model')", "model lies behind a link"),
        "terms": (BOLD.replace("(Bot)", f"({'+'.join(['Bot'] * 400)})"), "line 3: TypeError"),
    }
    for name, (source, _) in cases.items():
        desk.write(f"{name}/bot.py", source)
    (desk.path / "linked/model").symlink_to(desk.write("dotted/.venv/model", "").with_name("no"))
    desk.write("capital/helper.py", "")
    desk.write("absent/bot.yaml", "command: no-such-runtime bot.x")
    expected = {name: words for name, (_, words) in cases.items()} | {
        "absent": "no-such-runtime is not among its files, and is not installed",
    }
    wordy = {"name": "wordy", "path": "quits", "env": {"WORDS": "x" * 140_000}}
    found = causes(desk, *expected, wordy, sandbox=sandbox)
    expect(found, expected | {"wordy": "its command or env is too long to start"})
    assert not any("must be a folder" in words for words in found.values())


@pytest.mark.slow
def test_a_reply_that_came_but_was_malformed(desk):
    cases = {
        "pretty": (REPLY[:-1] + ", indent=2)", "over several lines"),
        "unended": (REPLY + ', end=""', "with no newline after it"),
        "repr": (REPLY.removeprefix("json.dumps"), "which is not valid JSON"),
        "stderr": (REPLY + ", file=sys.stderr", "to standard error"),
        "bare": ('message["legal"][0]', "but a reply is one line of JSON"),
    }
    for name, (reply, _) in cases.items():
        desk.write(f"{name}.py", PLAIN.replace(REPLY, reply))
    desk.write("slow.py", BOLD + SLOW)
    expected = {name: words for name, (_, words) in cases.items()} | {"slow": "did not answer"}
    expect(causes(desk, *(f"{name}.py" for name in expected), limits={"move": 0.5}), expected)


def test_run_and_check_both_tell_a_slow_bot_where_to_load(desk):
    desk.write("slow.py", BOLD + SLOW)
    desk.config("builtin:hoyle", "slow.py", games=2, limits={"move": 0.3})
    for told in desk.arena("run", "cup.yaml"), desk.arena("check", "slow.py", status=1):
        assert "in __init__" in told.stdout and "flush" not in told.stdout


def test_what_the_sandbox_hides(desk):
    need_sandbox()
    desk.write("far/bot.py", f"open('{desk.write('model', '')}')")
    desk.write("near/bot.py", "open('/usr/lib/no-such-model')")
    found = causes(desk, "far", "near", sandbox="required")
    assert "the sandbox hides" in found["far"] and "sandbox" not in found["near"]


@pytest.mark.slow
def test_the_memory_limit_in_other_languages(desk):
    need("c++")
    need("node")
    desk.write("cpp/b.cpp", "#include <vector>\nint main() { std::vector<char> all(2ul << 30); }")
    desk.write("cpp/bot.yaml", "build: c++ -o bot b.cpp\ncommand: ./bot")
    desk.write("node.js", "const all = []; for (;;) all.push(new Array(1e5).fill(0.5));")
    found = causes(desk, "cpp", "node.js", limits={"memory": "300MB", "startup": 60})
    expect(found, dict.fromkeys(["cpp", "node"], "limits.memory is 300 MB"))


def test_go_names_the_memory_limit_before_a_long_list_of_goroutines(desk):
    desk.write(
        "go.py",
        """\
        import os
        for words in "fatal error: ", "out of memory\\n", *["runtime.goexit({})\\n"] * 2000:
            os.write(2, words.encode())
        os._exit(2)
        """,
    )
    expect(causes(desk, "go.py"), {"go": "fatal error: out of memory (it reached the memory limit"})


def test_a_build_that_needs_the_network(desk):
    need("cargo")
    package = '[package]\nname = "bot"\nversion = "0.1.0"\n[dependencies]\nno-such-crate = "1"'
    desk.write("crate/Cargo.toml", package)
    desk.write("crate/src/main.rs", "fn main() {}")
    desk.write("loud/bot.yaml", "command: x\nbuild: printf '[\\033[1;31mERROR\\033[m] no'; false")
    expect(causes(desk, "crate", "loud"), {"crate": "`cargo vendor`", "loud": "[ERROR] no"})


def test_a_build_may_not_fill_the_disk(desk):
    desk.write("big/bot.yaml", "build: truncate -s 3G sparse; sleep 60\ncommand: x")
    desk.write("deep/bot.yaml", f"build: mkdir -p {'a/' * 1100}\ncommand: x")
    expect(causes(desk, "big", "deep"), {"big": "wrote more than 2 GB", "deep": "100 deep"})
    assert not [path for path in desk.path.glob("results/cup/bots/built-*") if path.is_dir()]
