"""The rules, and all that reasons about them. Every bot imports this, so it imports nothing."""
