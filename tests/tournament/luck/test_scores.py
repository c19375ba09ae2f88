"""The estimator, held against the engine and against real results."""

import json
from hashlib import sha256
from random import Random

import numpy as np
import pytest

from arena import Hand, Rules
from arena.game.engine.cards import ALL_BITS, BIT, DECK, bits
from arena.game.engine.rules import PRESETS
from arena.game.match.played import FaultKind, Forfeit, Played
from arena.game.match.records import Record
from arena.game.match.table import Table
from arena.tournament.luck import values
from arena.tournament.luck.scores import adjusted_scores, chances
from arena.tournament.luck.values import Valuer, after_hand
from arena.tournament.stats.adjusted import WIN
from benchmarks.luck import pair_scores, play
from tests.game.batch.positions import spelled_choices
from training import reference as training

VARIANTS = [
    *PRESETS.values(),
    Rules(target=2, dealer_min_discard=5, turned_king=False, bonus="none"),
    Rules(target=9, announce_count=True, dealer_min_discard=3),
]


@pytest.mark.parametrize("rules", VARIANTS)
def test_a_playout_is_what_the_engine_makes_of_the_references_actions(rules, monkeypatch):
    """From any point of a random hand. The one sample is the deck as it lay."""
    as_it_lay = np.arange(31)[:, None, None].repeat(32, axis=1)
    monkeypatch.setattr("arena.tournament.luck.values._orders", lambda samples: as_it_lay)
    rng, valuer, hands = Random(1), Valuer(rules, samples=1), []
    while len(hands) < 300:
        score = rng.randrange(rules.target), rng.randrange(rules.target)
        hand = Hand(rng.sample(DECK, 32), rules, rng.randrange(2), score)
        for _ in range(rng.randrange(25)):
            if not hand.over:
                eager = hand.phase in ("propose", "respond") and rng.random() < 0.8
                hand.apply(hand.legal[-1] if eager else rng.choice(hand.legal))
        if hand.over:
            continue
        valuer.add(hand, ALL_BITS - bits(hand.stock))
        hands.append(hand)
    while playing := [hand for hand in hands if not hand.over]:
        for hand, action in zip(playing, spelled_choices("quick", playing, seed=0), strict=True):
            from_the_back = hand.turn == hand.dealer
            way = -1 if from_the_back and hand.phase == "discard" else 1
            hand.stock = hand.stock[::way]
            hand.apply(action)
            hand.stock = hand.stock[::way]
    assert valuer.values().tolist() == list(map(after_hand, hands))


@pytest.mark.parametrize("fewest", [0, 4])
def test_the_stored_endings_are_those_of_todays_reference(fewest):
    stored, fresh = (
        np.array([counts for _, _, *counts in rows])
        for rows in (json.loads(values.ENDINGS.read_text())[fewest], training.endings(fewest, 2))
    )
    assert fresh / fresh.sum() == pytest.approx(stored / stored.sum(), abs=0.002)


@pytest.mark.parametrize("rules", VARIANTS)
def test_a_deal_is_on_average_worth_the_chance_before_it(rules):
    rng, valuer, score = Random(2), Valuer(rules), (0, rules.target - 2)
    for turned in DECK * 150:
        rest = rng.sample([card for card in DECK if card != turned], 31)
        valuer.add(Hand([*rest[:10], turned, *rest[10:]], rules, 0, score), BIT[turned])
    previous = Hand(DECK, rules, 1, score)
    assert valuer.values().mean() / WIN == pytest.approx(after_hand(previous) / WIN, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_a_bot_that_learns_and_crashes_on_good_cards_gets_its_real_win_rate(preset):
    real, adjusted = pair_scores(("greedy", "erratic"), PRESETS[preset], 1200)
    error = (adjusted - real).std() / len(real) ** 0.5
    assert abs(adjusted.mean() - real.mean()) < 3 * error


@pytest.mark.slow
def test_it_saves_half_the_games_of_mirrored_pairs():
    real, adjusted = pair_scores(("hoyle", "greedy"), Rules(), 1200)
    assert real.var() > 2 * adjusted.var()


def test_equal_bots_split_every_pair_exactly():
    scores = adjusted_scores(list(play(("hoyle", "hoyle"), Rules(), 40)))
    assert scores[::2] == scores[1::2] and len(set(scores)) > 15


def test_scores_are_the_same_anywhere_and_in_any_company():
    records = list(play(("hoyle", "random"), PRESETS["additive"], 60))
    scores = adjusted_scores(records)
    assert scores == [adjusted_scores([record])[0] for record in records]
    assert sha256(str(scores).encode()).hexdigest()[:12] == "647a9a0876ab"


def test_a_forfeit_throws_away_all_the_chance_that_was_left():
    (game, _) = play(("hoyle", "greedy"), Rules(), 2)

    def with_forfeit(played):
        return (
            adjusted_scores([Record(game.pairing, played, game.rules, game.deal_source)])[0] / WIN
        )

    table = Table(game.rules, game.deals, game.bots)
    table.answer("propose")
    lost, won = (with_forfeit(table.played(0, Forfeit(s, FaultKind.CRASH, ""))) for s in (0, 1))
    assert won - lost == 1
    assert with_forfeit(Played(0, 1, b"", Forfeit(0, FaultKind.SKIPPED, ""))) == 0


def test_the_chance_of_the_game_foretells_its_winner():
    errors = []
    for record in play(("hoyle", "greedy"), Rules(), 60):
        found, won = chances(record), record.played.winner == 0
        shown = [*found.dealt, *found.steps.values()]
        assert won in (found.dealt[-1], list(found.steps.values())[-1])
        assert min(shown) >= 0 and max(shown) <= 1
        assert found.adjusted + found.cards == pytest.approx(int(won))
        errors += [(chance - won) ** 2 for chance in shown]
    assert np.mean(errors) < 0.18  # a coin has 0.25
