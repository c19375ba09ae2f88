"""`arena check`: whether a bot is fit to enter, from its answers in every kind of position."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from time import monotonic

from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.match.played import FaultKind
from arena.game.match.table import hand_over, question
from arena.players.entry import Entry
from arena.players.hosting.about import About
from arena.players.hosting.bad_replies import malformed, wrong_keys
from arena.players.hosting.commands import is_notebook
from arena.players.hosting.conversation import Conversation
from arena.players.hosting.diagnosis import place_of_timeout
from arena.players.hosting.host import Host
from arena.players.hosting.index import TOO_SLOW
from arena.players.hosting.installing import Lock, PackageFault, provide
from arena.players.hosting.process import Fault
from arena.players.hosting.workspace import BuildFault
from arena.report import story
from arena.report.replay import Teller
from arena.sdk.loader import REFUSALS
from arena.text import count, duration, one_line
from arena.tools.hosts import fault_lines, scratch_host
from arena.tournament.loading import ResolvedConfig

_TIME_BUDGET = 2.0  # seconds, after which a slow bot gets only positions with new traits
_QUICK = 0.002  # seconds a move, below which games in flight save much of the time
_COULD_BE_STATELESS = (
    "it is quick and seems to keep no memory, so it could play many games at once",
    'If that is so, add `stateless = True` to its class, or "stateless": true to its `ready`.',
)
_OPPONENT = "0" * 12  # the tag by which requests name the opponent


@dataclass
class CheckReport:
    """What a check has found, as lines for the bot's author."""

    passed: bool = True
    lines: list[str] = field(default_factory=list)
    move_seconds: float = 0.0  # the mean time of its answers
    was_killed: bool = False  # by a SIGKILL that was not the arena's, as when memory runs short

    def add(self, mark: str, *lines: str) -> None:
        self.lines += [f"{mark:<5} {lines[0]}", *(f"      {line}" for line in lines[1:])]
        self.passed &= mark != "FAIL"


def positions(rules: Rules, seed: str) -> tuple[list[Hand], list[Hand]]:
    """A few positions for each set of traits; and two finished hands, of which one ends a game."""
    rng = Random(seed)
    kinds = Counter[frozenset[str]]()
    found = []
    finished = {}
    scores = sorted({0, max(rules.target - 2, 0), rules.target - 1})
    for _ in range(600):
        deck = tuple(rng.sample(DECK, 32))
        hand = Hand(deck, rules, score=(rng.choice(scores), rng.choice(scores)))
        eager = rng.random() < 0.5  # to exchange, which empties the stock
        while not hand.over:
            kind = traits(hand) if len(hand.legal) > 1 else None
            if kind and kinds[kind] < 3:
                kinds[kind] += 1
                found.append(hand.copy())
            exchanging = eager and hand.phase in ("propose", "respond")
            hand.apply(hand.legal[1] if exchanging else rng.choice(hand.legal))
        finished[hand.winner is None] = hand
    return found, list(finished.values())


def traits(hand: Hand) -> frozenset[str]:
    """What sets a position apart, such as its phase or an empty stock."""
    view = hand.view()
    last = hand.rules.target - 1
    held = {
        f"{view.phase} as {'dealer' if view.dealer else 'elder'}": True,
        f"{view.phase} on a low stock": view.stock < 5 and view.phase not in ("play", "king"),
        "empty stock": view.stock == 0,
        "answering": view.lead is not None,
        "one point to win": view.score[0] == last,
        "one point to lose": view.score[1] == last,
    }
    return frozenset(trait for trait, holds in held.items() if holds)


def check(config: ResolvedConfig) -> CheckReport:
    """Check the first bot of a config."""
    with scratch_host(config) as host:
        report = check_on(host, config.bots[0], config.seed or "check")
    notes = [f"warn  {one_line(note)}" for note in config.submissions[0].notes]
    report.lines = notes + report.lines
    return report


