"""From an entry to a running process: its packages, build, sandbox and command."""
