"""The tools of a bot author: starters, check, duel, debug, play and review."""
