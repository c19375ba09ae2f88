"""Archives, notebooks and small bots in several languages, as people hand them in."""

import io
import json
import stat
import tarfile
import textwrap
import zipfile

from arena.players.submissions.intake import HandedIn, take

JAVA = """\
// The class that plays: "class Old" is gone.
public class Player {
    static class Helper {}

    public static void main(String[] arguments) {
        var input = new java.util.Scanner(System.in);
        input.nextLine();
        System.out.println("{\\"type\\":\\"ready\\"}");
        for (int id = 1; input.hasNextLine(); id++) {
            var action = input.nextLine().split("legal\\":.")[1].split(",")[0];
            System.out.println("{\\"id\\":" + id + ",\\"action\\":" + action + "}");
        }
    }
}
"""

CPP = r"""#include <iostream>
#include <string>

int main() {
    std::string line;
    std::getline(std::cin, line);
    std::cout << "{\"type\":\"ready\"}" << std::endl;
    for (int id = 1; std::getline(std::cin, line); id++) {
        auto start = line.find("legal\":[") + 8;
        auto action = line.substr(start, line.find(',', start) - start);
        std::cout << "{\"id\":" << id << ",\"action\":" << action << "}" << std::endl;
    }
}
"""

RUST = r"""#![allow(unused)]
fn main() {
    for (id, line) in std::io::stdin().lines().enumerate() {
        let line = line.unwrap();
        match line.split("legal\":[").nth(1) {
            Some(rest) => {
                let action = rest.split(',').next().unwrap();
                println!("{{\"id\":{},\"action\":{}}}", id, action)
            }
            None => println!("{{\"type\":\"ready\"}}"),
        }
    }
}
"""

CARGO = '[package]\nname = "my-player"\nversion = "0.1.0"\nedition = "2021"\n'

JAVASCRIPT = """\
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, id, legal } = JSON.parse(line);
  console.log(JSON.stringify(type === "hello" ? { type: "ready" } : { id, action: legal[0] }));
});
"""

TEST = "from my_bot import *\n\nassert 1 + 1 == 2\nprint('all tests passed')\n"


class Link(str):
    """A member that leads to this path."""


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zipped(members, encoding=None):
    """With `encoding`, names are written as old programs write them: without the UTF-8 flag."""

    class Info(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            if encoding:
                return self.filename.encode(encoding), self.flag_bits & ~0x800
            return super()._encodeFilenameFlags()

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            info = Info(name)
            if isinstance(content, Link):
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, _bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(members, compression="gz"):
    """A member's content may be a tar type, such as tarfile.CHRTYPE, in a tuple."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (info.type,) = content
                archive.addfile(info)
            elif isinstance(content, Link):
                info.type, info.linkname = tarfile.SYMTYPE, content
                archive.addfile(info)
            else:
                info.size = len(_bytes(content))
                archive.addfile(info, io.BytesIO(_bytes(content)))
    return buffer.getvalue()


def claiming_size(archive, size):
    """The zip, with an index that gives its last member this size."""
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + size.to_bytes(4, "little") + archive[at + 4 :]


def notebook(*cells, outputs=()):
    """A cell is its code, or its code and its tags."""
    listed = [{"cell_type": "markdown", "metadata": {}, "source": ["# My bot\n"]}]
    for cell in cells:
        code, *tags = (cell,) if isinstance(cell, str) else cell
        source = textwrap.dedent(code).splitlines(keepends=True)
        metadata = {"tags": tags}
        listed.append(
            {"cell_type": "code", "metadata": metadata, "source": source, "outputs": outputs}
        )
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def taken(desk, files, name="entry", **more):
    """A folder of these files, or one file with this content, as the arena takes it in."""
    if isinstance(files, dict):
        (desk.path / name).mkdir(exist_ok=True)
        for inner, content in files.items():
            desk.write(f"{name}/{inner}", _bytes(content))
    else:
        desk.write(name, _bytes(files))
    return take(HandedIn.at(desk.path / name), **more)
