"""A bot finds the files that came with it, or it does not play."""

import pytest

from tests.helpers import BOLD, PLAIN, by_name
from tests.players.submissions.handing_in import notebook, taken, zipped

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def reads(path, bot=BOLD):
    return f"assert open({path!r}).read() == 'e4'\n{bot}"


def tries(path, bot=BOLD):
    return f"try:\n    open({path!r}).read()\nexcept OSError:\n    pass\n{bot}"


UNPACKS = "import zipfile\nzipfile.ZipFile('d.zip').extractall()\n"
PLAY = {
    "dotdot": {"src/bot.py": reads("../data/t.json"), "data/t.json": "e4"},
    "notebook": {"n/a.ipynb": notebook(reads("../data/t.json")), "data/t.json": "e4"},
    "logs": {"src/bot.py": reads("t.json"), "src/t.json": "e4", "logs/train.log": ""},
    "root": {"src/bot.py": reads("src/t.json"), "src/t.json": "e4"},
    "helper": {
        "src/bot.py": "import kit, shared\n" + BOLD,
        "src/kit.py": reads("data/t.json", ""),
        "shared.py": "",
        "data/t.json": "e4",
    },
    "manifest": {"a/bot.yaml": "command: x.py", "a/x.py": reads("../t", PLAIN), "t": "e4"},
    "zips": {"code.zip": zipped({"c/bot.py": reads("model.zip")}), "model.zip": "e4"},
    "picture": {"code.zip": zipped({"bot.py": reads("t.png")}), "t.png": "e4"},
    "second try": {"bot.py": tries("t.json", reads("data/t.json")), "data/t.json": "e4"},
    "unpacks": {
        "bot.py": tries("t.json", UNPACKS + reads("t.json")),
        "d.zip": zipped({"t.json": "e4"}),
    },
    "no cache": {"bot.py": tries("t.pkl", tries(".cache/t.json", PLAIN)), "t.json": ""},
    "makes cache": {"bot.py": tries("t.json", "open('t.json', 'w')\n" + BOLD), "old/t.json": ""},
    "unused pointer": {"bot.py": BOLD, "t.json": POINTER},
}
ASKS = "import os\nos.path.exists('/content/drive/t.json')\n" + BOLD
IN_A_MOVE = BOLD + (
    "\nclass Late(Bold):\n    def play(self, view):\n"
    + "".join(f"        {line}\n" for line in tries("T.json", "").splitlines())
    + "        return super().play(view)\n"
)
FAIL = {
    "caught": ({"bot.py": tries("t.json"), "data/t.json": ""}, 'no "t.json". Open "data/t.json"'),
    "uncaught": ({"bot.py": reads("t.json"), "data/t.json": ""}, 'open "data/t.json"'),
    "program": ({"bot.py": tries("t.json", PLAIN), "t (1).json": ""}, "line 2: FileNotFoundError"),
    "cell": ({"a.ipynb": notebook(tries("t.json")), "d/t.json": ""}, 'Open "d/t.json"'),
    "asks": ({"bot.py": ASKS, "t.json": ""}, 'Open "t.json"'),
    "in a move": ({"bot.py": IN_A_MOVE, "t.json": ""}, 'no "T.json". Open "t.json"'),
    "packed": (
        {"code.zip": zipped({"bot.py": tries("d/t.json")}), "d.zip": zipped({"d/t.json": ""})},
        'It is inside "d.zip", which stays packed',
    ),
    "pointer": ({"bot.py": tries("t.json"), "t.json": POINTER}, "only a Git LFS pointer"),
}


@pytest.mark.slow
def test_a_bot_finds_its_files_or_has_a_fault_that_says_where_they_are(desk):
    uploads = PLAY | {name: files for name, (files, _) in FAIL.items()}
    members = {
        f"{name}/{path}": text for name, files in uploads.items() for path, text in files.items()
    }
    desk.write("in.zip", zipped(members))
    desk.config("in.zip/*", "builtin:random", challengers=["random"], games=2)
    standings = desk.run()
    rows = by_name(standings)
    assert {name for name, row in rows.items() if not row["faults"]} == {"random", *PLAY}
    errors = {row["bot"]: row["reason"] for row in standings["left_out"]}
    errors["in a move"] = desk.export().replace('\\"', '"')
    for name, (_, words) in FAIL.items():
        assert words in errors[name]


@pytest.mark.parametrize("path", ["data", "data/t.json"])
def test_a_link_that_leads_out_of_the_bot_is_named(desk, path):
    desk.write(f"elsewhere/{path}", "e4")
    desk.write("mine/bot.py", tries(path))
    (desk.path / "mine/data").symlink_to("../elsewhere/data")
    assert '"data" is a link that leads out' in desk.arena("check", "mine", status=1).stdout


@pytest.mark.parametrize("unrelated", ["logs/train.log", "notes.txt", "tests/t.json", "old.zip"])
def test_an_unrelated_file_does_not_move_the_start(desk, unrelated):
    files = {"src/bot.py": reads("t.json"), "src/t.json": "e4", unrelated: ""}
    submission = taken(desk, files)
    assert submission.entry.command == ("bot.py",)
    assert f"{submission.entry.workdir}/t.json".lstrip("/") in submission.files


def test_a_large_file_above_the_bot_is_stored_once(desk):
    files = taken(desk, {"src/bot.py": reads("w.npy"), "w.npy": bytes(5 << 20)}).files
    assert (files["w.npy"].size, files["src/w.npy"].link) == (5 << 20, "../w.npy")
