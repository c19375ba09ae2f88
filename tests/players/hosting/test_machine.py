import os

import pytest

from arena.players.hosting.machine import cores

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
