"""The site behind a proxy, as docs/deploying.md sets one up."""

import re
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.helpers import PLAIN, ROOT, need, wait_for
from tests.ladder.served import Person

AROUND = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log info;
events {}
http {
    access_log access.log;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    %s
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def documented_nginx(folder, port, ladders_port):
    """The snippet as it stands, but for its ports and its certificate."""
    certificate = "req -x509 -newkey ed25519 -nodes -subj /CN=test"
    files = "-keyout privkey.pem -out fullchain.pem"
    command = ["openssl", *certificate.split(), *files.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    snippet = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deploying.md").read_text(), re.S)[1]
    snippet = snippet.replace("listen 443", f"listen 127.0.0.1:{port}")
    snippet = snippet.replace(":8000", f":{ladders_port}")
    snippet = snippet.replace("/etc/letsencrypt/live/example.org", str(folder))
    (folder / "nginx.conf").write_text(AROUND % snippet)
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
        try:
            wait_for(lambda: nginx.poll() is not None or is_listening(port))
            yield
        finally:
            nginx.terminate()


def test_the_documented_nginx(site, desk):
    need("nginx")
    need("openssl")
    port = free_port()
    url = f"https://127.0.0.1:{port}/ecarte"
    ladder = site(bots=[], listening=True, ladder={"url": url, "size": "3MB"})
    token = ladder.invite("Ada")[0].token
    ada = Person(url, token)
    browser = Person(url, None)
    with documented_nginx(desk.path, port, ladder.port):
        page = browser.get(ada.link, follow_redirects=True)
        assert page.url == f"{url}/me" and ada.link in page.text
        assert browser.get("/assets/ladder.css").status_code == 200
        assert ada.upload(PLAIN + "#" * (2 << 20)).status_code == 202
        for _ in range(8):
            refused = ada.upload(bytes(20 << 20))
            assert refused.status_code == 413 and "3 MB" in refused.json()["detail"]
        # A reset by the ladder races with its answer, so it is not a 502 every time.
        assert "[error]" not in (desk.path / "error.log").read_text()
        assert browser.send_form(browser.form("/leave", "leave")).url == f"{url}/"
        assert browser.get("/me").status_code == 401

        ladder.close()
        assert [browser.get(address).status_code for address in (ada.link, "/me")] == [502, 502]
    for log in "access.log", "error.log":
        text = (desk.path / log).read_text()
        assert "/ecarte/me" in text and token not in text


@pytest.mark.parametrize("prefix", ["/games", "/bots", "/api", "/final", "/organiser"])
def test_a_prefix_may_be_named_like_a_route(site, contest, prefix):
    ladder_keys = contest.settings["ladder"] | {"url": f"https://example.org{prefix}"}
    ladder = site(copy_of=contest.finished, **contest.settings | {"ladder": ladder_keys})
    game = re.search(r"games/[\w-]+", ladder.nobody.get(f"{prefix}/games").text)[0]
    paths = "/", "/games", f"/{game}", "/bots/1", "/api/v1/ranking", "/final/report.html"
    for path in *paths, "/organiser/entrants/1":
        for sent in path, prefix + path:  # a proxy may take the prefix off
            assert ladder.organiser.get(sent).status_code == 200, sent
