"""The rules of `engine` again, for many games at once in numpy arrays.

Luck adjustment, search, review and the vector environment all stand on it, and a test holds it to
`engine` step by step. It works in whole numbers, so every machine gets the same results.

    cards     sets of cards as bits, and what is done with them. Read this first
    hands     `Hands`: the state of many hands, and their steps. `piles` has their stocks
    views     `Views`: what one player of each hand knows. `discards` lists the ways to discard
    playing   `Policy`, which decides from views, and hands that are played out by one
    policies  the built-in bots as such policies, and a quick one for rollouts
    convert   from the objects of `engine` to arrays

For speed, `values * flags` often stands for `np.where(flags, values, 0)`, and `table.take(places)`
for `table[places]`.
"""
