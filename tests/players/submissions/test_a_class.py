"""A teacher's whole export, from the zip to the marks."""

import csv
import io
import subprocess
import tarfile

import pytest

from tests.helpers import BOLD, PLAIN, by_name, need
from tests.players.submissions.handing_in import (
    CARGO,
    CPP,
    JAVA,
    JAVASCRIPT,
    RUST,
    TEST,
    Link,
    claiming_size,
    notebook,
    tarred,
    zipped,
)
from tests.wheels import local_index

READS_DATA = "assert open('données.txt').read() == 'e4'\n" + BOLD
NOTEBOOK = notebook(
    "%matplotlib inline\nimport matplotlib.pyplot as plt\n!ls",
    BOLD,
    ("import time\nfor episode in range(600):\n    time.sleep(1)", "skip"),
    "plt.plot([1, 2])",
)


def a_jar(desk):
    desk.write("jar/Player.java", JAVA)
    folder = desk.path / "jar"
    subprocess.run(["javac", "Player.java"], cwd=folder, check=True)
    classes = {path.name: path.read_bytes() for path in folder.glob("*.class")}
    return zipped({"META-INF/MANIFEST.MF": "Main-Class: Player\r\n", **classes})


def compiled(desk):
    """What each entrant uploaded, here and below."""
    return [
        {"player.jar": a_jar(desk)},
        {"Player (1).java": JAVA},
        {"my bot.cpp": CPP},
        {"bot (1).rs": RUST},
        {"project.zip": zipped({"p/Cargo.toml": CARGO, "p/src/main.rs": RUST})},
        {"bot.js": JAVASCRIPT},
    ]


IN_PYTHON = [
    {"bot.py": BOLD},
    {"my_bot.py": PLAIN, "report.pdf": "%PDF"},
    {"Bot.py": "import deck\n" + BOLD, "requirements.txt": "deck>=1\r\n"},
    {"bot (1).py": BOLD},
    {"main.py": TEST, "my_bot.py": BOLD},
    {"agent.py": "import helper\n" + BOLD, "helper.py": "DEPTH = 2"},
    {"work.zip": zipped({"work/bot.py": BOLD, "__MACOSX/work/._bot.py": "\0\5"})},
    {"work.tar.gz": tarred({"./a/b/bot.py": PLAIN})},
    {"outer.zip": zipped({"final/inner.zip": zipped({"bot.py": BOLD})})},
    {"windows.zip": zipped({"é\\bot.py": READS_DATA, "é\\données.txt": "e4"}, "cp850")},
    {"code.zip": zipped({"bot.py": READS_DATA}), "données.txt": "e4"},
    {"Untitled3.ipynb": NOTEBOOK},
    {"bot.yaml": "command: ./run.sh", "run.sh": "python3 play.py\r\n", "play.py": PLAIN},
    {"repo-main.zip": zipped({"r/README.md": "", "r/src/ai.py": BOLD, "r/tests/test_ai.py": TEST})},
]

BROKEN = {
    "holds only essay.pdf": {"essay.pdf": "%PDF"},
    "SyntaxError": {"bot.py": BOLD + "def ("},
    "several bots: first.py, second.py": {"first.py": BOLD, "second.py": PLAIN},
    "cut.zip is damaged": {"cut.zip": zipped({"bot.py": BOLD})[:-30]},
    '"../bot.py" leads out of the archive': {"bot.zip": zipped({"../bot.py": BOLD})},
    '"bot.py" is a link': {"bot.zip": zipped({"bot.py": Link("../other/bot.py")})},
    '"null" is a device': {"bot.tgz": tarred({"bot.py": BOLD, "null": (tarfile.CHRTYPE,)})},
    "limit of 1 GB": {"big.zip": claiming_size(zipped({"bot.py": BOLD, "w": ""}), 2 << 30)},
    "is a RAR archive": {"bot.rar": b"Rar!\x1a\x07\x00"},
    "no cell that defines a subclass": {"notes.ipynb": notebook("x = 1")},
    "its build failed": {"bot.cpp": "int main() { return nothing; }"},
    "names no Main-Class": {"library.jar": zipped({"A.class": ""})},
}

FORMS = [
    "Zoë {name}_{user}_assignsubmission_file/{upload}",
    "Zoë {name}_{user}_assignsubmission_file_/{upload}",
    "Zoë {name}_{user}_assignsubmission_file_{upload}",
    "zoë{name}_{user}_{file}_{upload}",
    "zoë{name}_LATE_{user}_{file}_{upload}",
]


@pytest.mark.slow
def test_an_export_of_sixty(desk):
    for program in "javac", "c++", "rustc", "cargo", "node":
        need(program)
    local_index(desk)("deck", "1.0")
    uploads = [*BROKEN.values(), *compiled(desk), *IN_PYTHON * 3]
    members, names = {}, []
    for number, files in enumerate(uploads):
        form = FORMS[number % len(FORMS)]
        name = chr(97 + number // 26) + chr(97 + number % 26)
        names.append(form.partition("_")[0].format(name=name))
        for upload, content in files.items():
            ids = {"user": 771100 + number, "file": 88220000 + len(members)}
            members[form.format(name=name, upload=upload, **ids)] = content
    assert len(names) == 60
    desk.write("export.zip", zipped(members))
    limits = {"move": 10, "startup": 60, "build": 240}
    desk.config("export.zip/*", "builtin:random", challengers=["rand*"], games=2, limits=limits)

    standings = desk.run()

    reasons = {row["bot"]: row["reason"] for row in standings["left_out"]}
    assert set(reasons) == set(names[: len(BROKEN)]), reasons
    for name, words in zip(names, BROKEN, strict=False):
        assert words in reasons[name]
    ranked = by_name(standings)
    assert set(ranked) == {"random", *names[len(BROKEN) :]}
    assert not any(row["faults"] for row in ranked.values())
    page = (desk.path / "results/cup/report.html").read_text()
    assert not any(f"{771100 + number}_" in page for number in range(60))
    assert "assignsubmission" not in page and "_8822" not in page

    short = desk.arena("rank", "results/cup", "--format", "csv")
    assert "12 bots" in short.stderr and "--with-left-out" in short.stderr
    whole = desk.arena("rank", "results/cup", "--format", "csv", "--with-left-out")
    rows = {row["bot"]: row for row in csv.DictReader(io.StringIO(whole.stdout))}
    assert set(rows) == {"random", *names} and not whole.stderr
    assert {name: row["reason"] for name, row in rows.items() if not row["rank"]} == reasons
