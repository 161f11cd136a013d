"""The tally of each term as two files of columns: its counts, and its zones.

Most terms stand only in a page's content, and then the page has no entry for their zones.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, run_lengths, run_starts
from seospider.core.text import fingerprint
from seospider.index.analysis.inversion import Occurrences
from seospider.index.analysis.tally import Tally, pairable, tally_pairs, tally_terms
from seospider.index.document import MANY_VALUED, Document, TermField, Zone
from seospider.index.whoosh.columns import Column, Entries, Keys

MENTION_TYPE, ZONES_TYPE = "u1", "<u2"
_MIXER = 0x9E3779B97F4A7C15  # odd, so multiplying by it loses nothing


class Mentions(NamedTuple):
    """One term, on every page that has it."""

    counts: Column  # in the title and content
    zones: Column  # always sparse

    @property
    def nbytes(self) -> int:
        return self.counts.nbytes + self.zones.nbytes

    @classmethod
    def of(cls, tally: Tally) -> "Mentions":
        """For a tally of one term."""
        return cls(*(Column(tally.pages[rows], values) for rows, values in _rows(tally)))


def _rows(tally: Tally) -> Iterator[tuple[Ints, NDArray[np.generic]]]:
    """Those of the counts and those of the zones, each with its values."""
    for values, kept in (
        (tally.counts, tally.counts > 0),
        (tally.zones, tally.zones != 1 << Zone.CONTENT),
    ):
        yield np.flatnonzero(kept), values[kept]


@lru_cache(maxsize=50_000)
def _fingerprint(field: str, token: str) -> int:
    return fingerprint(field, token) % 2**64


def key_of(field: str, tokens: Sequence[str]) -> int:
    first, *second = (_fingerprint(field, token) for token in tokens)
    return (first * _MIXER + second[0]) % 2**64 if second else first


def exact_key(field: str, value: str) -> int:
    """For a value of an exact field that holds many, and so does not fit in doc values."""
    return _fingerprint(f"exact {field}", value)


def exact_entries(numbers: Sequence[int], documents: Sequence[Document]) -> Entries:
    pages = defaultdict(list)
    for number, document in zip(numbers, documents, strict=True):
        for pair in {pair for field in MANY_VALUED for pair in field.values(document)}:
            pages[exact_key(*pair)].append(number)
    listed = np.array([page for of_key in pages.values() for page in of_key], np.uint16)
    counts = np.array([*map(len, pages.values())], np.int64)
    return Entries(np.array([*pages], np.uint64), counts, listed, np.ones_like(listed, np.uint8))


def entries_of(fields: Mapping[TermField, Occurrences]) -> tuple[list[Entries], list[Entries]]:
    """What a segment's two files hold: the counts, and the zones."""
    counts: list[Entries] = []
    zones: list[Entries] = []
    for field, occurrences in fields.items():
        for keys, tally in _tallies(field, occurrences):
            for entries, (rows, values) in zip((counts, zones), _rows(tally), strict=True):
                terms, pages = tally.terms[rows], tally.pages[rows].astype(np.uint16)
                starts = run_starts(terms)
                sizes = run_lengths(starts, len(terms))
                entries.append(Entries(keys[terms[starts]], sizes, pages, values))
    return counts, zones


def _tallies(field: str, occurrences: Occurrences) -> Iterator[tuple[Keys, Tally]]:
    keys = np.array([_fingerprint(field, term) for term in occurrences.terms], np.uint64)
    is_pairable = pairable(occurrences.terms)
    for part in occurrences.parts():
        yield keys, tally_terms(field, part)
        if field == TermField.CHARS:
            first, second, tally = tally_pairs(part, is_pairable)
            yield keys[first] * np.uint64(_MIXER) + keys[second], tally
