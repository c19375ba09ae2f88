"""A package index of wheels that the test makes."""

import os
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def local_index(desk):
    """Point pip's settings at an empty folder. Gives a function that adds a wheel to it."""
    folder = desk.write("wheels/.keep", "").parent
    desk.env = {
        key: value for key, value in desk.env.items() if not key.startswith(("PIP_", "UV_"))
    }
    desk.env |= {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
        "UV_NO_CONFIG": "1",
        "UV_CACHE_DIR": str(desk.path / "uv-cache"),
    }

    def add(name, version, *needs):
        info = f"{name}-{version}.dist-info"
        fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        fields += [f"Requires-Dist: {need}" for need in needs]
        with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = '{version}'")
            wheel.writestr(f"{info}/METADATA", "\n".join(fields))
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")

    return add


@contextmanager
def served_index(desk):
    """Serve the wheels of `local_index` over HTTP.

    The server's `status` decides each answer, and its `page`, if set, replaces each body.
    """
    folder = desk.path / "wheels"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.strip("/").rpartition("/")[2]
            links = [f'<a href="{w.name}">{w.name}</a>' for w in folder.glob(f"{name}-*.whl")]
            body = self.server.page or (
                (folder / name).read_bytes() if name.endswith(".whl") else "".join(links).encode()
            )
            self.send_response(self.server.status(self.path))
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.page = None
        del desk.env["PIP_NO_INDEX"], desk.env["PIP_FIND_LINKS"]
        desk.env["PIP_INDEX_URL"] = f"http://127.0.0.1:{server.server_port}/"
        desk.env |= {"UV_HTTP_RETRIES": "0", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
