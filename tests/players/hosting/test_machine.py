import os

import pytest

from arena.players.hosting.machine import cores, free_memory, free_threads

V1 = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("member", "files", "expected"),
    [
        ("0::/", {"cpu.max": "400000 100000"}, 4),
        ("0::/a/b", {"a/cpu.max": "350000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/a/b", {"a/cpu.max": "800000 100000", "a/b/cpu.max": "50000 100000"}, 1),
        ("0::/a", {"b/cpu.max": "100000 100000"}, 16),
        ("3:cpu,cpuacct:/docker/x", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "200000\n"}, 2),
        ("3:cpu,cpuacct:/", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}, 16),
    ],
)
def test_the_tightest_quota_counts(desk, monkeypatch, member, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    desk.write("proc/self/cgroup", member)
    for name, text in files.items():
        desk.write(f"sys/fs/cgroup/{name}", text)
    assert cores(desk.path) == expected


@pytest.mark.parametrize(
    ("member", "folder", "limit", "used", "prefix"),
    [
        ("0::/a/b", "a", "memory.max", "memory.current", ""),
        (
            "4:memory:/docker/x",
            "memory",
            "memory.limit_in_bytes",
            "memory.usage_in_bytes",
            "total_",
        ),
    ],
)
def test_a_containers_memory_counts_without_its_cached_files(
    desk, member, folder, limit, used, prefix
):
    desk.write("proc/self/cgroup", member)
    stat = f"anon 500\n{prefix}inactive_file 30\n{prefix}active_file 4\n"
    for name, text in {limit: "1000\n", used: "600\n", "memory.stat": stat}.items():
        desk.write(f"sys/fs/cgroup/{folder}/{name}", text)
    assert free_memory(desk.path) == 434


def test_a_containers_limit_on_processes_counts(desk):
    desk.write("proc/self/cgroup", "0::/a")
    for name, text in {"pids.max": "100", "pids.current": "70", "a/pids.max": "max"}.items():
        desk.write(f"sys/fs/cgroup/{name}", text)
    assert free_threads(5, desk.path) == 30
