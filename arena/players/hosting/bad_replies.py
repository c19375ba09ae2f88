"""What is wrong with a line in a bot's log that was meant as a reply, but was not taken for one.

These words go into a game's record, so nothing in them may vary between runs.
"""

import json
import re

from arena.sdk.launch import STACK_HEADING
from arena.text import one_line

_WORDS = "ready|stand|propose|refuse|accept|declare|conceal|none"
_BARE_REPLY = re.compile(rf'"?((([789TAJQK]|10)[CDHS] ?){{1,5}}|{_WORDS})"?', re.I)


def malformed(log: str, request: str) -> str:
    """What is wrong with the form of the last reply, or nothing. The greeting's `request` is ""."""
    key = "action" if request else "ready"
    log = _without_stack(log)
    last = log.rstrip().rpartition("\n")[2].strip()
    if _BARE_REPLY.fullmatch(last):
        return f"it wrote {last}, but a reply is one line of JSON"
    start = log.rfind("{", 0, max(log.rfind(key), 0))
    if start < 0 or not last.endswith("}"):
        return ""
    text = log[start:].strip()
    if request and not re.search(rf"\bid\W+{json.loads(request).get('id')}\b", text):
        return ""  # it is the echo of an earlier one
    shown = _shown(text)
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        return f"it wrote {shown}, which is not valid JSON"
    if request and "action" not in reply:
        return f'it wrote {shown}, which lacks "action"'
    if not request and reply.get("type") != "ready":
        return f'it wrote {shown}, which lacks "type": "ready"'
    if "\n" in text:
        return f"it wrote {shown} over several lines, but a reply is one line of JSON"
    if log[:start].rpartition("\n")[2].strip():
        return f"it wrote {shown} after other text, but a reply has a line to itself"
    if not log.endswith("\n"):
        return f"it wrote {shown} with no newline after it"
    return f"it wrote {shown} to standard error, but replies go to standard output"


def wrong_keys(log: str, request: str) -> str:
    """What is wrong with a last line that is a reply in all but the spelling of its keys."""
    last = _without_stack(log).rstrip().rpartition("\n")[2]
    try:
        reply = json.loads(last)
    except (ValueError, RecursionError):
        return ""
    if not isinstance(reply, dict) or "legal" in reply or (request and "action" in reply):
        return ""
    lower = {key.lower(): value for key, value in reply.items()}
    if not request:
        if "action" in lower:
            return f'it answered the greeting with {_shown(last)}, and not {{"type": "ready"}}'
        is_meant = str(lower.get("type")).lower() == "ready" and "ready" not in last
        return f'it wrote {_shown(last)}, but must write {{"type": "ready"}}' if is_meant else ""
    asked = json.loads(request)
    has_action = any(value in asked["legal"] for value in reply.values())
    if has_action and (lower.get("id") == asked["id"] or "action" in lower):
        return f'it wrote {_shown(last)}, but the keys of a reply are "id" and "action"'
    return ""


def _without_stack(log: str) -> str:
    """The log without the stack that the launcher adds when the time runs out."""
    before, found, _ = log.rpartition(f"\n{STACK_HEADING}")
    return before if found else log


def _shown(reply: str) -> str:
    """A reply without its id, which counts the requests to one process, and so varies."""
    return one_line(re.sub(r"(?i)(\bid\W+)\d+", r"\1…", " ".join(reply.split())), 80)
