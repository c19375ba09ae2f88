"""The first legal action, through the SDK, with games in flight."""

from arena import Bot, View


class First(Bot):
    stateless = True

    def propose(self, view: View) -> bool:
        return False

    def accept(self, view: View) -> bool:
        return False

    def play(self, view: View) -> str:
        card: str = view.legal[0]
        return card
