"""The strongest resident. It learned from real outcomes with hidden hands, and mixes its actions.

docs/search.md says how it was made.
"""

from collections.abc import Sequence

from arena import Bot, View
from arena.game.master.player import choose, choose_many


class Master(Bot):
    stateless = True

    def act_many(self, views: Sequence[View]) -> list[str]:
        return choose_many(views)

    def propose(self, view: View) -> bool:
        return choose(view) == "propose"

    def accept(self, view: View) -> bool:
        return choose(view) == "accept"

    def discard(self, view: View) -> str:
        return choose(view)

    def declare_king(self, view: View) -> bool:
        return choose(view) == "declare"

    def play(self, view: View) -> str:
        return choose(view)
