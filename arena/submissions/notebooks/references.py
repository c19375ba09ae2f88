"""Which objects a value may share with which names, so that a change to one reaches the other.

All that is known of a value is its *refs*: the ways in which it may be related to named objects.

    a          IS a
    a.bar      IS_PART_OF a, under "bar"
    [a]        HOLDS a
    Model()    RUNS Model
    len(a)     has none

To append to the first two changes `a`. To append to the third does not, but to change its item may.
"""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Relation(Enum):
    IS = auto()
    IS_PART_OF = auto()  # or is the whole
    HOLDS = auto()  # it is another object, with that one or a part of it inside
    RUNS = auto()  # it has that one's code, as an object has its class's


class Ref(NamedTuple):
    """How a value may be related to the object that a name stands for."""

    relation: Relation
    name: str
    attribute: str = ""  # under which the part is, or the object is held, if that is known


Refs = set[Ref]


def itself(name: str) -> Refs:
    """The refs of a bare name."""
    return {Ref(Relation.IS, name)}


def parts(refs: Iterable[Ref], attribute: str = "") -> Refs:
    """The refs of an item of a value, or of one of its attributes."""
    found = set()
    for ref in refs:
        if ref.relation is Relation.IS:
            found.add(Ref(Relation.IS_PART_OF, ref.name, attribute))
        elif ref.relation is not Relation.HOLDS:
            found.add(ref)
        elif not attribute or ref.attribute in ("", attribute):  # it may be what is held
            found.add(Ref(Relation.IS_PART_OF, ref.name))
    return found


def holding(refs: Iterable[Ref], attribute: str = "") -> Refs:
    """The refs of an object that has a value in it."""
    return {
        ref if ref.relation is Relation.RUNS else Ref(Relation.HOLDS, ref.name, attribute)
        for ref in refs
    }


def touched(refs: Iterable[Ref]) -> Refs:
    """Those of a value's refs whose objects change when the value does."""
    return {ref for ref in refs if ref.relation in (Relation.IS, Relation.IS_PART_OF)}


def substituted(ref: Ref, meaning: Refs) -> Refs:
    """The same relation, to a value with the refs `meaning` in the place of the ref's name."""
    match ref.relation:
        case Relation.IS:
            return meaning
        case Relation.IS_PART_OF:
            return parts(meaning, ref.attribute)
        case Relation.HOLDS:
            return holding(meaning, ref.attribute)
    return {Ref(Relation.RUNS, other.name) for other in meaning}


class Sources(defaultdict[str, Refs]):
    """For each name, the refs of whatever was assigned to it or put into it."""

    def __init__(self) -> None:
        super().__init__(set)

    def follow(self, refs: Iterable[Ref]) -> Refs:
        """The refs, and all that they lead to."""
        found = set(refs)
        waiting = list(found)
        while waiting:
            ref = waiting.pop()
            new = substituted(ref, self.get(ref.name, set())) - found
            found |= new
            waiting += new
        return found

    def put_into(self, targets: Iterable[Ref], refs: Refs) -> None:
        """Note what a value has come to hold. So does anything of which that value is a part."""
        held = refs - touched(refs)
        if not held:
            return
        for target in touched(targets):
            is_whole = target.relation is Relation.IS
            self[target.name] |= held if is_whole else holding(held, target.attribute)
