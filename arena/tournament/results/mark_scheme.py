"""What a results folder remembers of its marks: the thresholds, and who is marked."""

from dataclasses import dataclass

from arena.game.match.pairing import Player

YARDSTICK = "yardstick/"  # starts a yardstick's name. No entrant's file can be called that


@dataclass(frozen=True)
class Threshold:
    mark: str | int | float
    yardstick: Player
    wins: float  # the share of the games against it that earns the mark

    @property
    def against(self) -> str:
        return self.yardstick.name.removeprefix(YARDSTICK)


@dataclass(frozen=True)
class MarkedPerson:
    """Someone who has a row in the marks. The members of a team have the same player."""

    name: str
    id: str | None  # the one that the marks show
    entrant: str  # the name of their bot or team
    player: Player | None  # None if they have no bot that can play
    reason: str = ""  # why they have none
    # What a roster or an export says is their own. Without these, `id` is only the number in a
    # file's name, which may as well be a group's.
    ids: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    late: bool = False


@dataclass(frozen=True)
class MarkScheme:
    thresholds: tuple[Threshold, ...] = ()  # from low to high
    people: tuple[MarkedPerson, ...] = ()
