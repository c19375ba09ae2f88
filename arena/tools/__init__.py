"""What an author or an organiser does with bots, besides running a tournament."""
