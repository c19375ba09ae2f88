"""Decks, seeds, tags and ids, on which every stored game depends."""

from itertools import islice

import pytest

from arena.game.match.deals import DealSource
from arena.game.match.pairing import Pairing, Player, by_seat, parse_game_id, side_in

A = Player("a")
B = Player("b")
PAIRING = Pairing.of(B, A)


def test_the_decks_seeds_and_tags_are_those_of_the_release():
    deals = DealSource("1").deals(PAIRING, 3)
    assert " ".join(deals.deck(1)).startswith("JC TH KS AH QD TC TD 8D AS 8H 8S QS KD 7C 9S AC")
    assert list(islice(deals.seeds(1), 15, 18)) == [97842450, 2075435743, 1580883787]
    assert list(islice(deals.seeds(1), 40, 41)) == [1782496850]
    assert DealSource("1").tag("a") == "dac14cc9ad8e"


@pytest.mark.parametrize(("shared", "decks"), [(False, 4), (True, 1)])
def test_another_pairing_or_a_later_edition_gets_other_decks_unless_they_are_shared(shared, decks):
    later = Pairing(A._replace(edition=1), B), Pairing(A, B._replace(edition=1))
    pairings = PAIRING, Pairing(A, Player("c")), *later
    source = DealSource("1", shared)
    assert len({source.deals(pairing, 0).deck(0) for pairing in pairings}) == decks


def test_the_players_change_seats_within_a_pair():
    assert [PAIRING.seated(number) for number in range(3)] == [(A, B), (B, A), (A, B)]
    assert by_seat("xy", 7) == ("y", "x")
    assert [side_in(seat, number) for number in (2, 3) for seat in (0, 1)] == [0, 1, 1, 0]


def test_a_games_id_leads_back_to_it():
    assert PAIRING.game_id(35) == "59b271ae1bbc-17b"
    assert parse_game_id(PAIRING.game_id(35)) == (PAIRING.code, 35)
    assert parse_game_id(" 59B-17A ") == ("59b", 34)
    assert parse_game_id("0b") == ("", 1)
    assert parse_game_id("17") is None
