"""All that scoring needs to know of a term's positions, worked out when a page is indexed.

For each token, pair of tokens and word, that is how many of its mentions count on each page, and
the zones that it stands in. Each is a file of columns. Most terms stand only in a page's content,
and then the page has no entry for their zones.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, run_lengths, run_starts
from seospider.core.text import fingerprint
from seospider.index.document import TermField, Zone
from seospider.index.weights import CROWDED, MOST_MENTIONS, PASTED, STUFFED
from seospider.index.whoosh.columns import Column, Entries, Keys
from seospider.index.whoosh.inversion import Occurrences
from seospider.index.whoosh.schema import EXACT_TERMS, zones_of

# A set of zones is a number with a bit for each. No address is scored, which frees that bit.
IS_STUFFED = 1 << Zone.ADDRESS
SCORED_ZONES = IS_STUFFED - 1
TEXT_ZONES = 1 << Zone.TITLE | 1 << Zone.CONTENT
MENTION_TYPE, ZONES_TYPE = "u1", "<u2"
_MIXER = 0x9E3779B97F4A7C15  # odd, so multiplying by it loses nothing


class Mentions(NamedTuple):
    """One term, on every page that has it."""

    counts: Column  # in the title and content
    zones: Column  # always sparse

    @property
    def nbytes(self) -> int:
        return self.counts.nbytes + self.zones.nbytes


class Tally(NamedTuple):
    """A row for each term on each page."""

    terms: Ints
    pages: Ints
    counts: NDArray[np.uint8]
    zones: NDArray[np.uint16]

    @classmethod
    def of(cls, terms: Ints, found: Ints, field: str) -> "Tally":
        """Given occurrences, by term, and the number of each one's term."""
        zones = zones_of(found)
        if len(zones) and zones.max() == Zone.ADDRESS:
            scored = zones != Zone.ADDRESS
            terms, found, zones = terms[scored], found[scored], zones[scored]
        starts = run_starts(terms << 32 | found >> 32)
        gaps = np.diff(found, prepend=0)
        gaps[starts] = PASTED
        crowded = gaps <= CROWDED.get(field, 0)
        crowded[1:] |= (gaps[1:] == gaps[:-1]) & (gaps[1:] < PASTED)
        in_text = zones <= Zone.CONTENT
        counts = np.add.reduceat(in_text & ~crowded, starts, dtype=np.int32)
        repeats = np.add.reduceat(in_text & crowded, starts, dtype=np.int32)
        sets = np.bitwise_or.reduceat(np.uint16(1) << zones, starts)
        stuffed = (repeats >= STUFFED) & (repeats > counts)
        counts[stuffed] = 1
        sets[stuffed] |= IS_STUFFED
        counts = np.minimum(counts, MOST_MENTIONS).astype(np.uint8)
        return cls(terms[starts], found[starts] >> 32, counts, sets)

    def rows(self) -> Iterator[tuple[Ints, NDArray[np.generic]]]:
        """Those of the counts and those of the zones, each with its values."""
        for values, kept in (
            (self.counts, self.counts > 0),
            (self.zones, self.zones != 1 << Zone.CONTENT),
        ):
            yield np.flatnonzero(kept), values[kept]

    def as_mentions(self) -> Mentions:
        """For a tally of one term."""
        return Mentions(*(Column(self.pages[rows], values) for rows, values in self.rows()))


def is_tallied(tokens: Sequence[str]) -> bool:
    """Whether the files have this run of tokens. Pairs with punctuation are seldom asked for."""
    return len(tokens) == 1 or (len(tokens) == 2 and all(map(str.isalnum, tokens)))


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
            for entries, (rows, values) in zip((counts, zones), tally.rows(), strict=True):
                sizes = np.bincount(tally.terms[rows], minlength=len(keys))
                entries.append(Entries(keys, sizes, tally.pages[rows], values))
    return counts, zones


def _tallies(field: str, occurrences: Occurrences) -> Iterator[tuple[Keys, Tally]]:
    terms, numbers, found, order = occurrences
    keys = np.array([_fingerprint(field, term) for term in terms], np.uint64)
    yield keys, Tally.of(numbers[order].astype(np.int64), found[order], field)
    if field == TermField.CHARS:
        paired = np.array([term.isalnum() for term in terms], bool)[numbers]
        paired[1:] &= paired[:-1].copy() & (np.diff(found) == 1)
        # The second tokens are in order already, and a stable sort by the first keeps that.
        seconds = order[paired[order] & (order > 0)]
        firsts = seconds[np.argsort(numbers[seconds - 1], kind="stable")] - 1
        starts = run_starts(numbers[firsts].astype(np.int64) << 32 | numbers[firsts + 1])
        pairs = np.arange(len(starts)).repeat(run_lengths(starts, len(firsts)))
        first, second = (keys[numbers[firsts[starts] + step]] for step in (0, 1))
        yield first * np.uint64(_MIXER) + second, Tally.of(pairs, found[firsts], field)
