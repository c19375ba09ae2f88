"""Files that are the same for everyone: the pages' assets, the starters and the arena itself."""

import io
import zipfile
from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from http import HTTPStatus
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Response

import arena
from arena import bots
from arena.ladder.registry.refusal import Refused
from arena.ladder.site.context import Anyone
from arena.ladder.site.rendering import ASSETS, with_etag
from arena.tools import scaffold

router = APIRouter()
_DISTRIBUTION = "ecarte_arena"
_TAG = "py3-none-any"
_WHEEL = f"Wheel-Version: 1.0\nGenerator: ecarte-arena\nRoot-Is-Purelib: true\nTag: {_TAG}\n"


class Wheel(NamedTuple):
    name: str
    content: bytes


@router.get("/assets/{name}")
async def asset(context: Anyone, name: str) -> Response:
    if name not in ASSETS:
        raise Refused(HTTPStatus.NOT_FOUND, "There is no such file.")
    response = with_etag(context, ASSETS[name].text, ASSETS[name].media_type)
    response.headers["Cache-Control"] = "max-age=300"
    return response


@router.get("/starters/{language}.zip")
def starter(language: str) -> Response:
    if language not in scaffold.languages():
        raise Refused(HTTPStatus.NOT_FOUND, "There is no starter in that language.")
    files = {f"my_bot/{file.name}": file for file in scaffold.starter(language)}
    return Response(zipped(files), media_type="application/zip")


# An installer may ask for a wheel's size before it fetches it.
@router.api_route("/install/{wheel}", methods=["GET", "HEAD"])
def install(wheel: str) -> Response:
    if wheel != own_wheel().name:
        message = "The ladder runs another version now. Its Start page has the command for that."
        raise Refused(HTTPStatus.NOT_FOUND, message)
    return Response(own_wheel().content, media_type="application/octet-stream")


def zipped(files: dict[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    return buffer.getvalue()


@cache
def own_wheel() -> Wheel:
    """The running arena as a wheel, so that entrants can install the same one.

    Its version ends in a hash of the files, so that pip replaces any other build. It is written by
    hand, since the `wheel` package has no API for other programs, and would save only a few lines.
    """
    files = _package_files()
    installed = metadata.distribution(_DISTRIBUTION)
    digest = sha256(_record_file(files).encode()).hexdigest()[:8]
    version = f"{arena.__version__}+g{digest}"
    description = (installed.read_text("METADATA") or "").replace(
        f"\nVersion: {installed.version}\n", f"\nVersion: {version}\n", 1
    )
    info = f"{_DISTRIBUTION}-{version}.dist-info"
    files[f"{info}/METADATA"] = description.encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/RECORD"] = f"{_record_file(files)}{info}/RECORD,,\n".encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return Wheel(f"{_DISTRIBUTION}-{version}-{_TAG}.whl", buffer.getvalue())


def _package_files() -> dict[str, bytes]:
    """The package's files by path. Only built-in bots are included, not others in `bots/`."""
    package = Path(arena.__file__).parent
    files = {f"arena/bots/{file.name}": file for file in bots.FILES}
    for file in package.rglob("*"):
        name = file.relative_to(package.parent).as_posix()
        if file.is_file() and "/__pycache__/" not in name and "/." not in name:
            files[name] = file
    return {name: files[name].read_bytes() for name in sorted(files)}


def _record_file(files: dict[str, bytes]) -> str:
    lines = []
    for name, content in files.items():
        digest = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
        lines.append(f"{name},sha256={digest},{len(content)}\n")
    return "".join(lines)
