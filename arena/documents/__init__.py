"""YAML as people type it, with line numbers: for a config, and for a bot.yaml."""
