"""From a roster to personal links, in three steps: `listing`, `recognition` and `invitations`."""
