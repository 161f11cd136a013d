"""From documents to the records that a partition holds, and back."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints
from seospider.core.page import PageType
from seospider.core.text import fingerprint
from seospider.core.urls import bare
from seospider.index.analysis.documents import Analysed
from seospider.index.analysis.inversion import Inverter, Occurrences
from seospider.index.analysis.tally import BONUSES, Tally, pairable, tally_pairs, tally_terms
from seospider.index.backend import Key, Signal, Signals
from seospider.index.document import MANY_VALUED, SINGLE_VALUED, Document, TermField, seconds_of
from seospider.index.opensearch.cluster import Json
from seospider.index.opensearch.schema import (
    BONUS_UNIT,
    COUNT_MARK,
    FACETS,
    PAGE,
    START,
    bonus_field,
    counts_field,
    exact_term,
    zone_field,
)
from seospider.index.weights import MOST_MENTIONS, priors_of

PAIR_MARK = "_"  # between the two tokens of a pair
TOMBSTONE = {"kind": "tombstone"}  # stands for a deleted page, and keeps its version for good

Strings = NDArray[np.object_]

_BONUS_UNITS = np.rint(BONUSES.sum(axis=1) / BONUS_UNIT).astype(np.int64)
_SUFFIXES = np.array(["", "", *(f"{COUNT_MARK}{n}" for n in range(2, MOST_MENTIONS + 1))], object)
_PADDING = "PADDING"
_WHOLE_WORD = re.compile(rf"[^\s{COUNT_MARK}]{{1,200}}")  # a user's own word may be anything


class StoredPage(NamedTuple):
    """What is stored of a page. All its other fields follow from this."""

    document: Document
    store: str  # the identity of the store that it comes from
    signals: dict[Signal, float]

    @classmethod
    def read(cls, source: Json) -> "StoredPage":
        signals = {Signal(name): value for name, value in source["signals"].items()}
        return cls(msgspec.convert(source[PAGE], Document), source["store"], signals)

    def with_signals(self, signals: Signals) -> "StoredPage":
        document = self.document
        new = {
            signal: values.get(document.site if signal is Signal.SITE else document.id, 0)
            for signal, values in signals.items()
        }
        return self._replace(signals=dict.fromkeys(Signal, 0.0) | self.signals | new)

    @property
    def group(self) -> int | None:
        """An id that the page shares with its duplicates, and with no page of another store."""
        group = int(self.signals[Signal.GROUP])
        return fingerprint(self.store, str(group)) if group else None

    def priors(self, now: float) -> dict[str, float]:
        """`now` is in seconds, as `seconds_of` counts them."""
        document = self.document
        priors = priors_of(
            self.signals[Signal.AUTHORITY],
            self.signals[Signal.SITE],
            now - seconds_of(document.published) if document.published else math.inf,
            document.page_type == PageType.LIST,
            document.address_only,
        )
        return {name: float(prior) for name, prior in priors.items()}


def key_of(document: Document) -> Key:
    return Key(fingerprint(document.url))


def records_of(pages: Sequence[StoredPage], analysed: Sequence[Analysed]) -> Iterator[Json]:
    texts: dict[str, list[str]] = {}
    for field in TermField:
        texts |= _tallied(field, analysed)
    for number, (page, terms) in enumerate(zip(pages, analysed, strict=True)):
        zones = terms.terms[TermField.CHARS].items()
        yield {
            **_described(page),
            **{field: of_each[number] for field, of_each in texts.items()},
            **{zone_field(zone): f"{START} {' '.join(held)}" for zone, held in zones if held},
        }


def _described(page: StoredPage) -> Json:
    document = page.document
    exact = {field.name: getattr(document, field.name) for field in SINGLE_VALUED}
    pairs = [*exact.items(), *(pair for field in MANY_VALUED for pair in field.values(document))]
    return {
        "kind": PAGE,
        PAGE: document.stored(),
        "store": page.store,
        "signals": page.signals,
        "id": document.id,
        "key": key_of(document),
        "group": page.group,
        "size": document.size,
        "published": document.published and seconds_of(document.published),
        "prior": 1 + sum(page.priors(math.inf).values()),
        "claim": bare(exact["site"]),
        "exact": [exact_term(*pair) for pair in pairs],
        "values": {name: exact[name] for name in FACETS if exact[name]},
    }


def _tallied(field: TermField, analysed: Sequence[Analysed]) -> dict[str, list[str]]:
    """The text of the field's counts and of its bonuses, for each page."""
    inverter = Inverter()
    for page in analysed:
        inverter.add(page.terms[field])
    counts, bonuses = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    # Lucene takes a field's length to be the sum of its frequencies. Padding makes that twice the
    # page's length, which the tokens and their pairs together never exceed.
    padding = np.array([2 * page.length(field) for page in analysed])
    for names, tally in _tallies(field, inverter.occurrences()):
        _append(counts, names, tally, tally.counts.astype(np.int64))
        _append(bonuses, names, tally, _BONUS_UNITS[tally.zones])
        padding -= np.bincount(tally.pages, tally.counts, len(analysed)).astype(np.int64)
    for number in np.flatnonzero(padding).tolist():
        counts[number].append(f"{_PADDING}{COUNT_MARK}{padding[number]}")
    return {
        name: [" ".join(texts[number]) for number in range(len(analysed))]
        for name, texts in ((counts_field(field), counts), (bonus_field(field), bonuses))
    }


def _tallies(field: TermField, occurrences: Occurrences) -> Iterator[tuple[Strings, Tally]]:
    terms = (term if _WHOLE_WORD.fullmatch(term) else _PADDING for term in occurrences.terms)
    names = np.array([*terms], object)
    yield names, tally_terms(field, occurrences)
    if field is TermField.CHARS:
        first, second, tally = tally_pairs(occurrences, pairable(occurrences.terms))
        yield (names + PAIR_MARK)[first] + names[second], tally


def _append(texts: dict[int, list[str]], names: Strings, tally: Tally, frequencies: Ints) -> None:
    rows = np.flatnonzero(frequencies)
    rows = rows[np.argsort(tally.pages[rows], kind="stable")]
    written = (names[tally.terms[rows]] + _SUFFIXES[frequencies[rows]]).tolist()
    start = 0
    for page, end in enumerate(np.bincount(tally.pages[rows]).cumsum().tolist()):
        texts[page] += written[start:end]
        start = end
