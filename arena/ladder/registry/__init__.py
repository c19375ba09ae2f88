"""The registry: people, versions and settings, in SQLite. It knows no web and no workers."""
