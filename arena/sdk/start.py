"""Runs launch.py from its cached bytecode, which Python does not do for a script.

Importing it would load the whole SDK, which a bot that speaks the protocol itself does not need.
"""

import os

path = os.path.join(os.path.dirname(__file__), "launch.py")  # noqa: PTH118, PTH120
code = type(__loader__)("launch", path).get_code("launch")  # type: ignore[name-defined]
exec(code, {"__name__": "__main__", "__file__": path})
