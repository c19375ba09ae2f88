"""From a roster to personal links.

1. `columns` finds the names, ids and teams, by the words in `headings`.
2. `listing` makes a person of each row, or skips it.
3. `planning` says who is new, once `recognition` has found those whom the ladder knows.
4. `invitations` carries out the plan, and `links` writes the table of links.
"""
