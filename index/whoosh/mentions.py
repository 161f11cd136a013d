"""The tally of each term as a column, whose values hold a set of zones above a count."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from seospider.core.arrays import Ints, run_lengths, run_starts
from seospider.core.text import fingerprint
from seospider.index.analysis.inversion import Occurrences
from seospider.index.analysis.tally import Tally, pairable, tally_pairs, tally_terms
from seospider.index.document import MANY_VALUED, Document, TermField
from seospider.index.weights import MOST_MENTIONS
from seospider.index.whoosh.columns import VALUE_BITS, Columns, Keys

COUNT_BITS = MOST_MENTIONS.bit_length()
_MIXER = 0x9E3779B97F4A7C15  # odd, so multiplying by it loses nothing


def entries_of(tally: Tally) -> Ints:
    return tally.pages << VALUE_BITS | (tally.zones << COUNT_BITS | tally.counts)


@lru_cache(maxsize=50_000)
def _fingerprint(field: str, token: str) -> int:
    return fingerprint(field, token) % 2**64


def key_of(field: str, tokens: Sequence[str]) -> int:
    first = _fingerprint(field, tokens[0])
    return (first * _MIXER + _fingerprint(field, tokens[1])) % 2**64 if tokens[1:] else first


def exact_key(field: str, value: str) -> int:
    """The key for a value of a many-valued exact field, which does not fit in doc values."""
    return _fingerprint(f"exact {field}", value)


def exact_columns(numbers: Sequence[int], documents: Sequence[Document]) -> Columns:
    pages = defaultdict(list)
    for number, document in zip(numbers, documents, strict=True):
        for pair in {pair for field in MANY_VALUED for pair in field.values(document)}:
            pages[exact_key(*pair)].append(number)
    listed = [page << VALUE_BITS for of_key in pages.values() for page in of_key]
    counts = np.array([*map(len, pages.values())], np.int64)
    return Columns(np.array([*pages], np.uint64), counts, np.array(listed, np.uint32))


def tally_columns(fields: Mapping[TermField, Occurrences]) -> Iterator[Columns]:
    for field, occurrences in fields.items():
        for keys, tally in _tallies(field, occurrences):
            starts, entries = run_starts(tally.terms), entries_of(tally).astype(np.uint32)
            yield Columns(keys[tally.terms[starts]], run_lengths(starts, len(entries)), entries)


def _tallies(field: str, occurrences: Occurrences) -> Iterator[tuple[Keys, Tally]]:
    keys = np.array([_fingerprint(field, term) for term in occurrences.terms], np.uint64)
    is_pairable = pairable(occurrences.terms)
    for part in occurrences.parts():
        yield keys, tally_terms(field, part)
        if field == TermField.CHARS:
            first, second, tally = tally_pairs(part, is_pairable)
            yield keys[first] * np.uint64(_MIXER) + keys[second], tally
