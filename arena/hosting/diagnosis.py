"""From the end of a bot's log to one line that says what went wrong."""

import re

from arena.text import one_line

_FRAME = re.compile(r'File "(?:\./)*([^/<"][^"]*)", line (\d+)')
_ERROR = re.compile(r"^[\w.]*(?:Error|Exception|Interrupt)\b.*", re.MULTILINE)
_COMPLAINT = re.compile(r"^.*(?:error|not found|no such file|denied).*", re.MULTILINE | re.I)
_MISSING = re.compile(r"ModuleNotFoundError|FileNotFoundError|Cannot find module|ENOENT")


def cause(log: str) -> str:
    """An exception with its place in the bot's own files, or nothing."""
    errors, frames = _ERROR.findall(log), _FRAME.findall(log)
    if not errors:
        return ""
    place = "{}, line {}: ".format(*frames[-1]) if frames else ""
    words = one_line(place + re.sub(r"0x[0-9a-f]{6,}", "0x…", errors[-1]), 200)
    if _MISSING.search(words):
        words += " (a file is copied alone: a bot with helpers or data must be a folder)"
    elif "MemoryError" in words:
        words += " (it reached the memory limit)"
    return words


def complaint(log: str) -> str:
    """The line of a compiler or a shell that is most likely to say why it failed."""
    lines = _COMPLAINT.findall(log) or log.strip().splitlines()[-1:]
    return one_line(lines[0].strip(), 200) if lines else ""
