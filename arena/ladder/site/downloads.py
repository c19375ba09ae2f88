"""Files that are the same for everyone: the pages' assets, the starters and the arena itself."""

import io
import zipfile
from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, Response

from arena.ladder.registry.refusal import Refused
from arena.ladder.site.context import Anyone
from arena.ladder.site.rendering import ASSETS, with_etag
from arena.ladder.site.wheel import own_wheel
from arena.tools import scaffold

router = APIRouter()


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
