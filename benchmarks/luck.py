"""What adjusting for luck saves and costs, and whether it is biased.

    python -m benchmarks.luck [--only saving|cost|bias] [--scale 0.1]

Games are played in this process, and times are processor time, so a busy machine matters little.
Without --only it leaves out bias, which takes over ten minutes.
"""

import argparse
from collections.abc import Callable, Iterator
from time import process_time

import numpy as np

from arena import Bot, Card, View, load_bot
from arena.game.engine.rules import PRESETS, Rules
from arena.game.match.deals import DealSource
from arena.game.match.pairing import BLOCK, Pairing, Player, side_in
from arena.game.match.played import FaultKind, Forfeit
from arena.game.match.records import Record
from arena.game.match.table import Table
from arena.sdk.bot import answerer
from arena.tournament.luck.scores import adjusted_scores
from arena.tournament.stats.adjusted import WIN
from arena.tournament.stats.tally import Floats


class Erratic(Bot):
    """Learns when to stand from its last hands, hides its king, and crashes on some good cards."""

    enough = 2.0  # trumps

    def propose(self, view: View) -> bool:
        return sum(card.suit == view.trump for card in view.hand) < self.enough

    def hand_over(self, view: View) -> None:
        step = 0.3 if view.points[1] else -0.2
        self.enough = min(max(self.enough + step, 0), 4)

    def declare_king(self, view: View) -> bool:
        return Card("Q" + view.trump) not in view.hand

    def play(self, view: View) -> str:
        return "crash" if sum(c.suit == view.trump for c in view.hand) > 3 else super().play(view)


def builtin(name: str) -> Bot:
    return load_bot(f"builtin:{name}")


def variant(name: str, method: str) -> Bot:
    """A built-in bot that takes one kind of decision as `greedy` or a plain `Bot` does."""
    other = type(builtin("greedy")) if method == "play" else Bot
    bot: Bot = type(name, (type(builtin(name)),), {method: getattr(other, method)})()
    return bot


def make(name: str) -> Bot:
    if name == "erratic":
        return Erratic()
    return variant(*name.split("/")) if "/" in name else builtin(name)


def play(names: tuple[str, str], rules: Rules, games: int, at_once: int = 200) -> Iterator[Record]:
    """As in a run, each bot is there once for each seat, and so never sees a deck twice."""
    deal_source = DealSource(f"benchmark {rules}")
    pairing = Pairing(*map(Player, names))
    bots = {(side, seat): make(names[side]) for side in (0, 1) for seat in (0, 1)}
    answer = {place: answerer(bot) for place, bot in bots.items()}
    for start in range(0, games, at_once):
        numbers = range(start, min(start + at_once, games))
        tables = {n: Table(rules, deal_source.deals(pairing, n // 2), names) for n in numbers}
        playing = {n: table for n, table in tables.items() if table.hand.legal}
        forfeits = {}
        while playing:
            asked: dict[tuple[int, int], list[int]] = {}
            for n, table in playing.items():
                asked.setdefault((side_in(table.hand.turn, n), table.hand.turn), []).append(n)
            for place, waiting in asked.items():
                views = [View(tables[n].question().request, rules) for n in waiting]
                for n, action in zip(waiting, answer[place](views), strict=True):
                    if isinstance(bots[place], Erratic):
                        for event in tables[n].events(place[1]):
                            bots[place].hand_over(View(event, rules))
                    if action == "crash":
                        forfeits[n] = Forfeit(place[1], FaultKind.CRASH, "")
                    else:
                        tables[n].answer(action)
                    if n in forfeits or not tables[n].hand.legal:
                        del playing[n]
        yield from (
            Record(pairing, t.played(n, forfeits.get(n)), rules, deal_source)
            for n, t in tables.items()
        )


def pair_scores(names: tuple[str, str], rules: Rules, games: int) -> tuple[Floats, Floats]:
    """The first bot's share of each pair: real, and adjusted."""
    records = list(play(names, rules, games))
    real = np.array([record.played.winner == 0 for record in records], float)
    parts = (adjusted_scores(records[start : start + 200]) for start in range(0, games, 200))
    adjusted = np.concatenate(list(parts)) / WIN
    return (real[::2] + 1 - real[1::2]) / 2, (adjusted[::2] + 1 - adjusted[1::2]) / 2


def saving(scale: float) -> None:
    print("games saved against mirrored pairs (95% range), and against unpaired games")
    for names in (
        ("expert", "hoyle"),
        ("hoyle", "greedy"),
        ("hoyle", "hoyle/accept"),
        ("hoyle", "hoyle/play"),
        ("expert", "expert/accept"),
    ):
        real, adjusted = pair_scores(names, Rules(), 2 * int(3000 * scale))
        again = np.random.default_rng(0).integers(len(real), size=(400, len(real)))
        low, high = np.quantile(real[again].var(1) / adjusted[again].var(1), [0.025, 0.975])
        unpaired = real.mean() * (1 - real.mean()) / 2 / adjusted.var()
        saved = f"{real.var() / adjusted.var():.2f} ({low:.1f}–{high:.1f}), {unpaired:.1f}"
        print(f"  {' against '.join(names)}: {saved}", flush=True)


def cost(scale: float) -> None:
    games = BLOCK * max(int(25 * scale), 1)
    adjusted_scores(list(play(("expert", "hoyle"), Rules(), 2)))  # both load their tables
    began = process_time()
    records = list(play(("expert", "hoyle"), Rules(), games, at_once=1))
    playing = (process_time() - began) / games
    print(f"a game of expert against hoyle, singly and with no pipes: {playing * 1e3:.2f} ms")
    for size in BLOCK, 1:
        began = process_time()
        for start in range(0, games, size):
            adjusted_scores(records[start : start + size])
        each = (process_time() - began) / games
        print(f"  adjusting {size} at a time: {each * 1e3:.2f} ms, ratio {each / playing:.2f}")


def bias(scale: float) -> None:
    print("win rates: real, adjusted, their difference ± its standard error, and games saved")
    differences = []
    for names, pairs in (
        (("expert", "hoyle"), 5_000),
        (("greedy", "random"), 12_000),
        (("greedy", "erratic"), 17_000),
    ):
        for preset, rules in PRESETS.items():
            real, adjusted = pair_scores(names, rules, 2 * int(pairs * scale))
            differences.append(adjusted - real)
            print(
                f"  {' against '.join(names)}, {preset}: {real.mean():.2%}, {adjusted.mean():.2%}, "
                f"{_mean(differences[-1])}, {real.var() / adjusted.var():.2f}",
                flush=True,
            )
    together = np.concatenate(differences)
    print(f"  all {2 * len(together):,} games: {_mean(together)}")


def _mean(shares: Floats) -> str:
    return f"{100 * shares.mean():+.2f} ± {100 * shares.std() / len(shares) ** 0.5:.2f}"


def main() -> None:
    parts: dict[str, Callable[[float], None]] = {"saving": saving, "cost": cost, "bias": bias}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual games")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else ["saving", "cost"]:
        parts[name](arguments.scale)


if __name__ == "__main__":
    main()
