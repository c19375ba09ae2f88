"""A bot's Python packages: which it asks for, and which versions of them it gets."""
