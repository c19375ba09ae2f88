"""The solver against brute force through the engine: python -m benchmarks.solver"""

from random import Random
from time import perf_counter

from arena import Hand, Rules, solve
from arena.game.engine.cards import DECK, names


def first_lead(rng: Random, rules: Rules) -> Hand:
    hand = Hand(rng.sample(DECK, 32), rules)
    while hand.phase != "play":
        hand.apply(hand.legal[0])
    return hand


def brute_force(hand: Hand) -> dict[str, int]:
    """The tricks still to come for the player whose turn it is, after each legal card."""
    seat = hand.turn

    def tricks(state: Hand, card: str) -> int:
        state = state.copy()
        state.apply(card)
        if state.over:
            return state.tricks[seat] - hand.tricks[seat]
        return (max if state.turn == seat else min)(tricks(state, next) for next in state.legal)

    return {card: tricks(hand, card) for card in hand.legal}


def main() -> None:
    rng = Random(0)
    hands = [first_lead(rng, Rules()) for _ in range(1000)]
    began = perf_counter()
    solved = [solve(names(hand.held[1]), names(hand.held[0]), hand.turned[1]) for hand in hands]
    middle = perf_counter()
    forced = [brute_force(hand) for hand in hands]
    fast, slow = middle - began, perf_counter() - middle
    assert [[*tricks.items()] for tricks in solved] == [[*tricks.items()] for tricks in forced]
    print(f"{len(hands)} new deals, from an empty cache: {fast:.2f} s against {slow:.1f} s")
    print(f"The solver is {slow / fast:.0f} times as fast as brute force.")


if __name__ == "__main__":
    main()
