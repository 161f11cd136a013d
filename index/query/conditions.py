"""Conditions on documents, as data. A back end translates them into its own queries."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import chain, pairwise
from typing import Self, TypeAlias

from msgspec import Struct

from seospider.core.personal_data import ungrouped
from seospider.core.text import fold, tokens
from seospider.index.document import FILTERS, Zone
from seospider.index.query.terms import Term


class _Condition(Struct, frozen=True, cache_hash=True):
    """A search makes, compares and hashes hundreds, which a dataclass is slow to do."""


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

    readings: tuple[Mapping[Term, int], ...]  # terms and votes: as typed, then with synonyms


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


def roughly(folded: str, *zones: Zone) -> Condition:
    """The text's pairs of tokens stand in the zones, and so do the tokens beside its punctuation.
    That is nearly always the phrase, and a back end needs no positions to check it."""
    phrase = Phrase.of(folded, *zones)
    pairs = [pair for pair in pairwise(phrase.tokens) if all(map(str.isalnum, pair))]
    alone = set(phrase.tokens).difference(*pairs)
    runs = [*pairs, *zip(sorted(alone))]
    return all_of(*(Phrase(run, zones) for run in runs)) if pairs and runs[1:] else phrase


def any_of(*conditions: Condition) -> Condition:
    parts: list[Condition] = []
    for one in conditions:
        parts += one.conditions if type(one) is AnyOf else (one,)
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def tokens_in(condition: Condition) -> Iterator[str]:
    """Every token that it looks for, or that stands in the value of a filter."""
    match condition:
        case Phrase():
            yield from condition.tokens
        case Word(word):
            yield from tokens(word)
        case Equals(field, str(value)) if field.partition(".")[0] in FILTERS:
            yield from tokens(ungrouped(fold(value)))
        case LooseText(readings):
            yield from (token for terms in readings for term in terms for token in term.tokens)
        case AllOf(parts) | AnyOf(parts):
            yield from chain.from_iterable(map(tokens_in, parts))
        case Not(part):
            yield from tokens_in(part)
        case AtLeast(weights):
            yield from chain.from_iterable(tokens_in(part) for part, _ in weights)
