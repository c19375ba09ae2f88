"""What this machine lets the arena use."""

import os
from pathlib import Path


def cores() -> int:
    """The cores that this process may use, within a container's quota."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):
        return found or 1
    return max(1, min(found or 1, quota // period))
