import errno
import re
import subprocess
from pathlib import Path

import pytest

from tests.helpers import BOLD, PLAIN, need, wait_for
from tests.tournament.workers.conftest import cluster  # noqa: F401


@pytest.mark.slow
def test_uploads_games_and_a_final_survive_being_killed(serve, desk):
    ladder = serve(games=400, ladder={"final": {"games": 400}})
    (ada,) = ladder.invite("Ada")
    ladder.wait_for_games("house")
    upload, shown = ada.upload(BOLD).json()["id"], ladder.ranking()["house"]["games"]
    ladder.kill()
    before = set(desk.export().splitlines())
    ladder.start()
    assert ladder.ranking()["house"]["games"] >= shown
    assert ada.verdict(upload)["active"]
    ladder.wait_for_games("Ada")

    ladder.move_deadline("now")
    wait_for(lambda: re.search(r'<progress value="[1-9]\d+', ada.get("/final").text), 180)
    ladder.pause()
    ladder.resume()
    ladder.wait_for_words("The final is being played")
    ladder.kill()
    begun = set(desk.export("results/cup/final").splitlines())
    assert 0 < len(begun) < 1200
    ladder.start()
    ladder.wait_for_words("The final has ended")
    assert before < set(desk.export().splitlines())
    played = set(desk.export("results/cup/final").splitlines())
    assert begun < played and len(played) == 1200


@pytest.mark.slow
def test_a_full_disk_refuses_uploads_and_leaves_the_site_readable(serve, desk):
    (desk.path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=80m none "$0" && exec "$@"'
    wrapper = "unshare", "--map-root-user", "--mount", "sh", "-c", mount, desk.path / "disk"
    need("unshare")
    need("a disk of its own", not subprocess.run([*wrapper, "true"]).returncode)
    ladder = serve(wrapper=wrapper, out="disk/cup")
    (ada,) = ladder.invite("Ada")
    ladder.wait_for_games("house")
    filler = Path(f"/proc/{ladder.process.pid}/root{desk.path}/disk/filler")
    with pytest.raises(OSError) as full, filler.open("wb", 0) as file:
        for _ in range(100):
            file.write(bytes(1 << 20))
    assert full.value.errno == errno.ENOSPC

    refused = ada.upload(PLAIN)
    assert refused.status_code == 507 and "disk is full" in refused.json()["detail"]
    assert ladder.organiser.post("/organiser/pause").status_code == 507
    ladder.wait_for_words("disk is full", "/organiser")
    game = re.search(r"games/[\w-]+", ada.get("/games").text)[0]
    for path in "/", "/me", "/bots/1", f"/{game}", "/api/v1/ranking":
        assert ada.get(path).status_code == 200

    filler.unlink()
    assert ada.submit(PLAIN)["active"]
    ladder.wait_for_games("Ada")


def test_an_upload_plays_on_a_cluster(serve, cluster):  # noqa: F811
    address, start_worker = cluster
    start_worker("one")
    ladder = serve("--cluster", address)
    ladder.invite("Ada")[0].submit(BOLD)
    ladder.wait_for_games("Ada")
    assert ladder.ranking()["Ada"]["faults"] == 0
