"""The tally of each term as two files of columns: its counts, and its zones.

Most terms stand only in a page's content, and then the page has no entry for their zones.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints
from seospider.core.text import fingerprint
from seospider.index.analysis.inversion import Occurrences
from seospider.index.analysis.tally import Tally, tally_pairs, tally_terms
from seospider.index.document import TermField, Zone
from seospider.index.whoosh.columns import Column, Entries, Keys
from seospider.index.whoosh.schema import EXACT_TERMS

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


def entries_of(fields: Mapping[str, Occurrences]) -> tuple[list[Entries], list[Entries]]:
    """What a segment's two files hold: the counts, and the zones."""
    counts: list[Entries] = []
    zones: list[Entries] = []
    for field in (*TermField, EXACT_TERMS):
        for keys, tally in _tallies(field, fields[field]):
            for entries, (rows, values) in zip((counts, zones), _rows(tally), strict=True):
                sizes = np.bincount(tally.terms[rows], minlength=len(keys))
                entries.append(Entries(keys, sizes, tally.pages[rows], values))
    return counts, zones


def _tallies(field: str, occurrences: Occurrences) -> Iterator[tuple[Keys, Tally]]:
    keys = np.array([_fingerprint(field, term) for term in occurrences.terms], np.uint64)
    yield keys, tally_terms(field, occurrences)
    if field == TermField.CHARS:
        first, second, tally = tally_pairs(occurrences)
        yield keys[first] * np.uint64(_MIXER) + keys[second], tally
