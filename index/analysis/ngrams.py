"""How often each run of one, two or three Chinese characters occurs in some pages.

Positions would give the same counts, but only by reading a posting list for each of the thousands
of guesses that one query needs. Here a guess costs a binary search. A character is a 15-bit
symbol, a gram is its symbols side by side, and the table is one sorted array of `gram, count`.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from seospider.core.arrays import Ints, run_lengths, run_starts
from seospider.index.analysis.words import HAN

SYMBOL_BITS = 15
NO_SYMBOL = 0  # anything but a Chinese character; a gram that ends in it never occurs
_BEFORE_FIRST, _LAST = ord(HAN[0]) - 1, ord(HAN[-1])
_COUNT_BITS = 63 - 3 * SYMBOL_BITS
_MOST = 2**_COUNT_BITS - 1
_FEW = 100  # grams, which take less time to look up than to sort
# The tables are merged once separate lookups have cost about as much as merging would, provided
# that the result takes no more than 32 MB.
_MERGED_IN_A_CALL, _MOST_MERGED = 4_000, 4_000_000  # entries
_END = np.array([2**63 - 1])  # above every gram, so that no search runs off the table


def symbols_of(folded: str) -> Ints:
    codes = np.frombuffer(folded.encode("utf-32-le"), "<u4").astype(np.int64)
    return np.where((codes > _BEFORE_FIRST) & (codes <= _LAST), codes - _BEFORE_FIRST, NO_SYMBOL)


def character_of(symbol: int) -> str:
    return chr(symbol + _BEFORE_FIRST)


def ngrams_of(symbols: Ints, length: int) -> Ints:
    """The gram that starts at each place."""
    grams = symbols
    for shift in range(1, length):
        grams = grams[:-1] << SYMBOL_BITS | symbols[shift:]
    return grams


def ngram_table(folded_texts: Iterable[str]) -> Ints:
    each = (symbols_of(f"{text}\n").astype(np.uint16) for text in folded_texts)
    symbols = np.concatenate([np.empty(0, np.uint16), *each])
    parts, whole = [], symbols != NO_SYMBOL
    for length in (1, 2, 3):  # longer grams are larger numbers, so the parts come in order
        grams = symbols[: len(whole)][whole].astype(np.int32 if length < 3 else np.int64)
        for shift in range(1, length):
            grams <<= SYMBOL_BITS
            grams |= symbols[shift : shift + len(whole)][whole]
        grams.sort()
        starts = run_starts(grams)
        counts = np.minimum(run_lengths(starts, len(grams)), _MOST)
        parts.append(grams[starts].astype(np.int64) << _COUNT_BITS | counts)
        whole = whole[:-1] & whole[1:]
    return np.concatenate([*parts, _END])


def merged_table(tables: Sequence[Ints], limit: int | None = None) -> Ints:
    """The sum of the tables, less the rarest grams if there are more than `limit`."""
    entries = np.sort(np.concatenate([table[:-1] for table in tables]), kind="stable")
    starts = run_starts(entries >> _COUNT_BITS)
    counts = np.minimum(np.add.reduceat(entries & _MOST, starts), _MOST)
    merged = entries[starts] & ~_MOST | counts
    if limit is not None and len(merged) > limit:
        merged = merged[counts > np.partition(counts, -limit - 1)[-limit - 1]]
    return np.concatenate([merged, _END])


def table_without(table: Ints, part: Ints) -> Ints:
    """`part` is the table of some of the texts that `table` counts."""
    counts = table & _MOST
    places = table.searchsorted(part[:-1] & ~_MOST)
    counts[places] -= part[:-1] & _MOST
    return np.concatenate([(table & ~_MOST | counts)[:-1][counts[:-1] > 0], _END])


class NgramCounts:
    """The sum of several tables, such as one for each segment."""

    def __init__(self, tables: Sequence[Ints]) -> None:
        self._tables = tables
        self._calls_left = sum(map(len, tables)) // _MERGED_IN_A_CALL

    def of(self, grams: Ints) -> Ints:
        self._calls_left -= 1
        if self._calls_left == 0 and 0 < sum(map(len, self._tables)) <= _MOST_MERGED:
            self._tables = [merged_table(self._tables)]
        tables = self._tables
        # Sorted keys are found several times faster, as each search starts where the last ended.
        wanted = grams.ravel() << _COUNT_BITS
        if len(wanted) > _FEW:
            wanted, places = np.unique(wanted, return_inverse=True)
        else:
            places = np.arange(len(wanted))
        found = np.empty((len(tables), len(wanted)), np.int64)
        for table, row in zip(tables, found, strict=True):
            table.take(table.searchsorted(wanted), out=row, mode="clip")
        found -= wanted
        counts: Ints = found.sum(axis=0, where=found <= _MOST)[places]
        return counts.reshape(grams.shape)

    def cover(self, text: str, length: int) -> bool:
        """Whether each character of Chinese text stands in a gram of that length that occurs."""
        if len(text) < length:
            return not text
        return bool(
            np.convolve(self.of(ngrams_of(symbols_of(text), length)), np.ones(length)).all()
        )

    def of_every_symbol(self) -> Ints:
        counts = np.zeros(2**SYMBOL_BITS, np.int64)
        for table in self._tables:
            singles = table[: table.searchsorted(len(counts) << _COUNT_BITS)]
            # The modulo keeps a damaged entry in range, where it can only make a guess worse.
            counts[(singles >> _COUNT_BITS) % len(counts)] += singles & _MOST
        return counts
