"""Which decks a bot is dealt."""

from collections import defaultdict

from tests.helpers import PLAIN

BOTS = "builtin:hoyle", "builtin:random"


def decks(desk, folder="results/cup"):
    """The first deck of each game, by pairing."""
    found = defaultdict(set)
    for game in desk.games(folder):
        found[tuple(sorted(game["bots"]))].add(game["hands"][0]["deck"])
    return found


def test_no_version_is_dealt_a_deck_that_an_earlier_one_has_seen(desk):
    def play(version, *others):
        desk.write("mine.py", f"{PLAIN}# {version}")
        desk.config("mine.py", *others)
        desk.run()
        return decks(desk)["hoyle", "mine"]

    first, second = play(1, BOTS[0]), play(2, BOTS[0])
    desk.config(*BOTS)
    desk.run()
    back_again = play(3, *BOTS)
    assert len(first | second | back_again) == 6

    desk.run("--out", "other")
    assert decks(desk, "other")["hoyle", "mine"] == first  # a first version has the seed's decks


def test_fresh_with_a_fixed_seed_says_that_the_decks_come_again(desk):
    for seed, said in (1, True), (None, False):
        desk.config(*BOTS, seed=seed, games=2)
        assert "same decks" not in desk.arena("run", "cup.yaml", "--out", said).stderr
        again = desk.arena("run", "cup.yaml", "--out", said, "--fresh").stderr
        assert ("same decks" in again) is said


def test_shared_deals_give_every_pairing_the_same_decks(desk):
    desk.config(*BOTS, "builtin:greedy", deals="shared")
    desk.run()
    assert [len(dealt) for dealt in set(map(frozenset, decks(desk).values()))] == [2]
    desk.config(*BOTS, "builtin:greedy")
    assert "deals was shared" in desk.arena("run", "cup.yaml", status=2).stderr
