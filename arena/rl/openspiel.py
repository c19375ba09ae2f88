"""Écarté as an OpenSpiel game. Importing this registers it as `python_ecarte`.

The engine plays. This adds chance nodes for the cards, and what each player remembers.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np

from arena.errors import ArenaError
from arena.game.batch.encoding import STAGE_WORDS
from arena.game.encoding import (
    ACTIONS,
    FEATURES,
    OBSERVATION_SIZE,
    action_mask,
    action_of,
    index_of,
    observation,
)
from arena.game.engine.actions import discard_size
from arena.game.engine.cards import DECK, bits, names
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.engine.view import Phase, View, possible_bits, unseen_bits
from arena.game.match.pairing import by_seat
from arena.game.search.history import (
    exchange_steps,
    my_final_cards,
    score_at_deal,
    shown_by_opponent,
)
from arena.sdk.bot import Bot

try:
    import pyspiel
except ModuleNotFoundError:
    raise ArenaError(
        'this needs OpenSpiel: in the checkout, `pip install ".[openspiel]"`.'
    ) from None

_DEALT = 11  # cards: five for the elder, five for the dealer, and the turned one
_STOCK = len(DECK) - _DEALT
_MAX_MOVES = 4 * _STOCK + 11  # of a hand: rounds that exchange one card, the king, five tricks
_MAX_POINTS = 4  # of a hand: the king, a vole and the bonus
_DISCARD = "discard"  # stands for a discard whose cards are given elsewhere
_PARAMETERS = {"rules": "standard", "target": 5, "episode": "game"}
_GAME_TYPE = pyspiel.GameType(
    short_name="python_ecarte",
    long_name="Python Écarté",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class EcarteGame(pyspiel.Game):
    """A whole game, worth +1 or −1, or one hand at 0–0, worth the difference in points."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        chosen: dict[str, Any] = {**_PARAMETERS, **(params or {})}
        if chosen["episode"] not in ("game", "hand"):
            raise ValueError(f'episode must be "game" or "hand", not {chosen["episode"]!r}')
        self.rules = Rules.preset(chosen["rules"], target=chosen["target"])
        self.is_one_hand = chosen["episode"] == "hand"
        stake = _MAX_POINTS if self.is_one_hand else 1
        hands = 1 if self.is_one_hand else 2 * self.rules.target - 1
        info = pyspiel.GameInfo(
            num_distinct_actions=len(ACTIONS),
            max_chance_outcomes=len(DECK),
            num_players=2,
            min_utility=-stake,
            max_utility=stake,
            utility_sum=0.0,
            max_game_length=hands * _MAX_MOVES,
        )
        super().__init__(_GAME_TYPE, info, chosen)

    def new_initial_state(self) -> "EcarteState":
        return EcarteState(self, _Start(self.rules, self.is_one_hand))

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        is_one_players = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (kind.public_info and is_one_players):
            raise ValueError("an observer sees what one player sees, and takes no parameters")
        return _Observer(kind.perfect_recall)


class _Start(NamedTuple):
    """How a state's first hand is dealt."""

    rules: Rules
    is_one_hand: bool
    dealer: int = 0
    score: tuple[int, int] = (0, 0)

    def __deepcopy__(self, _: object) -> Self:
        return self  # it never changes, and OpenSpiel clones a state by a deep copy


class _HandHistory(NamedTuple):
    """A hand, and how it came about. Its stock is in no order until cards are drawn."""

    hand: Hand
    received: tuple[tuple[str, ...], ...]  # by seat: the five cards dealt, then those drawn
    moves: tuple[tuple[int, Phase, str], ...] = ()  # seat, phase, action

    def __deepcopy__(self, _: object) -> Self:
        return self  # as for `_Start`

    def after(self, action: str, drawn: Sequence[str] = ()) -> "_HandHistory":
        before = self.hand
        hand = before.copy()
        received = self.received
        if drawn:
            hand.stock = (*drawn, *(card for card in hand.stock if card not in drawn))
        hand.apply(action)
        if drawn:
            gained = (names(now & ~then) for now, then in zip(hand.held, before.held, strict=True))
            received = tuple((*old, *new) for old, new in zip(received, gained, strict=True))
        return _HandHistory(hand, received, (*self.moves, (before.turn, before.phase, action)))

    def recalled_by(self, seat: int) -> str:
        """All that this player has seen of the hand, in order."""
        cards = self.received[seat]
        role = "dealer" if self.hand.dealer == seat else "elder"
        words = [f"{role} with {' '.join(cards[:5])}", f"turned {self.hand.turned}"]
        for mover, phase, action in self.moves:
            if phase is Phase.DISCARD:
                words.append(f"discard {action if mover == seat else discard_size(action)}")
            elif mover == seat or action != "conceal":
                words.append(action)
        return f"{', '.join(words)}; drew {' '.join(cards[5:]) or 'none'}"


