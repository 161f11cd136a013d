"""Retrieving from all the folders' partitions at once."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import cached_property

from seospider.index.analysis.ngrams import NgramCounts
from seospider.index.backend import Checkpoint, Key, Order, Signal
from seospider.index.document import Document, TermField, seconds_of
from seospider.index.features import Features
from seospider.index.opensearch.cluster import Cluster
from seospider.index.opensearch.dictionary import Dictionary, Stored, download
from seospider.index.opensearch.matches import OpenSearchMatches, Searched
from seospider.index.opensearch.partitions import Manifest
from seospider.index.opensearch.queries import NONE, every, one_of, query_for, without, worth
from seospider.index.opensearch.retrieval import Retrieval, listing
from seospider.index.opensearch.scoring import Scoring, times_priors
from seospider.index.query.conditions import EVERYTHING, Condition, all_of, any_of
from seospider.index.query.plan import Plan


class Dictionaries:
    """Those that have been downloaded, which one reader leaves to the next."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._lock = cluster, threading.Lock()
        self._held: dict[Stored, Dictionary] = {}

    def of(self, manifests: Mapping[str, Manifest]) -> list[Dictionary]:
        with self._lock:
            self._held = {
                stored: self._held.get(stored) or download(self._cluster, partition, stored)
                for partition, manifest in manifests.items()
                for stored in manifest.dictionaries
            }
            return [*self._held.values()]


class OpenSearchReader:
    """Implements `IndexReader`. A key is the fingerprint of a page's URL."""

    def __init__(
        self,
        retrieval: Retrieval,
        dictionaries: Dictionaries,
        manifests: Mapping[str, Manifest],
        today: date,
    ) -> None:
        self.manifests, self.today = manifests, today
        self._retrieval, self._downloaded = retrieval, dictionaries
        self._now = seconds_of(datetime.combine(today, time.max))

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """The first partition's, with the user dictionaries of them all."""
        checkpoints = [self.manifests[name].checkpoint for name in sorted(self.manifests)]
        words = {entry.word: entry for one in checkpoints for entry in one.user_words}
        in_order = sorted(words.values(), key=lambda entry: (len(entry.word), entry.word))
        return replace(checkpoints[0], user_words=tuple(in_order))

    def match(self, plan: Plan) -> OpenSearchMatches:
        found = any_of(plan.loose, plan.invited) if plan.loose else EVERYTHING
        searched = Searched(self._retrieval, Scoring(plan, self._now, self._retrieval.counts), {})
        return OpenSearchMatches(searched, query_for(all_of(found, plan.constraints)))

    def count(self, condition: Condition = EVERYTHING) -> int:
        return self.counts([condition])[0]

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        return self._retrieval.counts([*map(query_for, conditions)])

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        if (query := query_for(condition)) == NONE:
            return []
        if order is Order.SHORTEST:
            body = listing(query, limit, ["size", "key"])
        else:
            body = listing(times_priors(worth(query, 1), self._now), limit, ["_score", "key"])
        return [hit["sort"][-1] for hit in self._retrieval.search(body)[0]["hits"]["hits"]]

    def meets(self, keys: Sequence[Key], conditions: Sequence[Condition]) -> list[list[bool]]:
        return self._retrieval.meets(keys, [*map(query_for, conditions)])

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return [page.document for page in self._retrieval.pages([*keys])]

    def features(self, keys: Iterable[Key]) -> Iterable[Features]:
        return map(Features.of, self.documents(keys))

    def duplicates(
        self, keys: Iterable[Key], limit: int, condition: Condition = EVERYTHING
    ) -> list[tuple[str, ...]]:
        asked, query = [*keys], query_for(condition)
        groups = dict(
            zip(asked, (page.group for page in self._retrieval.pages(asked)), strict=True)
        )
        sort = [f"signals.{Signal.CANONICAL_RANK}", "values.url"]
        bodies = {
            key: listing(
                every(one_of("group", [group]), without(one_of("key", [key])), query), limit, sort
            )
            for key, group in groups.items()
            if group
        }
        answers = dict(zip(bodies, self._retrieval.search(*bodies.values()), strict=True))
        hits = (answers[key]["hits"]["hits"] if key in answers else () for key in asked)
        return [tuple(filter(None, (hit["sort"][-1] for hit in each))) for each in hits]

    @cached_property
    def _dictionaries(self) -> list[Dictionary]:
        return self._downloaded.of(self.manifests)

    @cached_property
    def ngrams(self) -> NgramCounts:
        return NgramCounts([one.grams for one in self._dictionaries])

    def known_terms(self, field: TermField, terms: Iterable[str]) -> list[str]:
        return [term for term in terms if any(one.has(field, term) for one in self._dictionaries)]

    def terms_starting(
        self, field: TermField, prefix: str, effort: int, then: str = ""
    ) -> Mapping[str, int]:
        pages: Counter[str] = Counter()
        for one in self._dictionaries:
            pages.update(one.starting(field, prefix, effort, then))
        return pages
