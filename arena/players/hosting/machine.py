"""What this machine lets the arena use, within the limits of a container or a batch job."""

import os
import re
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

# Whether the kernel shows each process's children and times, as Linux does.
SHOWS_PROCESSES = os.path.exists("/proc/thread-self/children")  # noqa: PTH110
_ROOT = Path("/")
# The files of a control group, in version 2 and in version 1.
_CPU_FILES = ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
_MEMORY_FILES = (
    (["memory.max", "memory.current"], r"(?m)^(?:in)?active_file (\d+)"),
    (["memory.limit_in_bytes", "memory.usage_in_bytes"], r"(?m)^total_(?:in)?active_file (\d+)"),
)


def cores(root: Path = _ROOT) -> int:
    """The cores that this process may use."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    found = found or 1
    for group in _control_groups(root, "cpu"):
        for files in _CPU_FILES:
            with suppress(OSError, ValueError):
                quota, period = _numbers(group, files)
                if quota > 0:
                    found = min(found, quota // period)
    return max(found, 1)


def free_memory(root: Path = _ROOT) -> int:
    """The bytes that can still be taken. Cached files count as free, since they give way."""
    memory = psutil.virtual_memory()
    free: int = memory.available
    for group in _control_groups(root, "memory"):
        for files, cached_files in _MEMORY_FILES:
            with suppress(OSError, ValueError):
                limit, used = _numbers(group, files)
                if limit < memory.total:
                    cached = re.findall(cached_files, (group / "memory.stat").read_text())
                    free = min(free, limit - used + sum(map(int, cached)))
    return free


def free_threads(running: int, root: Path = _ROOT) -> int:
    """How many more processes and threads can be started, beside the arena's `running` ones."""
    free = _soft_limit(resource.RLIMIT_NPROC) - running
    for group in _control_groups(root, "pids"):
        with suppress(OSError, ValueError):
            limit, used = _numbers(group, ["pids.max", "pids.current"])
            free = min(free, limit - used)
    return free


def free_files() -> int:
    """How many more files this process can open."""
    return _soft_limit(resource.RLIMIT_NOFILE) - len(os.listdir("/dev/fd"))  # noqa: PTH208


def memory_kills() -> int:
    """How many processes the kernel has ever killed for lack of memory, if it says."""
    with suppress(OSError):
        return sum(map(int, re.findall(r"\noom_kill (\d+)", Path("/proc/vmstat").read_text())))
    return 0


def _soft_limit(kind: int) -> int:
    limit, _ = resource.getrlimit(kind)
    return sys.maxsize if limit == resource.RLIM_INFINITY else limit


def _numbers(group: Path, files: list[str]) -> Iterator[int]:
    """The numbers in a control group's files. For no limit they say "max", a ValueError."""
    return map(int, " ".join((group / file).read_text() for file in files).split())


@cache
def _control_groups(root: Path, controller: str) -> list[Path]:
    """The folders of the control groups that this process is in, and of all above them."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        lines = ["0::/"]
    groups = []
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            groups += [root / "sys/fs/cgroup" / controllers / up for up in (group, *group.parents)]
    return groups
