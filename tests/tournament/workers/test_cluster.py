import json

from tests.helpers import BOLD, PLAIN, wait_for
from tests.players.submissions.handing_in import notebook
from tests.wheels import local_index


def test_a_cluster_that_loses_a_worker_gives_the_same_export(desk, cluster):
    address, worker = cluster
    desk.write("made/source.txt", PLAIN)
    desk.write("made/bot.yaml", "build: cp source.txt made.py\ncommand: python3 made.py")
    desk.write("broken.py", "import nothing")
    slow, fragile = desk.misbehaving("slow", seconds=0.002), desk.misbehaving("raise", every=300)
    desk.config("builtin:hoyle", "made", "broken.py", slow, fragile, games=40)
    doomed, _ = worker("first"), worker("second")
    local = desk.run("--out", "local")

    wait_for(lambda: all(list(desk.path.glob(f"{name}/*/*")) for name in ("first", "second")))
    running = desk.start("run", "cup.yaml", "--cluster", address, "--format", "json")
    wait_for(
        lambda: all(
            list(desk.path.glob(f"{name}/*/*/arena-bots/built-*")) for name in ("first", "second")
        )
    )
    doomed.kill()
    out, err = running.communicate(timeout=200)

    assert running.returncode == 0, err
    assert desk.export() == desk.export("local")
    assert json.loads(out)["left_out"] == local["left_out"] != []
    assert "a worker was lost" in (desk.path / "results/cup/arena.log").read_text()
    assert "ValueError: planted" in (desk.path / "results/cup/logs/raise.log").read_text()
    assert not list(desk.path.glob("results/cup/bots/built-*"))
    wait_for(lambda: not any("DESK" in p.info["environ"] for p in desk.processes()), seconds=20)


def test_every_worker_plays_the_bot_that_one_has_trained(desk, cluster):
    address, worker = cluster
    training = "import os\nopen('weights', 'wb').write(os.urandom(8))\nprint('TRAINED')"
    desk.write("a.ipynb", notebook(training, BOLD))
    bots = [{"name": f"a{n}", "path": "a.ipynb", "options": {"n": n}} for n in range(3)]
    desk.config(*bots, games=200)
    worker("first"), worker("second")
    wait_for(lambda: all(list(desk.path.glob(f"{name}/*/*")) for name in ("first", "second")))
    desk.run("--strict", "--cluster", address)
    files = list(desk.path.glob("**/trained-*/weights"))
    assert len(files) == 3 and len({file.read_bytes() for file in files}) == 1
    assert sum(desk.log(bot["name"]).count("TRAINED") for bot in bots) == 1


def test_a_worker_with_another_version_is_refused_by_name(desk, cluster):
    address, worker = cluster
    worker(
        "dusty", "--preload", str(desk.write("old.py", "import arena\narena.__version__ = '0.1'"))
    )
    desk.config("builtin:hoyle", "builtin:random")
    refusal = desk.arena("run", "cup.yaml", "--cluster", address, status=1).stderr
    assert "Worker dusty" in refusal and "version of the arena is 0.1" in refusal


def test_a_worker_with_another_python_is_refused_by_name(desk, cluster):
    address, worker = cluster
    other = desk.write("other.py", "import sysconfig\nsysconfig._PY_VERSION_SHORT = '3.99'")
    worker("odd", "--preload", str(other))
    desk.config("builtin:hoyle", "builtin:random")
    refusal = desk.arena("run", "cup.yaml", "--cluster", address, status=1).stderr
    assert "Worker odd" in refusal and "its Python is 3.99" in refusal


def test_a_worker_installs_the_versions_that_the_arena_chose(desk, cluster):
    address, worker = cluster
    add = local_index(desk)
    add("deck", "1.0")
    desk.write("mine/requirements.txt", "deck")
    desk.write("mine/bot.py", "import deck\nassert deck.VERSION == '1.0'\n" + PLAIN)
    desk.config("builtin:hoyle", "mine", games=2)
    desk.run("--strict")
    add("deck", "2.0")
    worker("far")
    desk.config("builtin:hoyle", "mine", games=4)
    assert desk.run("--strict", "--cluster", address)["games"] == 4
    assert list(desk.path.glob("far/*/*/arena-bots/installed-*/deck.py"))


def test_a_worker_without_a_sandbox_gets_no_strangers_bot(desk, cluster):
    address, worker = cluster
    desk.write("class/ada.py", BOLD)
    desk.env["PATH"] = str(desk.path)
    worker("bare")
    desk.config("builtin:hoyle", "class/*")
    refusal = desk.arena("run", "cup.yaml", "--cluster", address, status=1).stderr
    assert "Worker bare" in refusal and "the sandbox is required" in refusal
