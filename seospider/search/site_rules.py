"""What the owner's rules do to a search: they hide some pages, boost others, and mask numbers.

A searcher is given a reader to which hidden pages do not exist, so they show in no hit, count,
snapshot, completion or correction.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from seospider.core.personal_data import Mask
from seospider.core.site_config import SiteConfigs, specificity
from seospider.index.backend import IndexReader, Key, Matches, Order
from seospider.index.document import Document
from seospider.index.query.conditions import (
    EVERYTHING,
    NOTHING,
    Condition,
    Equals,
    Not,
    all_of,
    any_of,
)
from seospider.index.query.filters import on_host
from seospider.index.query.plan import Plan
from seospider.search.masking import asks_for_a_number, masked_document


def as_configured(
    reader: IndexReader, configs: SiteConfigs, mask: Mask, *, private: bool
) -> IndexReader:
    """With `private`, the pages that were fetched with credentials stay in it."""
    hidden = _switched_on((key, _covered_by(key), hide) for key, hide in configs.given("hide"))
    if not private:
        hidden = any_of(hidden, all_of(Equals("private", True), Not(_public(configs))))
    boosts = tuple((_covered_by(key), boost) for key, boost in configs.given("boost"))
    is_plain = not (boosts or mask.kinds or hidden != NOTHING)
    return reader if is_plain else _ConfiguredReader(reader, Not(hidden), boosts, mask)


def _public(configs: SiteConfigs) -> Condition:
    """Like the headers that it speaks of, `public` stays with the site that its key names."""
    return _switched_on(
        (key, _covered_by(key) if wildcard or "/" in key else on_host(key), public)
        for key, public, wildcard in configs.publicity()
    )


def _switched_on(switches: Iterable[tuple[str, Condition, bool]]) -> Condition:
    """Given keys, the least specific first, each with the pages that it covers and its value."""
    condition: Condition = NOTHING
    for _, group in groupby(switches, lambda switch: specificity(switch[0])):
        level = list(group)
        on = any_of(*(pages for _, pages, value in level if value))
        off = any_of(*(pages for _, pages, value in level if not value))
        condition = any_of(on, all_of(condition, Not(off)))
    return condition


def _covered_by(key: str) -> Condition:
    return Equals("sections" if "/" in key else "domains", key)


class _ConfiguredReader:
    """Implements `IndexReader`."""

    def __init__(
        self,
        reader: IndexReader,
        visible: Condition,
        boosts: tuple[tuple[Condition, float], ...],
        mask: Mask,
    ) -> None:
        self._reader, self._visible, self._boosts = reader, visible, boosts
        self._mask = mask
        self.checkpoint, self.meets = reader.checkpoint, reader.meets
        # These only suggest guesses, which `count` or `select` then confirms.
        self.ngrams, self.known_terms = reader.ngrams, reader.known_terms
        self.terms_starting = reader.terms_starting

    def _within_view(self, condition: Condition) -> Condition:
        if asks_for_a_number(condition, self._mask):
            return NOTHING
        return all_of(condition, self._visible)

    def match(self, plan: Plan) -> Matches:
        return self._reader.match(
            replace(plan, constraints=all_of(plan.constraints, self._visible), boosts=self._boosts)
        )

    def count(self, condition: Condition = EVERYTHING) -> int:
        return self._reader.count(self._within_view(condition))

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        return self._reader.counts([*map(self._within_view, conditions)])

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        return self._reader.select(self._within_view(condition), order, limit)

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return (masked_document(one, self._mask) for one in self._reader.documents(keys))

    def duplicates(
        self, keys: Iterable[Key], limit: int, condition: Condition = EVERYTHING
    ) -> list[tuple[str, ...]]:
        return self._reader.duplicates(keys, limit, all_of(condition, self._visible))
