"""One game between two bots: the driver, pairings, deals, records and `verify`. No I/O."""
