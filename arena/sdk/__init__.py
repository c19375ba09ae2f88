"""What runs in a Python bot's own process."""
