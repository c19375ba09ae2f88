"""Picks any legal action. Every bot should beat it."""

from arena import Bot, View


class Random(Bot):
    stateless = True

    # view.rng is seeded by the arena, so the same tournament plays the same games again.

    def propose(self, view: View) -> bool:
        return view.rng.random() < 0.5

    def accept(self, view: View) -> bool:
        return view.rng.random() < 0.5

    def declare_king(self, view: View) -> bool:
        return view.rng.random() < 0.5

    def discard(self, view: View) -> str:
        return self.play(view)

    def play(self, view: View) -> str:
        return str(view.legal[int(view.rng.random() * len(view.legal))])
