"""The registry: people, versions and settings, in SQLite. It knows no web and no workers.

`registry.Registry` opens it. A `snapshot` reads it, and each of its parts writes one subject.
"""
