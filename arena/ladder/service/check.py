"""The verdict on one upload: it is taken in, built and checked, in a process of its own."""

import fcntl
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.authoring.check import check_on
from arena.errors import ArenaError
from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.setup import Setup
from arena.hosting.starting import workspace
from arena.ladder.service import children
from arena.submissions.copies import keep_copy
from arena.submissions.files import Unfit
from arena.submissions.intake import HandedIn, Submission, take
from arena.submissions.packages import lock_packages
from arena.text import printable, size

UNPACKED = 10  # times the limit on an upload's size
_MAX_WORDS = 20_000


class Terms(NamedTuple):
    """What an upload is checked under."""

    setup: Setup
    packages: frozenset[str] | None
    size: int


class CheckResult(NamedTuple):
    reason: str
    entry: Entry | None = None  # if it is accepted


class Postponed(NamedTuple):
    """The machine failed, and not the upload."""

    why: str


def examine(file: Path, name: str, terms: Terms) -> CheckResult | Postponed:
    children.listen()
    try:
        submission = take(HandedIn.at(file))
        most = max(UNPACKED * terms.size, 1 << 20)
        if sum(part.size for part in submission.files.values()) > most:
            raise Unfit(f"{file.name} unpacks to more than the limit of {size(most)}.")
        entry = replace(submission.entry, name=name)
        verdict = _try(replace(submission, entry=entry), terms)
    except Unfit as error:
        verdict = CheckResult(f"FAIL  {error}")
    except (ArenaError, OSError) as error:
        return Postponed(str(error))
    return verdict._replace(reason=printable(verdict.reason)[:_MAX_WORDS])


def _try(submission: Submission, terms: Terms) -> CheckResult:
    """It is built where the workers will look for it, so that they need not build it again."""
    entry, copies = submission.entry, terms.setup.copies
    copies.mkdir(exist_ok=True)
    with (copies / f"trial-{entry.digest}").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # someone else may have uploaded the same files
        is_new = not (copies / entry.digest).exists()
        keep_copy(submission, copies)
        lock_packages([entry], copies, terms.packages, terms.setup.limits.build)
        with closing(Host(terms.setup)) as host:
            findings = check_on(host, entry)
        if is_new and not findings.passed:
            workspace.remove(copies / entry.digest)
            workspace.remove(copies / f"built-{entry.program}")
    lines = [*(f"warn  {note}" for note in submission.notes), *findings.lines]
    return CheckResult("\n".join(lines), entry if findings.passed else None)
