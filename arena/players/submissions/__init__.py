"""From what someone handed in to a runnable bot: its files, its entry point and its copy."""