def check_on(host: Host, entry: Entry, seed: str = "check") -> CheckReport:
    """Check a bot on this host. Raises `PackageIndexError`, which is no verdict on the bot."""
    report = CheckReport()
    checking = _Check(host, entry, seed, report)
    try:
        checking.run()
    except Fault as fault:
        host.dismiss(entry, checking.instance, fault)
        summary, *log = fault_lines(fault)
        place = place_of_timeout(fault.log) if fault.kind is FaultKind.TIMEOUT else ""
        if place:
            summary += f". It was at {place}"
        report.add("FAIL", summary, *log, *checking.context(fault))
        report.was_killed = "it was killed by SIGKILL" in fault.detail
    return report


class _Check:
    """The steps of one check. The first fault ends them, and `context` then tells where it was."""

    def __init__(self, host: Host, entry: Entry, seed: str, report: CheckReport) -> None:
        self._host = host
        self._entry = entry
        self._seed = seed
        self._report = report
        self._hand: Hand | None = None
        self.instance = 0  # of the process that is being asked

    def run(self) -> None:
        hands, finished = positions(self._host.setup.rules, self._seed)
        conversation = self._start()
        if conversation.wants_events:
            conversation.tell([hand_over(hand, 0, _OPPONENT) for hand in finished])
        answers, times = self._ask_each(hands, conversation)
        self._note_times(times)
        if not self._ask_again(hands, answers, conversation.stateless):
            return
        move_limit = self._host.setup.limits.move
        is_quick = self._report.move_seconds < min(_QUICK, move_limit / 100)
        if conversation.stateless:
            self._ask_together(hands, answers, int(move_limit / 4 / max(times)))
        elif is_quick and not conversation.wants_events:
            self._report.add("tip", *_COULD_BE_STATELESS)

    def _start(self) -> Conversation:
        setup = self._host.setup
        conversation = self._host.conversation(self._entry, 0)
        took = duration(conversation.process.took)
        self._report.add("ok", f"starts in {took}; the limit is {duration(setup.limits.startup)}")
        self._note_packages(provide(setup.copies, self._entry, setup.limits.build).lock)
        for warning in _warnings(self._host.about(self._entry)):
            self._report.add("FAIL" if warning[0].startswith(REFUSALS) else "warn", *warning)
        return conversation

    def _note_packages(self, lock: Lock) -> None:
        if lock.pins:
            self._report.add("ok", one_line(f"has {', '.join(lock.pins)}"))
        for problem in lock.problems:
            self._report.add("warn", problem)

    def _ask_each(
        self, hands: list[Hand], conversation: Conversation
    ) -> tuple[dict[int, str], list[float]]:
        """The bot's answers by their places in `hands`, and the seconds that each took."""
        answers = {}
        times = []
        seen = set[str]()
        began = monotonic()
        for index, hand in enumerate(hands):
            if monotonic() < began + _TIME_BUDGET or not traits(hand) <= seen:
                seen |= traits(hand)
                answers[index] = self._ask(hand, index)
                times.append(conversation.process.took)
        asked = count(len(answers), "position")
        self._report.add("ok", f"answers {asked} legally: every phase, and the rare ones")
        return answers, times

    def _note_times(self, times: list[float]) -> None:
        limit = self._host.setup.limits.move
        slowest = f"slowest move {duration(max(times))}; the limit is {duration(limit)}"
        if max(times) < limit / 2:
            self._report.add("ok", slowest)
        else:
            self._report.add("warn", slowest, "On a busier machine it may run out of time.")
        self._report.move_seconds = sum(times) / len(times)

    def _ask_again(self, hands: list[Hand], answers: dict[int, str], stateless: bool) -> bool:
        """Whether it gives the same answers in a new process, and in another order."""
        self.instance = 1
        self._hand = None
        began = monotonic()
        for index, answer in reversed(answers.items()):
            again = self._ask(hands[index], index)
            if again != answer:
                problem = f'the same request got "{answer}" and then "{again}"'
                advice = "Its games cannot be repeated. Draw on view.rng, or the request's seed."
                if stateless:
                    self._report.add("FAIL", f"it says that it is stateless, but {problem}", advice)
                else:
                    self._report.add("warn", problem, advice)
                return False
            if monotonic() > began + _TIME_BUDGET:
                break
        self._report.add("ok", "the same request gets the same answer")
        return True

    def _ask_together(self, hands: list[Hand], answers: dict[int, str], most: int) -> None:
        """Send many requests at once, as games in flight do. Only that tests `act_many` fully."""
        self._hand = None
        chosen = list(answers)[: min(most, 50)]
        if len(chosen) < 2:
            return
        conversation = self._host.conversation(self._entry, self.instance)
        questions = [question(hands[index], index, _OPPONENT) for index in chosen]
        try:
            together = conversation.ask_many(questions)
        except Fault:
            self._report.add(
                "FAIL", "it says that it is stateless, but fails on many requests at once"
            )
            raise
        if together == [answers[index] for index in chosen]:
            self._report.add("ok", "it is stateless, so many of its games are played at once")
        else:
            self._report.add(
                "FAIL",
                "it says that it is stateless, but answers otherwise when requests come together",
                "Each action must depend on its own view alone, and come in the same order.",
            )

    def _ask(self, hand: Hand, seed: int) -> str:
        conversation = self._host.conversation(self._entry, self.instance)
        self._hand = hand
        return conversation.ask(question(hand, seed, _OPPONENT))

    def context(self, fault: Fault) -> list[str]:
        """The lines that follow a fault: the position in which it came, and a likely fix."""
        lines = []
        if self._hand:
            lines += ["Position: " + Teller()("; ".join(story.position(self._hand)))]
            lines += [f"Legal: {', '.join(self._hand.legal)}", f"Request: {fault.request}"]
        return [*lines, f"Likely fix: {_likely_fix(fault, self._host, self._entry)}"]


