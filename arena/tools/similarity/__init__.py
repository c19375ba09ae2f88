"""The search for copies: every version answers the same positions, and the answers are compared."""
