"""`arena tune`: a search for the numbers in a bot's options that win the most games."""
