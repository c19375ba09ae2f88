"""Results with the luck of the cards taken out, from records alone, as docs/ratings.md tells."""
