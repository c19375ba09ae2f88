"""Ratings, intervals and the sequential test. Pure functions of results; no I/O."""
