"""Results folders of any size, played in this process on the real table and store."""

from contextlib import closing
from itertools import combinations
from random import Random

from arena.game.match.pairing import Pairing
from arena.game.match.played import FaultKind, Forfeit, Played, Series
from arena.game.match.table import Table
from arena.players.entry import Entry
from arena.tournament.results.logs import bot_log
from arena.tournament.results.settings import StoredSettings
from arena.tournament.results.store import Store

KINDS = list(FaultKind)
RIGHT_TO_LEFT = "فريق النسور 7"


def team(number):
    return f"cs101-autumn-2026-team-{number:02}"


def make_field(folder, names, games=2, faults=None, left_out=(), opponents=None):
    """Bots play at random, and those that sort later do so more often.

    `faults` gives a bot's kinds, of which it commits one in each of its first games. A fault's
    words are "NAME-secret", and a log says "NAME-diary". With `opponents`, a bot meets only that
    many of those that follow it.
    """
    settings = StoredSettings(
        name="Autumn Cup",
        seed="a-secret-seed",
        games=games,
        left_out={name: f"ImportError: {name}-secret" for name in left_out},
    )
    due = {name: list(kinds) for name, kinds in (faults or {}).items()}
    folder.mkdir(parents=True)
    with closing(Store(folder, writing=True)) as store:
        store.rank([Entry(name, name, name, ()) for name in names], settings)
        care = {player.name: 1 - place / len(names) for place, player in enumerate(store.field)}
        pairings = [
            Pairing(first, second)
            for (one, first), (other, second) in combinations(enumerate(store.field), 2)
            if other - one <= (opponents or other)
        ]
        store.add(
            (
                Series(two, [_play(settings, two, number, care, due) for number in range(games)])
                for two in pairings
            ),
            [True],
        )
    (folder / "logs").mkdir()
    for name in [*names, *left_out]:
        bot_log(folder, name).write_text(f"{name}-diary\n")
    return folder


def _play(settings, pairing, number, care, due):
    names = [player.name for player in pairing.seated(number)]
    table = Table(settings.rules, settings.deal_source.deals(pairing, number // 2), ("", ""))
    rng = Random(pairing.game_id(number))
    while (hand := table.hand).legal:
        name = names[hand.turn]
        if due.get(name) and table.steps > 20:
            kind = FaultKind(due[name].pop())
            words = f"{name}-secret: it played TC, but holds {' '.join(hand.view().hand)}"
            forfeit = Forfeit(hand.turn, kind, words, "{}", f"{name}-diary")
            if kind is FaultKind.SKIPPED:
                return Played(number, 1 - hand.turn, b"", forfeit._replace(request=""))
            return table.played(number, forfeit)
        careful = rng.random() < care[name]
        table.answer(_sensible(hand) if careful else rng.choice(hand.legal))
    return table.played(number)


def _sensible(hand):
    if hand.phase == "play":
        return (min if hand.lead else max)(hand.view().legal, key=lambda card: card.rank)
    if hand.phase == "discard":
        kept = ("K", hand.turned[1])
        return max(hand.legal, key=lambda cards: (not any(k in cards for k in kept), len(cards)))
    strong = (hand.held[hand.turn] & hand.trumps).bit_count() >= 2
    return hand.legal[hand.phase != "king" and not strong]
