"""From a roster to personal links: `sheet`, `columns`, `listing`, `invitations` and `links`."""
