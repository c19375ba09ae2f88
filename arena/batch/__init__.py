"""The rules of `engine` again, for many games at once in numpy arrays.

Luck adjustment, search, review and the vector environment all stand on it, and a test holds it to
`engine` step by step. It works in whole numbers, so every machine gets the same results.
"""
