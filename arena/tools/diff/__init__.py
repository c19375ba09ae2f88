"""`arena diff`: where two bots disagree, and what that is worth.

They play some games. Each position that NEW met is then put to OLD, and where OLD answers
otherwise, both actions are priced by rollouts.
"""
