"""The game itself: cards, rules, state machines, views and the solver. No I/O."""
