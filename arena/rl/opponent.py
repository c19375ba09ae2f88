"""The opponent of a Gymnasium environment, in a form that can be pickled."""

import os
import pickle
import sys
from collections.abc import Mapping
from typing import Any

import cloudpickle

from arena.game.engine.rules import Rules
from arena.game.match.seat import Seat
from arena.tools.api.players import AnyBot, Contestant, contestant


class Opponent:
    """Any bot that `arena.play` takes, in one seat.

    A copy of an object keeps its state. A bot that is named, such as by a path, starts afresh.
    Either is only loaded when it has to play, since `SubprocVecEnv` makes copies that never do.
    """

    def __init__(self, bot: AnyBot, rules: Rules, seat_number: int) -> None:
        self._rules = rules
        self._seat_number = seat_number
        self._named = bot if isinstance(bot, str | os.PathLike | Mapping) else None
        self._pickled = b""
        self._contestant: Contestant | None = contestant(bot, rules)
        self._seat: Seat | None = None

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_contestant": None, "_seat": None}
        if self._named is None and self._contestant:
            state["_pickled"] = _dumps(self._contestant)
        return state

    def new_game(self) -> None:
        self._seat = None

    def seat(self) -> Seat:
        """Its seat in the current game. Call this within `faults_as_errors`."""
        if self._seat is None:
            self._contestant = self._contestant or self._load()
            self._seat = self._contestant.seat(self._seat_number)
        return self._seat

    def close(self) -> None:
        if self._contestant:
            self._contestant.close()

    def _load(self) -> Contestant:
        if self._named is not None:
            return contestant(self._named, self._rules)
        loaded: Contestant = pickle.loads(self._pickled)
        return loaded


def _dumps(bot: Contestant) -> bytes:
    """Pickle it with the code of lambdas, local classes and all that `arena.load_bot` loaded."""
    for name, module in sys.modules.copy().items():
        if name.startswith("_bot_"):
            cloudpickle.register_pickle_by_value(module)
    pickled: bytes = cloudpickle.dumps(bot)
    return pickled
