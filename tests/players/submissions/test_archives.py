import gzip
import tarfile
import zipfile

import pytest

from arena.players.submissions.files import Unfit
from tests.helpers import BOLD
from tests.players.submissions.handing_in import Link, claiming_size, taken, tarred, zipped

BOT = {"bot.py": BOLD}


def tar_header(size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo("big")
    info.size, info.type = size, kind
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT))


def nested(levels):
    return zipped({"a.zip": nested(levels - 1)} if levels > 1 else BOT)


def with_index_field(archive, offset, value):
    at = archive.index(b"PK\x01\x02") + offset
    return archive[:at] + bytes([value]) + archive[at + 1 :]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.ZIP",
            zipped({"w/": "", "w/bot.py": BOLD, "w/.DS_Store": "", "__MACOSX/w/._bot.py": ""}),
        ),
        ("a.zip", zipped({"w\\": "", "w\\bot.py": BOLD})),
        ("a.zip", tarred(BOT)),
        ("a.zip", nested(4)),
        ("a.tar.gz", tarred({"./bot.py": BOLD, "./._bot.py": ""})),
        ("a.tgz", tarred(BOT | {"venv/pyvenv.cfg": "", "venv/bin/python": Link("/usr/bin/x")})),
        ("a.tar (1).gz", tarred(BOT | {"node_modules/.bin/x": Link("../x/cli.js")})),
        ("a.tar", tarred(BOT, "")),
        ("a.tar.xz", tarred(BOT, "xz")),
        ("a.tar.bz2", tarred(BOT, "bz2")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_is_the_same_bot_as_its_folder(desk, name, content):
    entry = taken(desk, content, name).entry
    assert (entry.name, entry.version) == ("a", taken(desk, BOT).entry.version)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("données", "utf-8"),
        ("données", "cp437"),
        ("João Øster", "cp850"),
        ("données", "cp1252"),
        ("Müller", "cp1252"),
        ("Müller", "cp850"),
        ("Muñoz", "cp850"),
        ("Straße", "cp850"),
        ("Álvaro", "cp850"),
        ("Иванов", "cp866"),
        ("бот", "cp866"),
        ("データ", "cp932"),
        ("数据", "gbk"),
    ],
)
def test_names_in_legacy_encodings(desk, name, encoding):
    files = taken(desk, zipped(BOT | {f"{name}.txt": ""}, encoding), "a.zip").files
    assert set(files) == {"bot.py", f"{name}.txt"}


REFUSED = {
    "up": (zipped(BOT | {"a/../../x": ""}), "leads out"),
    "up on Windows": (zipped(BOT | {"..\\x": ""}), "leads out"),
    "absolute": (tarred(BOT | {"/x": ""}), "leads out"),
    "a drive": (zipped(BOT | {"C:\\x": ""}), "leads out"),
    "zip link": (zipped(BOT | {"x": Link("bot.py")}), "is a link"),
    "tar link": (tarred(BOT | {"x": Link("bot.py")}), "is a link"),
    "hard link": (tarred(BOT | {"x": (tarfile.LNKTYPE,)}), "is a link"),
    "pipe": (tarred(BOT | {"x": (tarfile.FIFOTYPE,)}), "device or a pipe"),
    "swelling zip": (claiming_size(zipped(BOT), 2 << 30), "limit of 1 GB"),
    "swelling tar": (tar_header(2 << 30), "limit of 1 GB"),
    "swelling header": (tar_header(1 << 40, tarfile.GNUTYPE_LONGNAME), "damaged"),
    "understated": (claiming_size(zipped(BOT), 10), "damaged"),
    "cut zip": (zipped(BOT)[:-30], "damaged or cut short"),
    "cut tar": (tarred(BOT | {"x": bytes(range(256)) * 99})[:400], "damaged or cut short"),
    "password": (with_index_field(zipped(BOT), 8, 1), "needs a password"),
    "method": (with_index_field(zipped(BOT), 10, zipfile.ZIP_BZIP2), "usual method"),
    "deep": (zipped(BOT | {"a/" * 1100 + "x": ""}), "nested deeper"),
    "long": (zipped(BOT | {"x" * 300: ""}), "too long"),
    "clash": (zipped(BOT | {"bot.py/x": ""}), "both a file and a folder"),
    "nested": (nested(6), "4 deep"),
    "text": (BOLD, "not a zip or tar archive"),
    "empty": ("", "is empty"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_refused(desk, kind):
    content, words = REFUSED[kind]
    with pytest.raises(Unfit, match=words):
        taken(desk, content, "a.zip")


@pytest.mark.parametrize("whole", [zipped(BOT), tarred(BOT)], ids=["zip", "tar"])
def test_any_changed_byte_gives_a_bot_or_a_reason(desk, whole):
    refused = 0
    for at in range(len(whole)):
        try:
            taken(desk, whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :], "a.zip")
        except Unfit:
            refused += 1
    assert refused > len(whole) / 3
