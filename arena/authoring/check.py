"""Whether a submission is fit to enter: every phase and the rare positions, in a few seconds."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from time import monotonic

from arena.authoring.advice import likely_fix, warnings
from arena.authoring.bench import describe, scratch_host
from arena.engine.cards import DECK
from arena.engine.hand import Hand
from arena.engine.rules import Rules
from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.starting.packages import lock_file, read_lock
from arena.hosting.talking.process import Fault
from arena.match.table import hand_over, question
from arena.report import story
from arena.report.replay import Teller
from arena.text import count, duration, one_line
from arena.tournament.loading import ResolvedConfig

_SECONDS = 2.0  # after which a slow bot gets only positions of a kind that it has not had
_QUICK = 0.002  # seconds a move, below which games in flight save much of the time
_COULD_BE_STATELESS = (
    "it is quick and seems to keep no memory, so it could play many games at once",
    'If that is so, add `stateless = True` to its class, or "stateless": true to its `ready`.',
)
_OPPONENT = "0" * 12


@dataclass
class Findings:
    passed: bool = True
    lines: list[str] = field(default_factory=list)

    def add(self, mark: str, *lines: str) -> None:
        self.lines += [f"{mark:<5} {lines[0]}", *(f"      {line}" for line in lines[1:])]
        self.passed &= mark != "FAIL"


def positions(rules: Rules, seed: str) -> tuple[list[Hand], list[Hand]]:
    """A few of each combination of traits, and finished hands: one that ends a game, one not."""
    rng, kinds = Random(seed), Counter[frozenset[str]]()
    found, finished = [], {}
    scores = sorted({0, max(rules.target - 2, 0), rules.target - 1})
    for _ in range(600):
        deck, score = tuple(rng.sample(DECK, 32)), (rng.choice(scores), rng.choice(scores))
        hand, eager = Hand(deck, rules, score=score), rng.random() < 0.5
        while not hand.over:
            if len(hand.legal) > 1 and kinds[kind := traits(hand)] < 3:
                kinds[kind] += 1
                found.append(hand.copy())
            exchanging = eager and hand.phase in ("propose", "respond")
            hand.apply(hand.legal[1] if exchanging else rng.choice(hand.legal))
        finished[hand.winner is None] = hand
    return found, list(finished.values())


def traits(hand: Hand) -> frozenset[str]:
    view, last = hand.view(), hand.rules.target - 1
    held = {
        f"{view.phase} as {'dealer' if view.dealer else 'elder'}": True,
        f"{view.phase} on a low stock": view.stock < 5 and view.phase not in ("play", "king"),
        "empty stock": view.stock == 0,
        "answering": view.lead is not None,
        "one point to win": view.score[0] == last,
        "one point to lose": view.score[1] == last,
    }
    return frozenset(trait for trait, holds in held.items() if holds)


def check(config: ResolvedConfig) -> Findings:
    with scratch_host(config) as host:
        return check_on(host, config.bots[0], config.seed or "check")


def check_on(host: Host, entry: Entry, seed: str = "check") -> Findings:
    findings = Findings()
    trial = _Trial(host, entry, seed, findings)
    try:
        trial.run()
    except Fault as fault:
        host.dismiss(entry, trial.seat, fault)
        findings.add("FAIL", *describe(fault), *trial.context(fault))
    return findings


class _Trial:
    def __init__(self, host: Host, entry: Entry, seed: str, findings: Findings) -> None:
        self._host, self._entry, self._seed, self._findings = host, entry, seed, findings
        self._hand: Hand | None = None
        self.seat = 0

    def run(self) -> None:
        limits, note = self._host.setup.limits, self._findings.add
        hands, finished = positions(self._host.setup.rules, self._seed)
        player = self._host.conversation(self._entry, 0)
        note(
            "ok",
            f"starts in {duration(player.process.took)}; the limit is {duration(limits.startup)}",
        )
        lock = read_lock(lock_file(self._host.setup.copies, self._entry))
        if lock.pins:
            note("ok", one_line(f"has {', '.join(lock.pins)}"))
        for problem in lock.problems:
            note("warn", problem)
        for warning in warnings(self._host.about(self._entry)):
            note("warn", *warning)
        if player.wants_events:
            player.tell([hand_over(hand, 0, _OPPONENT) for hand in finished])

        answers, times, seen, began = {}, [], set[str](), monotonic()
        for index, hand in enumerate(hands):
            if monotonic() < began + _SECONDS or not traits(hand) <= seen:
                seen |= traits(hand)
                answers[index] = self._ask(hand, index)
                times.append(player.process.took)
        note(
            "ok",
            f"answers {count(len(answers), 'position')} legally: every phase, and the rare ones",
        )
        slowest = f"slowest move {duration(max(times))}; the limit is {duration(limits.move)}"
        if max(times) < limits.move / 2:
            note("ok", slowest)
        else:
            note("warn", slowest, "On a busier machine it may run out of time.")
        quick = sum(times) / len(times) < min(_QUICK, limits.move / 100)
        if not self._ask_again(hands, answers, player.stateless):
            return
        if player.stateless:
            self._ask_together(hands, answers, int(limits.move / 4 / max(times)))
        elif quick and not player.wants_events:
            note("tip", *_COULD_BE_STATELESS)

    def _ask_again(self, hands: list[Hand], answers: dict[int, str], stateless: bool) -> bool:
        """In a new process and in another order, so that memory and chance both show."""
        self.seat, self._hand, began = 1, None, monotonic()
        for index, answer in reversed(answers.items()):
            if (again := self._ask(hands[index], index)) != answer:
                self._findings.add(
                    "FAIL" if stateless else "warn",
                    "it says that it is stateless, but " * stateless
                    + f'the same request got "{answer}" and then "{again}"',
                    "Its games cannot be repeated. Draw on view.rng, or the request's seed.",
                )
                return False
            if monotonic() > began + _SECONDS:
                break
        self._findings.add("ok", "the same request gets the same answer")
        return True

    def _ask_together(self, hands: list[Hand], answers: dict[int, str], most: int) -> None:
        """As games in flight do, which is when `act_many` first gets more than one view."""
        self._hand, chosen = None, list(answers)[: min(most, 50)]
        if len(chosen) < 2:
            return
        player = self._host.conversation(self._entry, self.seat)
        questions = [question(hands[index], index, _OPPONENT) for index in chosen]
        try:
            together = player.ask_many(questions)
        except Fault:
            self._findings.add(
                "FAIL", "it says that it is stateless, but fails on many requests at once"
            )
            raise
        if together == [answers[index] for index in chosen]:
            self._findings.add("ok", "it is stateless, so many of its games are played at once")
        else:
            self._findings.add(
                "FAIL",
                "it says that it is stateless, but answers otherwise when requests come together",
                "Each action must depend on its own view alone, and come in the same order.",
            )

    def _ask(self, hand: Hand, seed: int) -> str:
        player = self._host.conversation(self._entry, self.seat)
        self._hand = hand
        return player.ask(question(hand, seed, _OPPONENT))

    def context(self, fault: Fault) -> list[str]:
        lines = []
        if self._hand:
            lines += ["Position: " + Teller()("; ".join(story.position(self._hand)))]
            lines += [f"Legal: {', '.join(self._hand.legal)}", f"Request: {fault.request}"]
        return [*lines, f"Likely fix: {likely_fix(fault, self._host, self._entry)}"]
