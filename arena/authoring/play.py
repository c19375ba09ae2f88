"""A person plays one game against a bot, in the terminal."""

import re
import secrets

from arena.authoring.bench import describe, scratch_host
from arena.engine.actions import either
from arena.engine.hand import Hand, IllegalAction
from arena.engine.view import View
from arena.errors import ArenaError
from arena.hosting.seat import ProcessSeat
from arena.hosting.talking.process import Fault
from arena.match import driver
from arena.match.deals import Deals, DealSource
from arena.match.seat import Seat
from arena.match.table import Question, Step, Table
from arena.report import story
from arena.report.replay import Teller
from arena.text import printable
from arena.tournament.loading import ResolvedConfig

YOU, BOT = 0, 1
_HELP = """\
Cards rank 7 8 9 10 A J Q K. Take three of the five tricks for a point, or all
five for two. The king of trumps scores one more. The first to {target} points wins.
The elder (who did not deal) may first propose an exchange of cards, and the
dealer may refuse. {bonus}
Follow suit, with a higher card if you can. {trump}
Type a choice or its first letter, and cards as KH, 10c or by their numbers.
Type ? to see this again, and quit to leave."""
_BONUS = {
    "against_vulnerable": "Whoever forbids it and then loses gives an extra point.",
    "for_elder": "An elder who wins with no exchange scores an extra point.",
    "none": "",
}


class Quit(Exception):
    pass


def play(config: ResolvedConfig) -> None:
    entry = config.bots[0]
    with scratch_host(config) as host:
        try:
            _Person(config).play(ProcessSeat(host, entry, BOT))
        except Quit:
            print("You left the table.")
        except Fault as fault:
            raise ArenaError(
                "\n".join([f"{entry.name} forfeits the game.", *describe(fault)])
            ) from None


class _Person(Seat):
    """The seat of a person at a terminal, who is told each step as it happens."""

    def __init__(self, config: ResolvedConfig) -> None:
        rules = config.rules
        deal_source = DealSource(config.seed or secrets.token_hex(16))
        deals = Deals(deal_source.seed, ("", ""), 0)
        dealer = next(deals.seeds(YOU)) % 2
        self._table = Table(rules, deals, (deal_source.tag(""), ""), dealer, watch=self._tell_step)
        self._tell = Teller(["You", config.bots[0].name])
        trump = "With none, you must trump." if rules.must_trump else ""
        self._help = _HELP.format(target=rules.target, trump=trump, bonus=_BONUS[rules.bonus])

    def play(self, opponent: Seat) -> None:
        table = self._table
        print(self._help)
        self._tell_deal((0, 0))
        driver.play(table, [self, opponent])
        self._say(f"\n{story.ending(table.played(0).winner, table.hand.score)}.", bold=True)

    def _tell_deal(self, score: tuple[int, int]) -> None:
        game = self._table.game
        standing = f"{{0}} {score[0]}, {{1}} {score[1]}"
        self._say(f"\nHand {len(game.hands)}: {standing}. {story.deal(game.hand)}.", bold=True)
        self._say_points(game.hand, None)

    def _tell_step(self, step: Step) -> None:
        _, before, action, after = step
        if told := story.step(before, action, after, YOU):
            forced = " (the only choice)" * (before.turn == YOU and len(before.legal) == 1)
            self._say(f"  {told}{forced}")
        self._say_points(after, before)
        if after.over and after.winner is None:
            self._tell_deal(after.score)

    def act(self, question: Question) -> str:
        hand = question.hand
        view = hand.view()
        numbered = view.hand if view.phase in ("play", "discard") else view.legal
        held = "  ".join(f"{n}:[{card}]" for n, card in enumerate(view.hand, 1))
        tricks = f"; tricks {view.tricks[0]}–{view.tricks[1]}" * bool(view.played)
        shown = held if view.phase in ("play", "discard") else story.cards(view.hand)
        self._say(f"You hold {shown}  ([{view.turned}] turned{tricks})")
        while True:
            try:
                typed = input(self._tell(_prompt(view)) + " > ").strip()
            except EOFError:
                raise Quit from None
            queens = view.phase in ("play", "discard") and any(c[0] == "Q" for c in view.hand)
            if typed.lower() in ("quit", "exit") or (typed.lower() == "q" and not queens):
                raise Quit
            if typed.lower() in ("?", "help", ""):
                print(self._help if typed else "  Type a choice, or ? for help.")
                continue
            try:
                return hand.check(understand(typed, view, numbered))
            except IllegalAction as error:
                reason = str(error).replace("but holds", "but hold").replace("but has", "but have")
                print(f"  Not allowed: you {printable(reason)}.")

    def _say_points(self, hand: Hand, since: Hand | None) -> None:
        for line in story.points(hand, since):
            self._say(f"  => {line}", bold=True)

    def _say(self, sentence: str, bold: bool = False) -> None:
        print(self._tell(sentence, bold))


def _prompt(view: View) -> str:
    if view.phase == "play":
        task = f"Answer [{view.lead}] with" if view.lead else "Lead"
        return f"{task} {either([f'[{card}]' for card in view.legal])}"
    if view.phase == "discard":
        most = len(view.legal[-1].split())
        fewest = "none, or 1" if view.legal[0] == "none" else len(view.legal[0].split())
        return f"Discard {fewest} to {most} of your cards"
    return {
        "propose": "Stand, or propose an exchange?",
        "respond": "Refuse or accept the exchange?",
        "king": "Declare or conceal the king?",
    }[view.phase]


def understand(typed: str, view: View, numbered: tuple[str, ...]) -> str:
    """Take numbers, first letters, suit symbols, and a rank that fits only one card."""
    text = (
        typed.translate(str.maketrans("♣♦♥♠,", "CDHS ", "\ufe0e\ufe0f")).upper().replace("10", "T")
    )
    if view.phase not in ("play", "discard"):
        text = {"Y": "YES", "N": "NO"}.get(text, text)
        yes, no = view.legal if view.phase == "king" else view.legal[::-1]
        meanings = {"YES": yes, "NO": no, "1": numbered[0], "2": numbered[1]}
        return meanings.get(text) or next(
            (w for w in numbered if w.upper().startswith(text)), typed
        )
    if text in ("0", "N", "NO", "NONE"):
        return "none"
    if text == "ALL":
        return " ".join(view.hand)
    pattern = r"[789TAJQK] ?[CDHS]|[CDHS][789TAJQK]|[1-5789TAJQK]"
    if re.sub(pattern, "", text).strip():
        return typed

    def card(word: str) -> str:
        if word in "12345":
            return numbered[int(word) - 1] if int(word) <= len(numbered) else word
        word = word[::-1] if word[0] in "CDHS" else word.replace(" ", "")
        fitting = [card for card in view.hand if card.startswith(word)]
        return fitting[0] if len(fitting) == 1 else word

    return " ".join(map(card, re.findall(pattern, text)))
