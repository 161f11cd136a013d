"""All that scoring needs to know of a term's positions, worked out when a page is indexed.

For each token, pair of tokens and word, that is how many of its mentions count on each page, and
the zones that it stands in.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Floats, Ints, Mask, run_lengths, run_starts
from seospider.index.analysis.inversion import Occurrences, zones_of
from seospider.index.document import TermField, Zone
from seospider.index.weights import CROWDED, MOST_MENTIONS, PASTED, STUFFED, ZONE_BONUSES

# A set of zones is a number with a bit for each. No address is scored, which frees that bit.
IS_STUFFED = 1 << Zone.ADDRESS
SCORED_ZONES = IS_STUFFED - 1
TEXT_ZONES = 1 << Zone.TITLE | 1 << Zone.CONTENT


class Tally(NamedTuple):
    """A row for each term on each page."""

    terms: Ints
    pages: Ints
    counts: NDArray[np.uint8]
    zones: NDArray[np.uint16]

    @classmethod
    def of(cls, terms: Ints, found: Ints, field: str) -> "Tally":
        """`found` has occurrences sorted by term, and `terms` the term number of each."""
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


def is_tallied(tokens: Sequence[str]) -> bool:
    """Whether an index has this run of tokens. Pairs with punctuation are seldom asked for."""
    return len(tokens) == 1 or (len(tokens) == 2 and all(map(str.isalnum, tokens)))


def tally_terms(field: str, occurrences: Occurrences) -> Tally:
    _, numbers, found, order = occurrences
    return Tally.of(numbers[order].astype(np.int64), found[order], field)


def pairable(terms: Sequence[str]) -> Mask:
    """Which terms can be part of a tallied pair."""
    return np.array([*map(str.isalnum, terms)], bool)


def tally_pairs(occurrences: Occurrences, is_pairable: Mask) -> tuple[Ints, Ints, Tally]:
    """The numbers of each pair's first and second tokens, and the tally of those pairs."""
    numbers, found, order = occurrences.numbers, occurrences.found, occurrences.order.astype(int)
    firsts = order[is_pairable[numbers[order]] & (found[order] - found[order - 1] == 1)] - 1
    firsts = firsts[is_pairable[numbers[firsts]]]
    # The second tokens are in order already, and a stable sort by the first keeps that.
    firsts = firsts[np.argsort(numbers[firsts], kind="stable")]
    starts = run_starts(numbers[firsts].astype(np.int64) << 32 | numbers[firsts + 1])
    pairs = np.arange(len(starts)).repeat(run_lengths(starts, len(firsts)))
    first, second = (numbers[firsts[starts] + step].astype(np.int64) for step in (0, 1))
    return first, second, Tally.of(pairs, found[firsts], TermField.CHARS)


def _bonuses_by_zones() -> Floats:
    sets = np.arange(1 << len(Zone))
    # Side text only stands in for a term that the main text lacks.
    sets[sets & TEXT_ZONES > 0] &= ~(1 << Zone.ASIDE)
    sets[sets & IS_STUFFED > 0] = 0
    return np.column_stack([bonus * (sets >> zone & 1) for zone, bonus in ZONE_BONUSES.items()])


BONUSES = _bonuses_by_zones()  # a row for each set of zones, with the bonus that each then gives
