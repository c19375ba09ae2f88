"""Bots' names where there is little room."""

import re
from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix

_WORD = re.compile(r"(?<=[ _./-])[^ _./-]")
_AFTER = 6  # letters kept from where a name parts from the one most like it


def short_names(names: Iterable[str], width: int = 18) -> dict[str, str]:
    """Each name, cut to the part that tells it from the others. One that has none stays whole."""
    ordered = sorted(set(names))
    cut = {}
    for place, name in enumerate(ordered):
        neighbours = [other for other in ordered[max(place - 1, 0) : place + 2] if other != name]
        shared = max((len(commonprefix([name, other])) for other in neighbours), default=0)  # noqa: RUF071
        end = min(len(name), max(width, shared + _AFTER))
        start = max(end - width, 0)
        if start and (word := _WORD.search(name, start, shared + 1)):
            start = word.start()
        part = "…" * (start > 0) + name[start:end] + "…" * (end < len(name))
        cut[name] = part if len(part) < len(name) else name
    uses = Counter(cut.values())
    return {name: part if uses[part] == 1 else name for name, part in cut.items()}
