"""Conditions on documents, as data. A back end translates them into its own queries."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Self, TypeAlias

from msgspec import Struct

from seospider.core.text import tokens
from seospider.index.document import Zone
from seospider.index.query.terms import Term


class _Condition(Struct, frozen=True, cache_hash=True):
    """A struct, since a search makes, compares and hashes hundreds and a dataclass is slow."""


class Phrase(_Condition, frozen=True):
    """These tokens stand in a row in one of the zones. No document has an empty phrase."""

    tokens: tuple[str, ...]
    zones: tuple[Zone, ...]
    at_start: bool = False  # they are the zone's first tokens

    @classmethod
    def of(cls, folded: str, *zones: Zone, at_start: bool = False) -> Self:
        return cls(tuple(tokens(folded)), zones, at_start)


class Word(_Condition, frozen=True):
    """The `words` field has this term."""

    word: str


class LooseText(_Condition, frozen=True):
    """One reading of the text collects `VOTES_FOR_A_HIT`, by the rule in `query/terms.py`."""

    readings: tuple[Mapping[Term, int], ...]  # terms and votes: as typed, then of each synonym


class Equals(_Condition, frozen=True):
    """An exact field has this value, perhaps among others."""

    field: str
    value: str | int | bool


class Among(_Condition, frozen=True):
    """An exact field that holds many strings has one of these, of which there may be thousands."""

    field: str
    values: frozenset[str]


class Between(_Condition, frozen=True):
    """An exact field has a date in this range, ends included, to the second."""

    field: str
    first: datetime = datetime.min
    last: datetime = datetime.max


class AllOf(_Condition, frozen=True):
    conditions: tuple["Condition", ...]


class AnyOf(_Condition, frozen=True):
    conditions: tuple["Condition", ...]


class Not(_Condition, frozen=True):
    condition: "Condition"


class AtLeast(_Condition, frozen=True):
    """The weights of the conditions that a document meets add up to `least` or more."""

    weights: tuple[tuple["Condition", float], ...]
    least: float


Condition: TypeAlias = (
    Phrase | Word | LooseText | Equals | Among | Between | AllOf | AnyOf | Not | AtLeast
)

EVERYTHING, NOTHING = AllOf(()), AnyOf(())
WAS_READ = Equals("address_only", False)


def all_of(*conditions: Condition) -> Condition:
    parts: list[Condition] = []
    for one in conditions:
        parts += one.conditions if type(one) is AllOf else (one,)
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


@lru_cache(maxsize=256)  # each step of a search asks for the same few
def roughly(folded: str, *zones: Zone) -> Condition:
    """The text's pairs of tokens stand in the zones, and so do the tokens beside its punctuation.
    That is nearly always the phrase, and a back end needs no positions to check it."""
    row = tuple(tokens(folded))
    pairs = [pair for pair in pairwise(row) if pair[0].isalnum() and pair[1].isalnum()]
    runs = [*pairs, *zip(sorted(set(row).difference(*pairs)))]
    if pairs and runs[1:]:
        return AllOf(tuple([Phrase(run, zones) for run in runs]))
    return Phrase(row, zones)


def any_of(*conditions: Condition) -> Condition:
    parts: list[Condition] = []
    for one in conditions:
        parts += one.conditions if type(one) is AnyOf else (one,)
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def leaves_of(conditions: Iterable[Condition]) -> list[Condition]:
    """All the nested conditions that are not themselves made of other conditions."""
    leaves, left = [], [*conditions]
    for one in left:
        if type(one) is AllOf or type(one) is AnyOf:
            left += one.conditions
        elif type(one) is Not:
            left.append(one.condition)
        elif type(one) is AtLeast:
            left += [part for part, _ in one.weights]
        else:
            leaves.append(one)
    return leaves
