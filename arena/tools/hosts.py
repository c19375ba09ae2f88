"""Hosts on which a tool runs a bot outside a tournament, and the lines that tell its fault."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.players.hosting.host import Host
from arena.players.hosting.process import Fault
from arena.text import printable, quoted_log
from arena.tournament.loading import ResolvedConfig
from arena.tournament.opening import setup_for


@contextmanager
def scratch_host(config: ResolvedConfig, attached: bool = False) -> Iterator[Host]:
    """A host for the config's bots, in a temporary folder."""
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as folder,
        closing(Host(setup_for(config, Path(folder)), attached)) as host,
    ):
        yield host


def fault_lines(fault: Fault) -> list[str]:
    return [f"{fault.kind}: {printable(fault.detail)}", *quoted_log(fault.log)]
