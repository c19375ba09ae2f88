"""The jobs that open an upload: its check, and making its files again after they were dropped."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.ladder.registry import uploads
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.players.hosting.index import PackageIndexError
from arena.players.hosting.process import Fault
from arena.players.packages.locking import lock_packages
from arena.players.submissions.copies import keep_copy
from arena.players.submissions.files import Unfit
from arena.players.submissions.intake import HandedIn, Submission, take
from arena.text import printable, size
from arena.tools.check import check_on
from arena.tournament.workers.jobs import Job

_UNPACKED = 10  # times the limit on an upload's size
_MAX_REASON = 20_000  # letters
log = logging.getLogger("arena")


class Accepted(NamedTuple):
    reason: str
    entry: Entry
    move_seconds: float | None = None


class Rejected(NamedTuple):
    reason: str


class Postponed(NamedTuple):
    """The machine failed, and not the upload."""

    why: str
    may_last: bool = False  # such as an outage, for which it is worth waiting some minutes


Outcome = Accepted | Rejected | Postponed
_NO_ROOM = Postponed("there is no room for it on the ladder's disk")


@dataclass
class CheckJob(Job[Outcome]):
    """Take an upload in, and check it. It is built where the workers will look for it."""

    file: Path
    name: str
    size_limit: int
    packages: frozenset[str] | None

    def run(self, host: Host) -> Outcome:
        try:
            return self._try(take(HandedIn.at(self.file)), host)
        except Unfit as error:
            return Rejected(printable(f"FAIL  {error}")[:_MAX_REASON])
        except PackageIndexError as error:
            return Postponed(str(error), may_last=True)
        except (ArenaError, OSError) as error:
            log.warning("%s cannot be checked: %s", self.file, error)
            cause = getattr(error, "strerror", None) or "see the workers' log"  # without a path
            return Postponed(f"the ladder's machine failed ({cause})")
        except Exception:  # whatever a stranger's file brings about, the ladder goes on
            log.exception("%s cannot be checked", self.file)
            return Postponed("the arena failed on it")
        finally:
            host.stop_all()

    @property
    def title(self) -> str:
        return f"the check of {self.file}"

    def _try(self, submission: Submission, host: Host) -> Outcome:
        copies = host.setup.copies
        most = max(_UNPACKED * self.size_limit, 1 << 20)
        if _unpacked(submission) > most:
            raise Unfit(f"{self.file.name} unpacks to more than the limit of {size(most)}.")
        if not uploads.has_disk_space(self.file, _unpacked(submission)):
            return _NO_ROOM
        entry = replace(submission.entry, name=self.name, untrusted=True)
        keep_copy(submission, copies)
        lock_packages([entry], copies, self.packages, host.setup.limits.build)
        report = check_on(host, entry)
        if not uploads.has_disk_space(self.file):  # its build or packages have taken the last of it
            return _NO_ROOM
        if report.was_killed:
            return Postponed("it was killed by SIGKILL, as happens when memory runs short")
        lines = [*(f"warn  {note}" for note in submission.notes), *report.lines]
        reason = printable("\n".join(lines))[:_MAX_REASON]
        return Accepted(reason, entry, report.move_seconds) if report.passed else Rejected(reason)


@dataclass
class RestoreJob(CheckJob):
    """Make the copy and the build of an accepted version again.

    If this version of the arena reads the upload differently, it is checked anew.
    """

    entry: Entry

    def _try(self, submission: Submission, host: Host) -> Outcome:
        if submission.entry.digest != self.entry.digest:
            return super()._try(submission, host)
        if not uploads.has_disk_space(self.file, _unpacked(submission)):
            return _NO_ROOM
        keep_copy(submission, host.setup.copies)
        with suppress(Fault):  # then it forfeits its games, as any bot that no longer starts
            host.start_spare(self.entry)
        return Accepted("", self.entry)


def _unpacked(submission: Submission) -> int:
    return sum(file.size for file in submission.files.values())
