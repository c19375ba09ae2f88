"""A person plays one game against a bot, in the terminal."""

import re
import secrets

from arena.errors import ArenaError
from arena.game.engine.actions import either
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.view import View
from arena.game.match import driver
from arena.game.match.deals import Deals, DealSource
from arena.game.match.driver import Seat
from arena.game.match.table import Question, Step, Table
from arena.players.hosting.host import ProcessSeat
from arena.players.hosting.process import Fault
from arena.report import story
from arena.report.replay import Teller
from arena.text import printable
from arena.tools.hosts import fault_lines, scratch_host
from arena.tournament.loading import ResolvedConfig

YOU = 0
BOT = 1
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
_QUESTIONS = {
    "propose": "Stand, or propose an exchange?",
    "respond": "Refuse or accept the exchange?",
    "king": "Declare or conceal the king?",
}
_SUIT_LETTERS = str.maketrans("♣♦♥♠,", "CDHS ", "\ufe0e\ufe0f")
_TYPED_CARD = re.compile(r"[789TAJQK] ?[CDHS]|[CDHS][789TAJQK]|[1-5789TAJQK]")


class Quit(Exception):
    """The person has left the game."""


def play(config: ResolvedConfig) -> None:
    entry = config.bots[0]
    with scratch_host(config) as host:
        try:
            _Person(config).play(ProcessSeat(host, entry, BOT))
        except Quit:
            print("You left the table.")
        except Fault as fault:
            lines = [f"{entry.name} forfeits the game.", *fault_lines(fault)]
            raise ArenaError("\n".join(lines)) from None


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
        told = story.step(before, action, after, YOU)
        if before.turn == YOU and not step.was_asked:
            told += " (the only choice)"
        if told:
            self._say(f"  {told}")
        self._say_points(after, before)
        if after.over and after.winner is None:
            self._tell_deal(after.score)

    def act(self, question: Question) -> str:
        hand = question.hand
        view = hand.view()
        self._say(_holding(view))
        while True:
            try:
                typed = input(self._tell(_prompt(view)) + " > ").strip()
            except EOFError:
                raise Quit from None
            if _means_quit(typed, view):
                raise Quit
            if typed.lower() in ("?", "help", ""):
                print(self._help if typed else "  Type a choice, or ? for help.")
                continue
            try:
                return hand.check(understand(typed, view))
            except IllegalAction as error:
                reason = str(error).replace("but holds", "but hold").replace("but has", "but have")
                print(f"  Not allowed: you {printable(reason)}.")

    def _say_points(self, hand: Hand, since: Hand | None) -> None:
        for line in story.points(hand, since):
            self._say(f"  => {line}", bold=True)

    def _say(self, sentence: str, bold: bool = False) -> None:
        print(self._tell(sentence, bold))


def _asks_for_cards(view: View) -> bool:
    return view.phase in ("play", "discard")


def _holding(view: View) -> str:
    if _asks_for_cards(view):
        held = "  ".join(f"{number}:[{card}]" for number, card in enumerate(view.hand, 1))
    else:
        held = story.cards(view.hand)
    tricks = f"; tricks {view.tricks[0]}–{view.tricks[1]}" if view.played else ""
    return f"You hold {held}  ([{view.turned}] turned{tricks})"


def _prompt(view: View) -> str:
    if view.phase == "play":
        task = f"Answer [{view.lead}] with" if view.lead else "Lead"
        return f"{task} {either([f'[{card}]' for card in view.legal])}"
    if view.phase == "discard":
        most = len(view.legal[-1].split())
        fewest = "none, or 1" if view.legal[0] == "none" else len(view.legal[0].split())
        return f"Discard {fewest} to {most} of your cards"
    return _QUESTIONS[view.phase]


def _means_quit(typed: str, view: View) -> bool:
    may_be_a_queen = _asks_for_cards(view) and any(card[0] == "Q" for card in view.hand)
    return typed.lower() in ("quit", "exit") or (typed.lower() == "q" and not may_be_a_queen)


def understand(typed: str, view: View) -> str:
    """The action that was meant, or else what was typed.

    It takes numbers, first letters, suit symbols, and a rank that fits one card.
    """
    text = typed.translate(_SUIT_LETTERS).upper().replace("10", "T")
    if not _asks_for_cards(view):
        return _word_meant(text, view) or typed
    if text in ("0", "N", "NO", "NONE"):
        return "none"
    if text == "ALL":
        return " ".join(view.hand)
    if _TYPED_CARD.sub("", text).strip():
        return typed
    return " ".join(_card_meant(word, view) for word in _TYPED_CARD.findall(text))


def _word_meant(text: str, view: View) -> str | None:
    yes, no = view.legal if view.phase == "king" else view.legal[::-1]
    meanings = {"Y": yes, "YES": yes, "N": no, "NO": no, "1": view.legal[0], "2": view.legal[1]}
    by_start = (word for word in view.legal if word.upper().startswith(text))
    return meanings.get(text) or next(by_start, None)


def _card_meant(word: str, view: View) -> str:
    if word in "12345":
        return view.hand[int(word) - 1] if int(word) <= len(view.hand) else word
    rank_first = word[::-1] if word[0] in "CDHS" else word.replace(" ", "")
    fitting = [card for card in view.hand if card.startswith(rank_first)]
    return fitting[0] if len(fitting) == 1 else rank_first
