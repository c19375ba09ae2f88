"""Takes the action that its networks, trained by self-play, give the best chance of the game.

docs/search.md says how they were made.
"""

from collections.abc import Sequence

from arena import Bot, View
from arena.game.expert.judge import choose, choose_many


class Expert(Bot):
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
