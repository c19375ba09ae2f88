"""The real wins of `builtin:master` against the other residents, on seeds that no training used.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.strength [--sampler-games 2000]

The games are mirrored pairs. They are played on arrays, except against `sampler`, which has no
policy there and takes most of the time.
"""

import argparse

import arena
from arena.game.batch.policies import POLICIES
from arena.game.match.records import KINDS
from benchmarks.advice import long_duel

SEED = 2026
DUELS = [  # the opponent, the rules and the number of games
    ("expert", "standard", 100_000),
    ("expert", "casual", 30_000),
    ("expert", "additive", 30_000),
    ("hoyle", "standard", 100_000),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sampler-games", type=int, default=2000)
    sampler_games = parser.parse_args().sampler_games
    for opponent, preset, games in DUELS:
        master, other = (dict.fromkeys(KINDS, POLICIES[name]) for name in ("master", opponent))
        lead = long_duel(master, other, games // 2, SEED, arena.Rules.preset(preset))
        wins = f"{0.5 + lead.mean:.2%} ± {100 * lead.margin:.2f}"
        print(f"{wins} of {games:,} games against {opponent}, {preset} rules", flush=True)
    print(arena.play("builtin:master", "builtin:sampler", sampler_games, seed="held-out"))


if __name__ == "__main__":
    main()