class EcarteState(pyspiel.State):
    """A game in play. A chance outcome is a place in `DECK`, and an action one in `ACTIONS`."""

    def __init__(self, game: EcarteGame, start: _Start) -> None:
        super().__init__(game)
        self._start = start
        self._histories: tuple[_HandHistory, ...] = ()
        self._cards_due = _DEALT  # chance nodes before the engine can go on
        self._cards: tuple[str, ...] = ()  # that chance has given since the engine last moved
        self._drawing_action = ""  # the action that waits for those cards, unless they are a deal

    def __str__(self) -> str:
        lines = [one.recalled_by(seat) for one in self._histories for seat in (0, 1)]
        return "\n".join([*lines, " ".join([self._drawing_action, *self._cards])]).strip()

    def current_player(self) -> int:
        if self._cards_due:
            return pyspiel.PlayerId.CHANCE
        return self._hand.turn if self._hand.legal else pyspiel.PlayerId.TERMINAL

    def is_terminal(self) -> bool:
        return not self._cards_due and self._hand.over

    def returns(self) -> list[float]:
        if not self.is_terminal():
            return [0.0, 0.0]
        lead = self._hand.score[0] - self._hand.score[1]
        worth = lead if self._start.is_one_hand else 1 if lead > 0 else -1
        return [worth, -worth]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        pile = self._pile
        left = [n for n, card in enumerate(DECK) if card in pile and card not in self._cards]
        return [(outcome, 1 / len(left)) for outcome in left]

    def view(self, player: int | None = None) -> View:
        """What a player sees, as a bot of the arena is given it. By default, the one on turn."""
        return self._hand.view(player)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "EcarteState":
        """A state that this player cannot tell from this one. Hidden cards are dealt uniformly."""
        if self._cards_due:
            raise ValueError("a chance node cannot be resampled")
        rng = Random(sampler())
        sample = EcarteState(self.get_game(), self._start)
        for hand, received, moves in self._histories:
            view = hand.view(player)
            is_king_due = hand.phase is Phase.KING
            discards = [a for seat, phase, a in moves if seat == player and phase is Phase.DISCARD]
            theirs = _guess_theirs(view, rng, holds_king=is_king_due and hand.turn != player)
            actions = [_DISCARD if phase is Phase.DISCARD else action for _, phase, action in moves]
            holdings = by_seat([_Holding(received[player], discards), theirs], player)
            sample._replay(view.turned, holdings, actions, is_king_due)
        return sample

    @property
    def _hand(self) -> Hand:
        return self._histories[-1].hand

    @property
    def _pile(self) -> Sequence[str]:
        """The cards that chance is drawing from."""
        return self._hand.stock if self._drawing_action else DECK

    def _legal_actions(self, player: int) -> list[int]:
        return action_mask(self.view()).nonzero()[0].tolist()

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"deal {DECK[action]}"
        is_legal = player == self.current_player() and action in self._legal_actions(player)
        return action_of(action, self.view()) if is_legal else ACTIONS[action]

    def _apply_action(self, action: int) -> None:
        if self._cards_due:
            self._take_card(DECK[action])
            return
        spelled = action_of(action, self.view())
        history = self._histories[-1].after(spelled)
        self._cards_due = len(self._hand.stock) - len(history.hand.stock)
        if self._cards_due:
            self._drawing_action = spelled
        else:
            self._go_on((*self._histories[:-1], history))

    def _take_card(self, card: str) -> None:
        if card in self._cards or card not in self._pile:
            raise ValueError(f"{card} has already been dealt")
        self._cards += (card,)
        self._cards_due -= 1
        if self._cards_due:
            return
        if self._drawing_action:
            *earlier, last = self._histories
            self._go_on((*earlier, last.after(self._drawing_action, self._cards)))
            return
        deck = (*self._cards, *(card for card in DECK if card not in self._cards))
        rules, _, dealer, score = self._start
        hand = self._hand.next(deck) if self._histories else Hand(deck, rules, dealer, score)
        self._go_on((*self._histories, _HandHistory(hand, tuple(map(names, hand.held)))))

    def _go_on(self, histories: tuple[_HandHistory, ...]) -> None:
        """Take the engine's new position, and start the next deal if one is due."""
        self._histories = histories
        self._cards = ()
        self._drawing_action = ""
        if self._hand.over and self._hand.winner is None and not self._start.is_one_hand:
            self._cards_due = _DEALT

    def _replay(
        self, turned: str, holdings: Sequence["_Holding"], actions: Iterable[str], is_king_due: bool
    ) -> None:
        """Deal a hand and play these actions. Whoever has not declared the king conceals it."""
        dealer = 1 - self._hand.dealer if self._histories else self._start.dealer
        for card in *holdings[1 - dealer].received[:5], *holdings[dealer].received[:5], turned:
            self.apply_action(DECK.index(card))
        draws = [iter(holding.received[5:]) for holding in holdings]
        discards = [iter(holding.discards) for holding in holdings]
        for action in actions:
            if action != "declare":
                self._conceal_king()
            if action == "conceal":
                continue
            seat = self._hand.turn
            drawer = seat if action == _DISCARD else 1 - seat  # accepting lets the elder draw
            spelled = next(discards[seat]) if action == _DISCARD else action
            self.apply_action(index_of(spelled, self.view()))
            while self._drawing_action:
                self.apply_action(DECK.index(next(draws[drawer])))
        if not is_king_due:
            self._conceal_king()

    def _conceal_king(self) -> None:
        if self._hand.phase is Phase.KING:
            self.apply_action(ACTIONS.index("conceal"))


