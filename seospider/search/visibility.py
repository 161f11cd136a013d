"""Keeping pages out of sight. A searcher is given a reader to which they do not exist, so they
show in no hit, count, snapshot, completion or correction."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from seospider.core.site_config import SiteConfigs, specificity
from seospider.index.backend import IndexReader, Key, Matches, Order
from seospider.index.query.conditions import (
    EVERYTHING,
    NOTHING,
    Condition,
    Equals,
    Not,
    all_of,
    any_of,
)
from seospider.index.query.plan import Plan


def visible_part(reader: IndexReader, configs: SiteConfigs, *, private: bool) -> IndexReader:
    """With `private`, the pages that were fetched with credentials stay in it."""
    hidden = all_of(Equals("private", True), Not(switched_on(configs, "public")))
    return reader if private or not reader.count(hidden) else _FilteredReader(reader, Not(hidden))


def switched_on(configs: SiteConfigs, name: str) -> Condition:
    """The pages for which `sites.toml` makes this setting true."""
    condition: Condition = NOTHING
    for _, level in groupby(configs.given(name), lambda given: specificity(given[0])):
        keys = dict(level)
        on = any_of(*(_covered_by(key) for key, value in keys.items() if value))
        off = any_of(*(_covered_by(key) for key, value in keys.items() if not value))
        condition = any_of(on, all_of(condition, Not(off)))
    return condition


def _covered_by(key: str) -> Condition:
    return Equals("sections" if "/" in key else "domains", key)


class _FilteredReader:
    """Implements `IndexReader`."""

    def __init__(self, reader: IndexReader, visible: Condition) -> None:
        self._reader, self._visible = reader, visible
        self.checkpoint, self.documents = reader.checkpoint, reader.documents
        # These only suggest guesses, which `count` or `select` then confirms.
        self.ngrams, self.known_terms = reader.ngrams, reader.known_terms
        self.terms_starting = reader.terms_starting

    def match(self, plan: Plan) -> Matches:
        return self._reader.match(
            replace(plan, constraints=all_of(plan.constraints, self._visible))
        )

    def count(self, condition: Condition = EVERYTHING) -> int:
        return self._reader.count(all_of(condition, self._visible))

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        return self._reader.select(all_of(condition, self._visible), order, limit)

    def duplicates(
        self, keys: Iterable[Key], limit: int, condition: Condition = EVERYTHING
    ) -> list[tuple[str, ...]]:
        return self._reader.duplicates(keys, limit, all_of(condition, self._visible))
