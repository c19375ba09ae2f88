"""An entrant's client for a ladder's API. It needs nothing of the ladder's extra."""

import io
import re
import ssl
import stat
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from arena.errors import ArenaError, ConfigError
from arena.players.submissions.files import Unfit, check_size, listing
from arena.text import one_line, size

Json = dict[str, Any]
_OUTAGE = 60.0  # seconds for which the ladder may be unreachable while a result is awaited
_FIRST_PAUSE = 0.3  # seconds between two polls, at first
_LONGEST_PAUSE = 2.0


class _Unreachable(ArenaError):
    """The ladder itself did not answer."""


class Credentials(NamedTuple):
    """What a personal link stands for."""

    url: str
    token: str


def account_in(link: str | None) -> Credentials | None:
    """The ladder and the token in a personal link, or None if the text is no such link."""
    found = re.fullmatch(r"<?(.+)/enter/(\w+)/?>?", (link or "").strip())
    return Credentials(found[1], found[2]) if found else None


class Client:
    """The calls that `arena submit`, `challenge` and `versions` make, as one entrant."""

    def __init__(self, url: str, token: str) -> None:
        url = url.strip()
        token = token.strip()
        if not url:
            raise ConfigError("give the ladder's address with --to, or in ARENA_URL.")
        if not re.fullmatch(r"[!-~]+", token):
            raise ConfigError(
                "give your token with --token, or in ARENA_TOKEN. It is on your page."
            )
        if not re.match(r"(?i)https?://", url):
            raise ConfigError(f'"{one_line(url)}" must begin with https:// or http://.')
        self.url = url.rstrip("/")
        try:
            proxy = _proxy_for(httpx.URL(self.url))
        except (httpx.InvalidURL, UnicodeError):
            raise self._not_a_ladder() from None
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
            verify=ssl.create_default_context(),  # the system's authorities, not httpx's own
            proxy=proxy,
            trust_env=False,  # httpx's own reading of NO_PROXY fails on a range of addresses
        )

    def close(self) -> None:
        self._http.close()

    def submit(self, bot: Path, note: Callable[[str], None], practice: bool = False) -> Json:
        """Upload a bot, and return the submission once it has its verdict."""
        name, content = _packed(bot)
        query = {"practice": "true"} if practice else {}
        # Asked first, since a server that refuses an upload need not wait to hear all of it.
        me = self._call("GET", "me", params=query)
        if not isinstance(me, dict) or not {"refusal", "benched"} <= me.keys():
            raise self._not_a_ladder()
        if me["benched"]:
            note(me["benched"])
        if me["refusal"]:
            raise ArenaError(me["refusal"])
        if len(content) > me["size"]:
            raise ArenaError(f"{name} is over the limit of {size(me['size'])} for an upload.")
        found = self._call("POST", "submissions", params=query, files={"file": (name, content)})
        note(f"Uploaded {name} as version {found['version']} of {me['name']}. Checking it.")
        return self._poll(f"submissions/{found['id']}", ["queued"], "The upload is safe")

    def versions(self) -> list[Json]:
        """The entrant's submissions, the newest first."""
        return list(self._call("GET", "submissions"))

    def challenge(self, against: str, version: int | None, games: int | None) -> int:
        """Ask for a challenge, and return its id. "v3" is the entrant's own third version."""
        asked: Json = {"against": against, "games": games}
        own = re.fullmatch(r"(?i)(?:v|version ?)([0-9]{1,9})", against)
        if own and not self._is_ranked(against):
            asked["against_submission"] = self._submission_id(int(own[1]))
        if version is not None:
            asked["submission"] = self._submission_id(version)
        given = {key: value for key, value in asked.items() if value is not None}
        return int(self._call("POST", "challenges", json=given)["id"])

    def result_of(self, challenge: int) -> Json:
        """The challenge, once it is done."""
        return self._poll(f"challenges/{challenge}", ["queued", "playing"], "It goes on")

    def _is_ranked(self, name: str) -> bool:
        return any(row["bot"] == name for row in self._call("GET", "ranking")["ranking"])

    def _submission_id(self, number: int) -> int:
        for submission in self.versions():
            if submission["version"] == number:
                return int(submission["id"])
        raise ConfigError(f"you have no version {number}. `arena versions` lists yours.")

    def _poll(self, route: str, unfinished: list[str], reassurance: str) -> Json:
        """Get a route until its status is not `unfinished`. A long outage says `reassurance`."""
        answered_at = time.monotonic()
        pause = _FIRST_PAUSE
        while True:
            try:
                found = dict(self._call("GET", route))
                answered_at = time.monotonic()
                if found["status"] not in unfinished:
                    return found
            except _Unreachable as error:
                if time.monotonic() > answered_at + _OUTAGE:
                    raise ArenaError(f"{error} {reassurance}: see your page later.") from None
            time.sleep(pause)
            pause = min(1.05 * pause, _LONGEST_PAUSE)

    def _call(self, method: str, route: str, **request: Any) -> Any:
        try:
            response = self._http.request(method, f"{self.url}/api/v1/{route}", **request)
        except (httpx.InvalidURL, UnicodeError):
            raise self._not_a_ladder() from None
        except httpx.HTTPError as error:
            raise _Unreachable(f"{self.url} does not answer: {str(error).rstrip('.')}.") from None
        except SOCKSError:  # which httpx passes on as it is
            raise _Unreachable(
                f"{self.url} cannot be reached: the proxy does not speak SOCKS. "
                "Check ALL_PROXY, HTTPS_PROXY and HTTP_PROXY."
            ) from None
        if response.has_redirect_location:
            moved = one_line(response.headers["location"].partition("/api/v1/")[0])
            raise ArenaError(
                f"{self.url} leads to {moved}. If that is the ladder, give it instead."
            )
        if not response.is_success:
            raise self._error_for(response)
        try:
            return response.json()
        except ValueError:
            raise self._not_a_ladder() from None

    def _error_for(self, response: httpx.Response) -> ArenaError:
        """The ladder's own refusal. Any other answer is from a proxy or another server."""
        try:
            return ArenaError(str(response.json()["detail"]))
        except (ValueError, KeyError, TypeError):
            kind = _Unreachable if response.is_server_error else ArenaError
            status = f"{response.status_code} {response.reason_phrase}"
            return kind(f"{self.url} answered {status}, and not as a ladder does.")

    def _not_a_ladder(self) -> ArenaError:
        return ArenaError(f"{self.url} is not the address of a ladder.")


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """The proxy that the environment sets for this address."""
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    proxy = proxies.get(scheme)
    if not proxy or proxy_bypass(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    try:
        return httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx.InvalidURL):
        raise ConfigError(
            f"{scheme.upper()}_PROXY must be an address that begins with http://, https:// or "
            f"socks5://. To go without a proxy, add {url.host} to NO_PROXY."
        ) from None


def _packed(bot: Path) -> tuple[str, bytes]:
    """A file as it is, and a folder as a zip of what `arena run` would take from it."""
    if not bot.exists():
        raise ConfigError(f"{bot} does not exist.")
    if not bot.is_dir():
        return _encodable(bot.name), bot.read_bytes()
    try:
        files = listing(bot, str(bot))
        check_size(files, str(bot))
    except Unfit as error:
        raise ArenaError(str(error)) from None
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in sorted(files.items()):
            member = zipfile.ZipInfo(_encodable(name))
            member.external_attr = (stat.S_IFLNK if file.link else file.mode) << 16
            archive.writestr(member, file.link or b"".join(file.chunks()), zipfile.ZIP_DEFLATED)
    return _encodable(f"{bot.resolve().name}.zip"), buffer.getvalue()


def _encodable(name: str) -> str:
    """A file's name with "?" for the bytes that are not UTF-8."""
    return name.encode(errors="replace").decode()
