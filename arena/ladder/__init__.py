"""`arena serve`: a ladder that takes uploads, plays them and shows the ranking as it changes.

One process plays, and writes the games. It starts the site, which starts a process for each check.
"""
