"""The registry: people, versions and settings, in SQLite. It knows no web and no workers.

Open it with `registry.Registry`. Read it with `Registry.snapshot()`. Change it through the
attributes `settings`, `entrants`, `people`, `challenges` and `versions`, each in its own module.
"""
