"""Results with the luck of the cards taken out, from records alone. docs/luck.md has the method."""
