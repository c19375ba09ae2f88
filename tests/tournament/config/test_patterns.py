"""What a glob meets: a class's export, links, and entries that a system call would refuse."""

import os
import subprocess

import pytest

from arena import ConfigError
from arena.tournament.loading import load_config
from tests.helpers import BOLD, PLAIN, by_name
from tests.players.submissions.handing_in import Link, tarred, zipped

ADA = "Ada Lovelace_123456_assignsubmission_file"


def load(desk, *bots, stored=None, **settings):
    config = load_config(desk.config(*bots, "builtin:hoyle", **settings), lambda name: stored or {})
    return config, {s.entry.name: sorted(s.files) for s in config.submissions[:-1]}


@pytest.fixture(params=["zip", "tar", "wrapped", "unpacked"])
def export(request, desk):
    def write(members):
        if request.param == "unpacked":
            for name, content in members.items():
                desk.write(f"export/{name}", content)
            return "export/*"
        if request.param == "tar":
            return desk.write("export.tar.gz", tarred(members)).name + "/*"
        wrapper = "CS 101/" * (request.param == "wrapped")
        desk.write("export.zip", zipped({wrapper + name: text for name, text in members.items()}))
        return "export.zip/*"

    return write


def test_the_platforms_names(desk, export):
    pattern = export(
        {
            f"{ADA}/bot.py": BOLD,
            "Ada Lovelace_123456_assignsubmission_onlinetext/onlinetext.html": "",
            "Bo O'Neil_7_assignsubmission_file_/x/ai.py": BOLD,
            "Cy_8_assignsubmission_file_bot.py": BOLD,
            "Cy_8_assignsubmission_file_requirements.txt": "",
            "Default group_assignsubmission_file/bot.py": BOLD,
            "Participant_87681_assignsubmission_file/bot.py": BOLD,
            "doejo_LATE_3409_20849028_bot-2.py": BOLD,
            "doejo_LATE_3409_20849029_weights-1.npy": "",
            "mu\u0308llerjo_LATE_3411_20849031_bot-1-2.py": BOLD,
            "शर्मा_3412_20849032_bot.py": BOLD,
            "anon_aB3x9_20849030_my_bot.py": BOLD,
            "roemo_3410_text.html": "",
            "plain/bot.py": BOLD,
            "README.md": "",
        }
    )
    config, files = load(desk, pattern)
    assert files == {
        "Ada Lovelace": ["bot.py"],
        "Bo O'Neil": ["ai.py"],
        "Cy": ["bot.py", "requirements.txt"],
        "Default group": ["bot.py"],
        "Participant 87681": ["bot.py"],
        "doejo": ["bot.py", "weights-1.npy", "weights.npy"],
        "müllerjo": ["bot.py"],
        "शर्मा": ["bot.py"],
        "anon_aB3x9": ["my_bot.py"],
        "plain": ["bot.py"],
    }
    assert list(config.unfit) == ["roemo"] and "only text.html" in config.unfit["roemo"]
    assert not config.notes


@pytest.mark.parametrize(
    "names",
    [
        ["search_100_200_a", "search_200_400_a"],
        ["bot_20241225_120000_final", "net_20241226_093000_best"],
        ["mcts_1_2_x", "other"],
    ],
)
def test_numbers_in_a_researchers_names_are_not_ids(desk, names):
    for name in names:
        desk.write(f"runs/{name}.py", BOLD)
    assert list(load(desk, "runs/*")[1]) == names


def test_a_flaw_in_the_export_counts_against_its_owner_alone(desk):
    members = {"a/bot.py": BOLD, "b/bot.py": Link("../a/bot.py"), "c/../../x": "", "../y.py": ""}
    members |= {"d_3409_20849028_bot.py": Link("a/bot.py"), "e" * 300 + "/bot.py": BOLD}
    desk.write("export.zip", zipped(members))
    config, files = load(desk, "export.zip/*")
    assert list(files) == ["a"] and len(config.unfit) == 5
    assert config.unfit["d"].startswith('in d, "bot.py" is a link')


def test_an_export_named_as_one_bot_says_how_to_enter_it(desk):
    desk.write("export.zip", zipped({f"{ADA}/bot.py": BOLD, "doejo_34_208490_a.zip": ""}))
    with pytest.raises(
        ConfigError, match=r'2 entrants. To enter each as a bot, write "export.zip/\*'
    ):
        load(desk, "export.zip")


def test_an_entrant_may_have_a_line_of_their_own(desk, export):
    pattern = export(
        {"Cy_8_assignsubmission_file_a.py": BOLD, "Cy_8_assignsubmission_file_b.py": BOLD}
    )
    own = {"name": "Cyrus", "path": pattern.replace("*", "Cy_*"), "command": "b.py"}
    config, files = load(desk, pattern, own)
    assert (files, config.unfit) == ({"Cyrus": ["a.py", "b.py"]}, {})


def test_challengers_are_names_globs_or_folders(desk, export):
    pattern = export({f"{name}/bot.py": BOLD for name in (ADA, "team-1", "team-2", "x[1]", "x1")})
    config, _ = load(desk, pattern, challengers=["team-*", "x[1]", ADA])
    assert config.challengers == ("Ada Lovelace", "team-1", "team-2", "x[1]")
    with pytest.raises(ConfigError, match=r'no bot is called "z\*"'):
        load(desk, pattern, challengers=["z*"])


