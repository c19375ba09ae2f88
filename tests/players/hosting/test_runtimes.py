"""Runtimes and toolchains work inside the sandbox, however they were installed."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from arena.players.hosting import runtimes, sandbox
from tests.helpers import PLAIN, ROOT, need, need_sandbox

MAIN = "from arena.cli import main; main()"
READY = '{\\"type\\":\\"ready\\"}'


def starts(desk, *bots, memory="1GB"):
    """Why each bot did not. They need only answer the greeting."""
    need_sandbox()
    limits = {"memory": memory, "startup": 100, "build": 250}
    settings = {"limits": limits, "sandbox": "required", "games": 2, "challengers": ["hoyle"]}
    desk.config("builtin:hoyle", "builtin:greedy", *bots, **settings)
    return {out["bot"]: out["reason"] for out in desk.run()["left_out"]}


def test_a_python_that_is_reached_through_links_and_dots(desk):
    need_sandbox()
    real = Path(sys.executable).resolve()
    (desk.path / "python-3").symlink_to(real.parents[1])  # as uv names a minor version
    (desk.path / "python").symlink_to(f"python-3/bin/{real.name}")
    desk.write("venv/pyvenv.cfg", f"home = {desk.path}/python-3/bin")
    (desk.path / "venv/bin").mkdir()
    (desk.path / "venv/bin/python").symlink_to(desk.path / "python")
    env = desk.env | {"PYTHONPATH": f"{ROOT}{os.pathsep}{sysconfig.get_path('purelib')}"}
    command = ["../venv/bin/python", "-c", MAIN, "check", "builtin:hoyle", "--sandbox", "required"]
    done = subprocess.run(
        command, cwd=desk.write("work/x", "").parent, env=env, capture_output=True, text=True
    )
    assert "is fit to enter" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_node_and_java_can_hold_most_of_the_memory_limit(desk):
    need("node")
    need("javac")
    desk.write(
        "node.js",
        f"""\
        const held = [];
        for (let n = 0; n < 3 * 350; n++) held[n % 350] = new Array(1 << 17).fill(0.5);
        console.log("{READY}");
        process.stdin.on("data", (line) => line.includes("hello") || process.exit(held.length));
        """,
    )
    desk.write(
        "jvm/Bot.java",
        f"""\
        public class Bot {{
            public static void main(String[] arguments) throws Exception {{
                byte[][] held = new byte[3500][];
                for (int n = 0; n < 3 * held.length; n++) held[n % held.length] = new byte[100_000];
                new java.util.Scanner(System.in).nextLine();
                System.out.println("{READY}");
            }}
        }}
        """,
    )
    jvm = {"path": "jvm", "build": "javac Bot.java"}
    plain, own = jvm | {"command": "java Bot"}, jvm | {"command": "java -XX:+UseG1GC Bot"}
    assert starts(desk, "node.js", plain, own | {"name": "g1"}, memory="512MB") == {}


@pytest.mark.parametrize(
    ("program", "files"),
    [
        (
            "go",
            {
                "bot.yaml": "build: CGO_ENABLED=0 go build -o bot bot.go\ncommand: ./bot",
                "bot.go": 'package main\nimport "os"\n'
                "func main() { os.Stdin.Read(make([]byte, 1)); "
                f'os.Stdout.WriteString("{READY}\\n") }}',
            },
        ),
        (
            "cargo",
            {
                "bot.yaml": "build: cargo build --offline\ncommand: target/debug/bot",
                "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"',
                "src/main.rs": "fn main() { std::io::stdin().lines().next(); "
                f'println!("{{}}", "{READY}"); }}',
            },
        ),
        (
            "mvn",
            {
                "bot.yaml": "build: mvn --offline --quiet validate\ncommand: bot.py",
                "pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId>"
                "<artifactId>b</artifactId><version>1</version></project>",
                "bot.py": PLAIN,
            },
        ),
    ],
)
@pytest.mark.slow
def test_a_toolchain_builds(desk, program, files):
    need(program)
    for name, text in files.items():
        desk.write(f"made/{name}", text)
    assert starts(desk, "made") == {}


def test_a_program_in_the_home_folder_brings_nothing_else_with_it(desk):
    local = desk.path / "home/.local"
    secrets = [desk.write(local / name, "") for name in ("bin/private", "lib/private")]
    looks = "".join(f"[ ! -e {secret} ] && " for secret in secrets)
    desk.write(local / "bin/maker", f"#!/bin/sh\n{looks}cp plain bot.py").chmod(0o755)
    desk.env |= {"HOME": str(local.parent), "PATH": f"{local}/bin{os.pathsep}{desk.env['PATH']}"}
    desk.write("made/bot.yaml", "build: maker\ncommand: bot.py")
    desk.write("made/plain", PLAIN)
    assert starts(desk, "made") == {}


def test_of_usr_it_shows_only_what_runtimes_need():
    need_sandbox()
    folders = ["/usr/lib", "/usr/share/doc", "/usr/local/share/man", "/usr/src"]
    script = f"import json, os; print(json.dumps(list(filter(os.path.exists, {folders}))))"
    seen = subprocess.check_output([*sandbox.wrapper((), (), []), sys.executable, "-c", script])
    assert json.loads(seen) == ["/usr/lib"]


def test_a_folder_that_is_only_named_after_a_language_is_not_shown(desk, monkeypatch):
    for name in "perl5", "go-1.19", "python-course", "java2026", "cup.old-1":
        desk.write(f"usr/share/{name}/file", "")
    desk.write("usr/library/file", "")
    monkeypatch.setattr(runtimes, "_SYSTEM_PREFIXES", [desk.path / "usr"])
    shown = runtimes.paths_for_every_bot.__wrapped__()
    assert {path.name for path in shown if desk.path in path.parents} == {"perl5", "go-1.19"}


@pytest.mark.parametrize(
    ("container", "setting", "words"),
    [
        ("", "1", "apparmor_parser -r"),
        ("", "0", "user.max_user_namespaces"),
        ("_DOCKER", "0", "apparmor=unconfined --security-opt systempaths=unconfined`"),
        ("_DOCKER", "1", "apparmor_restrict_unprivileged_userns=0` on its host"),
        ("_PODMAN", "0", "--security-opt unmask=ALL"),
    ],
)
def test_a_blocked_bubblewrap_gets_its_remedy(desk, monkeypatch, container, setting, words):
    need("Linux", sys.platform == "linux")
    blocked = desk.write(
        "bwrap", "#!/bin/sh\necho setting up uid map: Permission denied >&2; exit 1"
    )
    blocked.chmod(0o755)
    monkeypatch.setattr(sandbox, "_bwrap", lambda: str(blocked))
    monkeypatch.setattr(sandbox, "_limits_size", lambda: False)
    monkeypatch.setattr(sandbox, "_APPARMOR", desk.write("restrict", setting))
    for marker in "_DOCKER", "_PODMAN":
        monkeypatch.setattr(sandbox, marker, blocked if marker == container else desk.path / "no")
    assert words in sandbox.obstacle.__wrapped__()


def test_windows_is_pointed_to_wsl(desk):
    def on_windows(script, *arguments):
        pretend = "import sys, typer, zoneinfo; sys.platform = 'win32'; sys.modules['fcntl'] = None"
        command = [sys.executable, "-c", f"{pretend}; {script}", *arguments]
        return subprocess.run(command, cwd=desk.path, capture_output=True, text=True).stderr

    advice = "on Windows the arena runs inside WSL: see `wsl --install`.\n"
    assert on_windows(MAIN, "init") == "" and (desk.path / "my_bot.py").exists()
    assert on_windows(MAIN, "run", "config.yaml") == f"Error: {advice}"
    assert on_windows("import arena; arena.run('config.yaml')").endswith(f"ArenaError: {advice}")
