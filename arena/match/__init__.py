"""One game between two bots: the loop, pairings, deals, records and `verify`. No I/O."""