class _Observer:
    """OpenSpiel's observer of one player. Only its string can have perfect recall."""

    def __init__(self, has_perfect_recall: bool) -> None:
        self._has_perfect_recall = has_perfect_recall
        self.tensor = np.zeros(OBSERVATION_SIZE, np.float32)
        self.dict = {name: self.tensor[part] for name, part in FEATURES.items()}

    def set_from(self, state: EcarteState, player: int) -> None:
        self.tensor[:] = observation(state.view(player)) if state._histories else 0

    def string_from(self, state: EcarteState, player: int) -> str:
        if self._has_perfect_recall:
            return "\n".join(history.recalled_by(player) for history in state._histories)
        return str(state.view(player).fields) if state._histories else ""


class _Holding(NamedTuple):
    """One player's cards through a hand."""

    received: Sequence[str]  # the five cards dealt, then those drawn
    discards: Sequence[str]  # as actions. The last may have been only offered


def _guess_theirs(view: View, rng: Random, holds_king: bool = False) -> _Holding:
    """Cards for the opponent that fit the view."""
    known = shown_by_opponent(view)
    if holds_king:
        known |= bits(["K" + view.trump])
    kept = [*names(known), *rng.sample(names(possible_bits(view) & ~known), 5 - known.bit_count())]
    return _guess_order(view, 1, kept, names(unseen_bits(view) & ~bits(kept)), rng)


def _guess_order(
    view: View, side: int, kept: Sequence[str], thrown_from: Sequence[str], rng: Random
) -> _Holding:
    """Exchanges of the right sizes that end with the five cards `kept`. Side 0 is the viewer."""
    sizes = [exchange[side] for exchange in view.exchanges]
    offer = []
    if view.offered and view.dealer == bool(side):  # the elder, in an unfinished round
        if view.stock < _STOCK - sum(map(sum, view.exchanges)):
            sizes.append(view.offered)
        else:
            offer = [" ".join(rng.sample(kept, view.offered))]
    thrown = rng.sample(thrown_from, sum(sizes))
    held = list(kept)
    drawn: list[str] = []
    discards: list[str] = []
    for size in reversed(sizes):
        rng.shuffle(held)
        discard = [thrown.pop() for _ in range(size)]
        drawn = held[:size] + drawn
        held = held[size:] + discard
        discards.insert(0, " ".join(discard) or "none")
    return _Holding(held + drawn, discards + offer)


def _actions_seen(view: View) -> list[str]:
    """The actions of the hand so far, from the view of the player on turn."""
    exchange = [
        STAGE_WORDS[stage][said] if stage in STAGE_WORDS else _DISCARD
        for stage, said in exchange_steps(view)
    ]
    king = ["declare"] if view.king else []
    return [*exchange, *king, *(card for _, card in view.played)]


def state_of(view: View, episode: str = "game") -> EcarteState:
    """A state that fits the view of the player on turn, who is player 0 if they dealt.

    It starts with this hand. What the view does not show is drawn with `view.rng`: the hidden
    cards, and the order in which the player's own cards came and went.
    """
    game = _game(episode)
    seat = 0 if view.dealer else 1
    elders, dealers = (0, 0) if game.is_one_hand else score_at_deal(view)
    state = EcarteState(game, _Start(view.rules, game.is_one_hand, 0, (dealers, elders)))
    mine = _guess_order(view, 0, my_final_cards(view), view.discarded, view.rng)
    holdings = by_seat([mine, _guess_theirs(view, view.rng)], seat)
    state._replay(view.turned, holdings, _actions_seen(view), view.phase is Phase.KING)
    return state


@cache
def _game(episode: str) -> EcarteGame:
    return EcarteGame({"episode": episode})


class OpenSpielBot(Bot):
    """A bot of the arena that decides on OpenSpiel's states. A subclass defines `step`."""

    episode = "game"  # the game's parameter

    def step(self, state: EcarteState, rng: np.random.RandomState) -> int:
        """One of `state.legal_actions()`. `rng` is seeded from the request."""
        raise NotImplementedError(f"{type(self).__name__} must define step(state, rng)")

    def _act(self, view: View) -> Any:
        state = state_of(view, self.episode)
        return action_of(self.step(state, np.random.RandomState(view.seed)), view)

    propose = accept = discard = declare_king = play = _act


pyspiel.register_game(_GAME_TYPE, EcarteGame)
