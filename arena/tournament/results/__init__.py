"""A results folder: the store, its migrations, and the standings that follow from it."""
