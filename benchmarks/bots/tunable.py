"""A heuristic bot with six numbers to tune. It reads `view.fields`, which is quicker."""

from arena import Bot, View

RANK = {rank: number for number, rank in enumerate("789TAJQK", 7)}


class Tunable(Bot):
    stateless = True

    def strength(self, view: View) -> float:
        """With the option `faces` at 0, it only counts trumps."""
        hand = view.fields["hand"]
        faces = sum([((RANK[rank] - 6) / 8) ** 2 for rank, _ in hand])
        trumps = sum([suit == view.fields["trump"] for _, suit in hand])
        return float(self.options["faces"] * faces + self.options["trump"] * trumps)

    def propose(self, view: View) -> bool:
        return bool(self.strength(view) < self.options["stand"])

    def accept(self, view: View) -> bool:
        return bool(self.strength(view) < self.options["refuse"])

    def discard(self, view: View) -> list[str]:
        """Plain cards below the rank `keep`."""
        seen = view.fields
        cards = sorted([(card[1] == seen["trump"], RANK[card[0]], card) for card in seen["hand"]])
        weak = sum([not is_trump and rank < self.options["keep"] for is_trump, rank, _ in cards])
        size = min(max(weak, seen["legal"][0] != "none"), seen["stock"])
        return [card for *_, card in cards[:size]]

    def play(self, view: View) -> str:
        """Leads trumps when it holds `draw` of them. Else `length` weighs a suit against a rank."""
        cards: list[str] = view.fields["legal"]
        trump = view.fields["trump"]
        if view.fields["lead"]:
            return min(cards, key=lambda card: RANK[card[0]])
        trumps = [card for card in cards if card[1] == trump]
        if len(trumps) >= min(self.options["draw"], len(cards)):
            return trumps[-1]
        suits = "".join(cards)
        length = self.options["length"]
        plain = [card for card in cards if card[1] != trump]
        return max(plain, key=lambda card: RANK[card[0]] / 4 + length * suits.count(card[1]))