def _warnings(about: About) -> Iterator[list[str]]:
    name = one_line(about.name)
    if about.others:
        others = one_line(", ".join(about.others))
        yield [
            f"{name} plays, and not {others}: it is the last subclass of Bot in the file",
            "Start the names of the others with an underscore.",
        ]
    for warning in about.warnings:
        yield [one_line(warning)]


def _likely_fix(fault: Fault, host: Host, entry: Entry) -> str:
    if isinstance(fault, PackageFault) and TOO_SLOW in fault.detail:
        return "try again, since what has been downloaded is kept, or ask for fewer packages."
    if isinstance(fault, PackageFault):
        return "ask for a version that the index has as a wheel, or do without that package."
    if isinstance(fault, BuildFault):
        return _fix_for_build(fault, entry)
    if fault.kind is FaultKind.TIMEOUT:
        return _fix_for_timeout(fault, host.about(entry))
    if fault.kind is FaultKind.PROTOCOL and wrong_keys(fault.log, fault.request):
        return "spell the keys and the words of a reply as the protocol does, in lower case."
    if fault.kind is FaultKind.ILLEGAL:
        if host.about(entry).name:
            return "return the choice from the method, and choose among `view.legal`."
        return "choose one of the request's `legal` actions."
    if fault.kind is FaultKind.PROTOCOL:
        return "answer each request once, with its own `id`, and print the rest to standard error."
    return "mend the error above." if fault.log else "find why it ends before its input closes."


def _fix_for_build(fault: BuildFault, entry: Entry) -> str:
    if "no network" in fault.detail or "cargo vendor" in fault.detail:
        return "put what it downloads in the bot's folder: a build has no network."
    if fault.kind is FaultKind.TIMEOUT:
        return "do less in the build, or ask for a longer limits.build."
    if is_notebook(entry.command):
        return 'try "Restart and Run All" in a clean copy of the folder.'
    return "mend the error above."


def _fix_for_timeout(fault: Fault, about: About) -> str:
    if about.name and fault.request:
        return "think less, and load what is slow in __init__, where limits.startup applies."
    if about.name or not about.loaded:
        return "do less on import and in __init__, or ask for a longer limits.startup."
    wanted = '{"id": 1, "action": "..."}' if fault.request else '{"type": "ready"}'
    if malformed(fault.log, fault.request):
        return f"write just {wanted} to standard output, and end each reply with a newline."
    return f"write {wanted} and a newline, and flush standard output, within the time limit."
