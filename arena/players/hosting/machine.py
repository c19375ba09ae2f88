"""What this machine lets the arena use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Whether the kernel shows each process's children and times, as Linux does.
VISIBLE = os.path.exists("/proc/thread-self/children")  # noqa: PTH110


def cores(root: Path = Path("/")) -> int:
    """The cores that this process may use, within the quota of a container or a batch job."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min([found or 1, *_quotas(root)]))


def _quotas(root: Path) -> Iterator[int]:
    for group in _control_groups(root):
        for files in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:  # v2, and v1
            with suppress(OSError, ValueError):
                words = " ".join((group / file).read_text() for file in files).split()
                quota, period = map(int, words)
                if quota > 0:
                    yield quota // period


def _control_groups(root: Path) -> Iterator[Path]:
    """Those that this process is in, and all above them."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        lines = ["0::/"]
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            group = Path(name.lstrip("/"))
            for level in group, *group.parents:
                yield root / "sys/fs/cgroup" / controllers / level
