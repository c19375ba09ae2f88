"""The real wins of `builtin:master` against the other residents, on seeds that no training used.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.strength [--against expert]

It takes about a quarter of an hour, half of it for `sampler`.
"""

import argparse

import arena

MATCHES = [  # the opponent, the rules and the number of games
    ("expert", "standard", 100_000),
    ("expert", "casual", 20_000),
    ("expert", "additive", 20_000),
    ("hoyle", "standard", 20_000),
    ("sampler", "standard", 4000),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", choices=sorted({opponent for opponent, _, _ in MATCHES}))
    against = parser.parse_args().against
    for opponent, rules, games in MATCHES:
        if against in (None, opponent):
            bots = "builtin:master", f"builtin:{opponent}"
            print(rules, arena.play(*bots, games, seed="held-out", rules=rules), flush=True)


if __name__ == "__main__":
    main()
