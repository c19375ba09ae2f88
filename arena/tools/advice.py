"""What `check` tells an author to do about what it found."""

from collections.abc import Iterator

from arena.game.match.played import FaultKind
from arena.players.entry import Entry
from arena.players.hosting.about import About
from arena.players.hosting.building import BuildFault
from arena.players.hosting.commands import is_notebook
from arena.players.hosting.host import Host
from arena.players.hosting.installing import PackageFault
from arena.players.hosting.process import Fault
from arena.players.hosting.unheard import malformed, wrong_keys
from arena.text import one_line


def warnings(about: About) -> Iterator[list[str]]:
    name = one_line(about.name)
    if about.others:
        others = one_line(", ".join(about.others))
        yield [
            f"{name} plays, and not {others}: it is the last subclass of Bot in the file",
            "Start the names of the others with an underscore.",
        ]
    for warning in about.warnings:
        yield [one_line(warning)]


def likely_fix(fault: Fault, host: Host, entry: Entry) -> str:
    if isinstance(fault, PackageFault):
        return "ask for a version that the index has as a wheel, or do without that package."
    if isinstance(fault, BuildFault) and is_notebook(entry.command):
        return 'try "Restart and Run All" in a clean copy of the folder, with no network.'
    if isinstance(fault, BuildFault):
        return "run the build command in a clean copy of the folder, with no network."
    if fault.kind is FaultKind.TIMEOUT:
        return _be_in_time(fault, host.about(entry))
    if fault.kind is FaultKind.PROTOCOL and wrong_keys(fault.log, fault.request):
        return "spell the keys and the words of a reply as the protocol does, in lower case."
    if fault.kind is FaultKind.ILLEGAL:
        if host.about(entry).name:
            return "return the choice from the method, and choose among `view.legal`."
        return "choose one of the request's `legal` actions."
    if fault.kind is FaultKind.PROTOCOL:
        return "answer each request once, with its own `id`, and print the rest to standard error."
    return "mend the error above." if fault.log else "find why it ends before its input closes."


def _be_in_time(fault: Fault, about: About) -> str:
    if about.name and fault.request:
        return "think less, and load what is slow in __init__, where limits.startup applies."
    if about.name or not about.loaded:
        return "do less on import and in __init__, or ask for a longer limits.startup."
    wanted = '{"id": 1, "action": "..."}' if fault.request else '{"type": "ready"}'
    if malformed(fault.log, fault.request):
        return f"write just {wanted} to standard output, and end each reply with a newline."
    return f"write {wanted} and a newline, and flush standard output, within the time limit."
