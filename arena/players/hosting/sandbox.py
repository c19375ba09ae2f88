"""Bubblewrap around a bot: its own files, its runtime and the system's, and nothing else."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from arena.errors import ArenaError, ConfigError
from arena.players.entry import Entry
from arena.players.hosting import runtimes
from arena.players.hosting.commands import PYTHON, search_path
from arena.text import one_line

MODES = "auto", "required", "off"
# Folders, as a sandboxed bot sees them.
FOLDER = "/bot"
PACKAGES = "/packages"
SCRATCH = "/tmp"
SCRATCH_BYTES = 256 << 20

# The reaper ends a sandbox. --die-with-parent would end it with the thread that started it.
_ISOLATE = "--unshare-all", "--unshare-user", "--cap-drop", "ALL"
_SEAL = "--remount-ro", "/dev", "--remount-ro", "/"
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_DOCKER = Path("/.dockerenv")
_PODMAN = Path("/run/.containerenv")
_INSTALLERS = "apt install", "dnf install", "zypper install", "pacman -S", "apk add"
_MAX_LINKS = 40  # on the way to one file, as in the kernel

_TO_DO_WITHOUT = (
    'To let bots do all that you can, write "sandbox: off" in the config and run it again. '
    "Commands on its results then do without, too. Those that take bots, such as check, "
    "have --sandbox off."
)


def applies(mode: str) -> bool:
    """Whether bots run in the sandbox on this machine."""
    return mode != "off" and not obstacle()


def may_run(entry: Entry, mode: str) -> bool:
    """Whether this machine may run the bot, in the sandbox or outside it."""
    return mode == "off" or not obstacle() or (mode == "auto" and not entry.untrusted)


def check_may_run(entries: Iterable[Entry], mode: str) -> None:
    """Raise an error with the way out, unless this machine may run all these bots."""
    refused = [entry for entry in entries if not may_run(entry, mode)]
    strangers = [entry.name for entry in refused if entry.untrusted]
    if strangers:
        who = one_line(strangers[0]) + (f" and {len(strangers) - 1} more" if strangers[1:] else "")
        raise ConfigError(
            f"{who} may be a stranger's code, which runs only in the sandbox.\n"
            f"There is none here, because {obstacle()}.\n{_TO_DO_WITHOUT}"
        )
    if refused:
        raise ArenaError(f"the sandbox is required, but {obstacle()}.\n{_TO_DO_WITHOUT}")


@cache
def obstacle() -> str | None:
    """Why there is no sandbox on this machine, and the way to get one."""
    if sys.platform != "linux":
        return "it needs Linux: run the arena in a Linux virtual machine, such as Lima's on a Mac"
    if not _bwrap():
        steps = filter(None, [_how_to_install(), _how_to_unblock()])
        return f"bubblewrap is not installed: {'. If it then fails, '.join(steps)}"
    words = _trial(str(PYTHON), "-I", "-c", "")
    if not words:
        return None
    if not _trial("/bin/sh", "-c", ":"):
        return f"{PYTHON} does not start inside it ({words}): install the arena in a plain venv"
    remedy = _how_to_unblock() or (
        "allow unprivileged user namespaces with `sudo sysctl user.max_user_namespaces=15000`, "
        "and also `kernel.unprivileged_userns_clone=1` where that exists"
    )
    return f"bubblewrap fails here ({words}): {remedy}"


def _how_to_install() -> str:
    path = f"{os.defpath}:/sbin"
    known = (words for words in _INSTALLERS if shutil.which(words.split()[0], path=path))
    sudo = "sudo " if os.geteuid() else ""
    return f"run `{sudo}{next(known, _INSTALLERS[0])} bubblewrap`"


def _how_to_unblock() -> str:
    """How to lift what is known to stop bubblewrap on this kind of machine, if anything is."""
    apparmor_restricts = _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1"
    # A container masks parts of /proc, so the kernel refuses a new one. Docker's filter of system
    # calls also forbids namespaces, and AppArmor or SELinux forbids mounts.
    if _PODMAN.exists():
        options = "unmask=ALL", "label=disable", "apparmor=unconfined"
    elif _DOCKER.exists():
        options = "seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"
    elif apparmor_restricts:
        return (
            "give it AppArmor's profile with `sudo apt install apparmor-profiles && "
            "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
            "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`"
        )
    else:
        return ""
    flags = " ".join(f"--security-opt {option}" for option in options)
    remedy = f"start this container with `{flags}`"
    if apparmor_restricts:
        remedy += ", after `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` on its host"
    return remedy


def _trial(*command: str) -> str:
    """Run a command in the sandbox, and return what went wrong, or nothing."""
    words = [*wrapper((), (), []), *command]
    result = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if not result.returncode:
        return ""
    return " ".join(result.stderr.split()) or f"exit status {result.returncode}"


def wrapper(programs: tuple[str, ...], private: Iterable[Path], own: Sequence[str]) -> list[str]:
    """The words to put before a command. `private` stays hidden even inside a system folder.

    `own` are bubblewrap's words for what this bot alone is given.
    """
    mounts = _mounts(runtimes.needed_by(programs), tuple(private))
    return [_bwrap(), *_ISOLATE, *mounts, *own, *_SEAL, "--"]


def tmpfs(path: str, size: int = SCRATCH_BYTES) -> list[str]:
    return [*(["--size", str(size)] if _limits_size() else []), "--tmpfs", path]


def hides(path: Path, programs: tuple[str, ...]) -> bool:
    """Whether a path lies outside all that a bot with these programs is shown."""
    shown = _shown(runtimes.needed_by(programs))
    return shown.isdisjoint([path.resolve(), *path.resolve().parents])


def _shown(installed: frozenset[Path]) -> set[Path]:
    return {path.resolve() for path in runtimes.paths_for_every_bot() | installed if path.exists()}


@lru_cache(maxsize=64)
def _mounts(installed: frozenset[Path], private: tuple[Path, ...]) -> list[str]:
    """Bubblewrap's mounts. Each path is where it really lies, and links to it are made anew."""
    shown = _shown(installed)
    hidden = {
        path
        for path in (Path.home().resolve(), *private)
        if not shown.isdisjoint(path.parents) and path not in shown and path.exists()
    }
    links = {
        link for path in runtimes.paths_for_every_bot() | installed for link in _links_to(path)
    }

    def is_there(path: Path) -> bool:
        nearest = next((up for up in path.parents if up in shown or up in hidden), None)
        return nearest in shown

    words = ["--proc", "/proc", "--dev", "/dev", *tmpfs(SCRATCH), *tmpfs("/dev/shm")]
    for path in sorted(shown | hidden | links):  # parents first
        if path in hidden:
            words += ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
        elif is_there(path):
            continue
        elif path in links:
            words += ["--symlink", str(path.readlink())]
        elif _is_empty_folder(path):  # each mount slows every start
            words += ["--dir"]
        else:
            words += ["--ro-bind", str(path)]
        words.append(str(path))
    for path in filter(Path.is_dir, hidden):
        words += ["--remount-ro", str(path)]
    return words


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.R_OK) and not any(path.iterdir())


def _links_to(path: Path) -> Iterator[Path]:
    """Each link that is followed on the way to a path."""
    for _ in range(_MAX_LINKS):
        link = next((step for step in [*reversed(path.parents), path] if step.is_symlink()), None)
        if link is None:
            return
        yield link.parent.resolve() / link.name
        path = link.parent / link.readlink() / path.relative_to(link)


@cache
def _bwrap() -> str:
    return shutil.which("bwrap", path=search_path()) or ""


@cache
def _limits_size() -> bool:
    return b"--size" in subprocess.run([_bwrap(), "--help"], capture_output=True).stdout
