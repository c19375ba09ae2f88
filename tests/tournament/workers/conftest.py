import json
import subprocess
import sys

import pytest

from tests.helpers import wait_for

# Dask would otherwise watch itself a hundred times a second.
RESTFUL = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
}


@pytest.fixture
def cluster(desk):
    """A scheduler on loopback. Gives its address, and a function that starts a worker."""

    desk.sandbox = "auto"

    def dask(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
        env = desk.env | RESTFUL
        return subprocess.Popen(command, cwd=desk.path, env=env, stderr=subprocess.DEVNULL)

    def worker(name, *flags):
        return dask(
            "worker",
            "--name",
            name,
            "--nthreads",
            "1",
            "--no-nanny",
            "--local-directory",
            name,
            *flags,
        )

    dask("scheduler", "--port", "0")
    file = desk.path / "scheduler.json"
    wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"], worker
