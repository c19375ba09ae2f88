"""Whole hands rolled out a second by `arena.search`, beside `Hand` in a loop, and a move's time.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.search

Each hand starts at the elder's first decision, and the dealing of the unseen cards is included.
Times are processor time.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import cycle, product
from statistics import median
from time import process_time

from arena import Bot, Game, Hand, View, ask, load_bot, search

DEALS = 4000
_BOT = Bot()


def in_a_loop(view: View, decide: Callable[[Hand], str]) -> int:
    """Roll out each action on a few deals, as a bot would without the kit. Gives the count."""
    unseen = view.unseen
    for _ in range(10):
        cards = view.rng.sample(unseen, len(unseen))
        deal = Hand.from_view(view, cards[:5], cards[5:])
        for action in view.legal:
            hand = deal.copy()
            hand.apply(action)
            while not hand.over:
                hand.apply(decide(hand))
    return 10 * len(view.legal)


def as_a_plain_bot(hand: Hand) -> str:
    """By rules of thumb like those of the policy `quick`."""
    return hand.legal[0] if len(hand.legal) == 1 else ask(_BOT, hand.view())


def without_thinking(hand: Hand) -> str:
    """The first legal action, so it never exchanges: the least that the engine can be asked."""
    return hand.legal[0]


def by_the_kit(view: View, policy: str, deals: int) -> int:
    return deals * len(search.rollouts(view, deals, policy=policy))


def speed(roll_out: Callable[[View], int], seconds: float) -> float:
    views = cycle([Game(seed=seed).view() for seed in range(20)])
    done = 0
    began = process_time()
    while process_time() - began < seconds:
        done += roll_out(next(views))
    return done / (process_time() - began)


def print_move_times(rounds: int) -> None:
    """For each request of a few games that leaves a choice, asked singly and with no pipes."""
    views = []
    for game in (Game(seed=seed) for seed in range(10)):
        while not game.over:
            views.append(game.view())
            game.apply(ask(_BOT, views[-1]))
    views = [view for view in views if len(view.legal) > 1]

    def move_time(bot: Bot) -> float:
        began = process_time()
        for view in views:
            ask(bot, view)
        return (process_time() - began) / len(views)

    expert, master = load_bot("builtin:expert"), load_bot("builtin:master")
    times = [(move_time(expert), move_time(master)) for _ in range(rounds)]
    experts, masters = (1000 * median(column) for column in zip(*times, strict=True))
    ratio = median(second / first for first, second in times)
    print(f"a move: expert {experts:.2f} ms, master {masters:.2f} ms, {ratio:.2f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    ways: dict[str, Callable[[View], int]] = {
        "Hand, as a plain Bot": partial(in_a_loop, decide=as_a_plain_bot),
        "Hand, without thinking": partial(in_a_loop, decide=without_thinking),
        f"quick, {DEALS} deals": partial(by_the_kit, policy="quick", deals=DEALS),
        "quick, 200 deals": partial(by_the_kit, policy="quick", deals=200),
        f"hoyle, {DEALS} deals": partial(by_the_kit, policy="hoyle", deals=DEALS),
    }
    for deals, policy in product((200, 1000), ("expert", "master")):
        ways[f"{policy}, {deals} deals"] = partial(by_the_kit, policy=policy, deals=deals)
    speeds = [{name: speed(way, 0.3) for name, way in ways.items()} for _ in range(rounds)]
    loops = list(ways)[:2]
    print(f"{'':<24}{'hands a second':>15}", *(f"{'against ' + loop:>31}" for loop in loops))
    for name in ways:
        ratios = [median(each[name] / each[loop] for each in speeds) for loop in loops]
        rate = median(each[name] for each in speeds)
        print(f"{name:<24}{rate:>15,.0f}", *(f"{ratio:>31.1f}" for ratio in ratios))
    for deals in 200, 1000:
        ratio = median(s[f"master, {deals} deals"] / s[f"expert, {deals} deals"] for s in speeds)
        print(f"master against expert, {deals} deals: {ratio:.1f}")
    print_move_times(rounds)


if __name__ == "__main__":
    main()
