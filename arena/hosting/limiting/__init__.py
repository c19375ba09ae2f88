"""What a bot may use: its time, memory and processes, and their end when the arena dies."""
