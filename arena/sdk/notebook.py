"""The marks in a script that was made from a notebook, which lead back to its cells."""

import re

CHOSEN_BOT = "__bot_that_plays__"  # a variable that it sets if it has several bots
_PLACE = re.compile(r"# From cell (\d+), line (\d+):")


def place_comment(cell: int, line: int) -> str:
    """The line that stands before each statement."""
    return f"# From cell {cell}, line {line}:"


def with_cells(traceback: str, path: str, source: str) -> str:
    """A traceback that names cells and their lines in the place of the script's lines."""
    lines = source.split("\n")

    def place(frame: re.Match[str]) -> str:
        number = min(int(frame[1]), len(lines))
        for distance, line in enumerate(reversed(lines[: number - 1])):
            comment = _PLACE.fullmatch(line)
            if comment:
                return f"Cell {comment[1]}, line {int(comment[2]) + distance}"
        return frame[0]

    return re.sub(rf'File "{re.escape(path)}", line (\d+)', place, traceback)
