"""From a roster to personal links.

1. `sheet` reads the file as rows of text.
2. `columns` finds the names, ids and teams, by the words in `headings`.
3. `listing` makes a person of each row, or skips it.
4. `invitations` adds the people whom `recognition` does not find on the ladder.
5. `links` writes the table of their links.
"""
