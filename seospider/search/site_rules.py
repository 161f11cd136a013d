"""A reader of the index as one audience sees it, with personal numbers masked.

Other pages do not exist for it, so they show in no hit, count, snapshot, completion or correction.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from msgspec import structs

from seospider.core.personal_data import Mask
from seospider.index.backend import IndexReader, Key, Matches, Order
from seospider.index.document import Document
from seospider.index.features import Features
from seospider.index.query.conditions import EVERYTHING, NOTHING, Condition, all_of
from seospider.index.query.plan import Plan
from seospider.search.masking import asks_for_a_number, masked_document

MASKED_KEPT = 64  # pages; a long list of payees takes a while, and is a hit for many searches


class ConfiguredReader:
    """Implements `IndexReader`."""

    def __init__(self, reader: IndexReader, visible: Condition, mask: Mask) -> None:
        self._reader, self._visible, self._mask = reader, visible, mask
        self.checkpoint, self.prepare = reader.checkpoint, reader.prepare
        self._masked = lru_cache(MASKED_KEPT)(partial(_masked_features, reader, mask))
        # These only suggest guesses, which `count` or `select` then confirms.
        self.ngrams, self.known_terms = reader.ngrams, reader.known_terms
        self.terms_starting = reader.terms_starting

    def narrowed(self, to: Condition) -> "ConfiguredReader":
        return ConfiguredReader(self._reader, all_of(self._visible, to), self._mask)

    def _within_view(self, condition: Condition) -> Condition:
        if asks_for_a_number(condition, self._mask):
            return NOTHING
        return all_of(condition, self._visible)

    def match(self, plan: Plan) -> Matches:
        return self._reader.match(structs.replace(plan, visible=self._visible))

    def count(self, condition: Condition = EVERYTHING) -> int:
        return self._reader.count(self._within_view(condition))

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        return self._reader.counts([*map(self._within_view, conditions)])

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        return self._reader.select(self._within_view(condition), order, limit)

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return (masked_document(one, self._mask) for one in self._reader.documents(keys))

    def features(self, keys: Iterable[Key]) -> list[Features]:
        pages = self._reader.features(keys := [*keys])
        if not self._mask.kinds:
            return pages
        # Ranking by the unmasked text would reveal what stands beside a name.
        return [
            self._masked(key) if page.has_personal_data or not page.title else page
            for key, page in zip(keys, pages, strict=True)
        ]


def _masked_features(reader: IndexReader, mask: Mask, key: Key) -> Features:
    [document] = reader.documents([key])
    return Features.of(masked_document(document, mask))