def test_a_stored_name_is_kept_with_its_files(desk):
    flat = "doejo_3409_20849028_bot"
    for name in f"{ADA}/bot.py", f"{flat}.py", "ann.py":
        desk.write(f"in/{name}", BOLD)
    desk.write("in/ann.jar", "")
    sources = {ADA: ADA, flat: f"{flat}.py", "ann": "ann.py"}
    stored = {name: str(desk.path / "in" / source) for name, source in sources.items()}
    _, files = load(desk, "in/*", stored=stored)
    assert files == {ADA: ["bot.py"], flat: [f"{flat}.py"], "ann": ["ann.py"]}


def test_a_late_namesake_takes_nobodys_name(desk):
    members = {f"{ADA}/bot.py": BOLD}
    desk.write("export.zip", zipped(members))
    desk.config("export.zip/*", "builtin:hoyle")
    desk.run()
    before = desk.export()
    late = ADA.replace("123456", "100000")
    desk.write("export (1).zip", zipped(members | {f"{late}/bot.py": PLAIN}))
    desk.config("export (1).zip/*", "builtin:hoyle")
    assert f"Ada Lovelace-2 is the name of {late}." in desk.arena("run", "cup.yaml").stderr
    assert set(before.splitlines()) < set(desk.export().splitlines())


@pytest.fixture
def linked(desk):
    desk.write("in/honest/bot.py", BOLD)
    desk.write("in/tidy/v2.py", BOLD)
    desk.write("private.yaml", "the secret word: x")
    links = {
        "in/folder": "honest",
        "in/file.py": "honest/bot.py",
        "in/manifest/bot.yaml": "../../private.yaml",
        "in/wrapped/w/bot.yaml": "../../../private.yaml",
        "in/main/bot.py": desk.path / "in/honest/bot.py",
        "in/tidy/bot.py": "v2.py",
        "named": "in",
    }
    for name, target in links.items():
        (desk.path / name).parent.mkdir(parents=True, exist_ok=True)
        (desk.path / name).symlink_to(target)
    return {"folder", "file", "manifest", "wrapped", "main"}


def test_strangers_links_are_left_out_unread(desk, linked):
    config, files = load(desk, "named/*")
    assert (set(files), set(config.unfit)) == ({"honest", "tidy"}, linked)
    assert all("is a link" in reason for reason in config.unfit.values())
    config, files = load(desk, "in/*/bot.py")
    assert (set(files), set(config.unfit)) == ({"honest"}, {"folder", "main", "tidy"})


def test_an_organisers_links_work(desk, linked):
    config, files = load(desk, "in/folder", "in/file.py", sandbox="required")
    assert (set(files), config.notes) == ({"folder", "file"}, ())


@pytest.fixture
def deep(desk):
    folder = desk.write("in/deep/bot.py", BOLD).parent
    subprocess.run(["mkdir", "-p", "a/" * 1100], cwd=folder, check=True)
    yield
    subprocess.run(["rm", "-r", folder], check=True)  # too deep for pytest's own tidying


def test_no_entry_stops_the_run(desk, deep):
    manifests = {
        "long-command": "command: " + "x" * 300,
        "long-script": f"command: python3 {'x' * 300}.py",
        "long-argument": "command: bot.py " + "x" * 140_000,
        "long-build": "build: echo " + "x" * 140_000,
        "no-word": 'command: [""]',
        "long-yaml": "#" * (2 << 20),
    }
    for name, manifest in manifests.items():
        desk.write(f"in/{name}/bot.yaml", manifest)
        desk.write(f"in/{name}/bot.py", BOLD)
    os.truncate(desk.write("in/huge.py", ""), (1 << 30) + 1)
    desk.write("in/long-link/notes.txt", "").with_name("bot.py").symlink_to("x" * 300)
    desk.write(os.fsdecode(b"in/caf\xe9/caf\xe9.py"), BOLD)
    os.mkfifo(desk.path / "in/pipe.py")
    (desk.path / "in/loop").symlink_to("loop")
    desk.config("in/*", "builtin:random")
    standings = desk.run()
    assert len(by_name(standings)) == 2
    reasons = {row["bot"]: row["reason"] for row in standings["left_out"]}
    assert set(reasons) == {*manifests, "deep", "huge", "long-link"}
    assert "is a link" in reasons.pop("long-link")
    assert all("limit" in reason for name, reason in reasons.items() if name != "no-word")


def test_only_a_lone_file_is_told_to_be_a_folder(desk):
    lacking = "import helper\n" + BOLD
    in_venv = zipped({"w/bot.py": "open('.venv/w')\n" + BOLD, "w/.venv/w": ""})
    for name in "lone.py", "folder.py/bot.py", "doejo_3409_20849028_bot.py":
        desk.write(f"in/{name}", lacking)
    desk.write("in/packed.zip", in_venv)
    desk.config("in/*", "builtin:random", "builtin:greedy", games=2)
    reasons = {row["bot"]: row["reason"] for row in desk.run()["left_out"]}
    assert len(reasons) == 4
    assert [name for name, reason in reasons.items() if "must be a folder" in reason] == ["lone"]
    assert ".venv is left out of the copy" in reasons["packed"]


def test_two_stars_survive_depth_and_loops(desk, deep):
    for name in "one", "two":
        (desk.path / "in" / name).symlink_to(".")
    assert list(load(desk, "in/**/bot.py")[1]) == ["bot"]
