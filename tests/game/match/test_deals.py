from collections import Counter

from arena.game.match.deals import Deals


def test_every_card_is_equally_likely_in_every_place():
    decks = [Deals("1", ("a", "b"), pair).deck(hand) for pair in range(800) for hand in range(4)]
    counts = Counter(place for deck in decks for place in enumerate(deck))
    chi_square = sum((count - 100) ** 2 / 100 for count in counts.values())
    assert len(set(decks)) == len(decks) and len(counts) == 1024
    assert 850 < chi_square < 1150  # 992, give or take 45


def test_seed_pairing_pair_and_seat_each_change_the_luck():
    keys = [("1", ("a", "b"), 0), ("2", ("a", "b"), 0), ("1", ("a", "c"), 0), ("1", ("a", "b"), 1)]
    deals = [Deals(seed, names, pair) for seed, names, pair in keys]
    assert len({deal.deck(0) for deal in deals}) == 4
    assert len({next(deal.seeds(seat)) for deal in deals for seat in (0, 1)}) == 8
