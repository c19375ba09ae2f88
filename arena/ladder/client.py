"""`arena submit`. It needs nothing of the ladder's extra, so that any entrant has it."""

import io
import json
import re
import secrets
import stat
import time
import zipfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from arena.errors import ArenaError, ConfigError
from arena.submissions.files import Unfit, check_size, listing
from arena.text import one_line, size

_OUTAGE = 60.0  # seconds for which the ladder may be away while a verdict is awaited


class _Away(ArenaError):
    """The ladder itself did not answer."""


class Client:
    def __init__(self, url: str | None, token: str | None) -> None:
        """An entrant's link may stand for both."""
        url, token = (url or "").strip(), (token or "").strip()
        for text in token, url:
            if link := re.fullmatch(r"(.+)/enter/(\w+)/?", text):
                url = link[1] if url in ("", text) else url
                token = link[2] if token in ("", text) else token
        if not url:
            raise ConfigError("give the ladder's address with --to, or in ARENA_URL.")
        if not re.fullmatch(r"[!-~]+", token):
            raise ConfigError(
                "give your token with --token, or in ARENA_TOKEN. It is on your page."
            )
        if not re.match(r"(?i)https?://", url):
            raise ConfigError(f'"{one_line(url)}" must begin with https:// or http://.')
        self.url, self._token = url.rstrip("/"), token

    def submit(self, bot: Path, note: Callable[[str], None]) -> dict[str, Any]:
        """The submission, once it has its verdict."""
        name, content = _packed(bot)
        # Asked first, since a server that refuses an upload need not wait to hear all of it.
        me = self._call("me")
        if me["refusal"]:
            raise ArenaError(me["refusal"])
        if len(content) > me["size"]:
            raise ArenaError(f"{name} is over the limit of {size(me['size'])} for an upload.")
        boundary = secrets.token_hex(16)
        name = re.sub(r'["\\\r\n]', "_", name)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"'
        body = (
            f"{head}\r\n\r\n".encode(errors="replace")
            + content
            + f"\r\n--{boundary}--\r\n".encode()
        )
        found = self._call("submissions", body, f"multipart/form-data; boundary={boundary}")
        note(f"Uploaded {name} as version {found['version']} of {me['name']}. Checking it.")
        heard = time.monotonic()
        while found["status"] == "queued":
            time.sleep(0.3)
            try:
                found, heard = self._call(f"submissions/{found['id']}"), time.monotonic()
            except _Away as away:
                if time.monotonic() > heard + _OUTAGE:
                    raise ArenaError(f"{away} The upload is safe: see your page later.") from None
        return found

    def _call(self, route: str, body: bytes | None = None, kind: str = "") -> dict[str, Any]:
        try:
            request = Request(
                f"{self.url}/api/v1/{route}", body, {"Content-Type": kind} if kind else {}
            )
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            with urlopen(request, timeout=120) as response:
                return dict(json.load(response))
        except HTTPError as error:
            with error:
                raise _explained(error, self.url) from None
        except (OSError, HTTPException) as error:
            raise _Away(f"{self.url} does not answer: {getattr(error, 'reason', error)}.") from None
        except (ValueError, TypeError):
            raise ArenaError(f"{self.url} is not the address of a ladder.") from None


def _explained(error: HTTPError, url: str) -> ArenaError:
    try:
        return ArenaError(str(json.load(error)["detail"]))
    except (ValueError, KeyError, TypeError):
        kind = _Away if error.code >= 500 else ArenaError
        return kind(f"{url} answered {error.code} {error.reason}, and not as a ladder does.")


def _packed(bot: Path) -> tuple[str, bytes]:
    """A file as it is, and a folder as a zip of what `arena run` would take from it."""
    if not bot.exists():
        raise ConfigError(f"{bot} does not exist.")
    if not bot.is_dir():
        return bot.name, bot.read_bytes()
    try:
        check_size(files := listing(bot, str(bot)), str(bot))
    except Unfit as error:
        raise ArenaError(str(error)) from None
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in sorted(files.items()):
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            member.external_attr = (stat.S_IFLNK if file.link else file.mode) << 16
            archive.writestr(member, file.link or b"".join(file.chunks()), zipfile.ZIP_DEFLATED)
    return f"{bot.resolve().name}.zip", buffer.getvalue()
