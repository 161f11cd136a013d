"""Retrieving from all the folders' partitions at once."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date, datetime, time
from functools import cached_property

from seospider.index.analysis.ngrams import NgramCounts, ngrams_of, symbols_of
from seospider.index.analysis.words import HAN
from seospider.index.backend import Checkpoint, Key, Order
from seospider.index.document import Document, TermField, Zone, seconds_of
from seospider.index.features import Features
from seospider.index.opensearch.cluster import Cluster, Json
from seospider.index.opensearch.dictionary import Dictionary, Stored, download
from seospider.index.opensearch.matches import OpenSearchMatches, Search
from seospider.index.opensearch.partitions import Manifest
from seospider.index.opensearch.queries import NONE, query_for, worth
from seospider.index.opensearch.retrieval import Retrieval, counting, listing
from seospider.index.opensearch.scoring import Scoring, times_priors
from seospider.index.query.conditions import EVERYTHING, AllOf, Condition, Phrase
from seospider.index.query.plan import Plan
from seospider.index.query.terms import Term

_PAIR = re.compile(f"[{HAN}]{{2}}")
_MANY = 10**6
_REPEATS = 5  # of a word on a page that has it; a guess that is too low only asks more
_TEXT_FOR_A_TITLE = 40  # characters, on a typical site


class Dictionaries:
    """A cache of downloaded dictionaries, which successive readers share."""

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
        """The first partition's checkpoint, with the user dictionaries of all partitions."""
        checkpoints = [self.manifests[name].checkpoint for name in sorted(self.manifests)]
        words = {entry.word: entry for one in checkpoints for entry in one.user_words}
        in_order = sorted(words.values(), key=lambda entry: (len(entry.word), entry.word))
        return replace(checkpoints[0], user_words=tuple(in_order))

    def confirming(self) -> AbstractContextManager[None]:
        """Raises `StaleReaderError` if there has been a commit since this reader was made."""
        return self._retrieval.confirming(
            {name: one.version for name, one in self.manifests.items()}
        )

    def prepare(self, _terms: Iterable[Term], planning: Callable[[], object], /) -> None:
        self._retrieval.rehearse(planning)

    def match(self, plan: Plan) -> OpenSearchMatches:
        scoring = Scoring(plan, self._now, lambda queries: [n or 0 for n in self._totals(queries)])
        return OpenSearchMatches(Search(self._retrieval, scoring))

    def count(self, condition: Condition = EVERYTHING) -> int:
        return self.counts([condition])[0]

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        totals = zip(conditions, self._totals([*map(query_for, conditions)]), strict=True)
        return [self._guess(condition) if total is None else total for condition, total in totals]

    def _totals(self, queries: Sequence[Json]) -> list[int | None]:
        answers = self._retrieval.recall([counting(one) for one in queries if one != NONE])
        totals = (hits["total"]["value"] if hits else None for hits in answers)
        return [0 if one == NONE else next(totals) for one in queries]

    def _guess(self, condition: Condition) -> int:
        """An estimated count for a dry run. The closer it is, the less is left to fetch later."""
        if isinstance(condition, AllOf):
            return min(map(self._guess, condition.conditions), default=_MANY)
        if isinstance(condition, Phrase) and _PAIR.fullmatch(text := "".join(condition.tokens)):
            count = int(self.ngrams.of(ngrams_of(symbols_of(text), 2))[0])
            return (
                -(-count // _REPEATS)
                if Zone.CONTENT in condition.zones
                else count // _TEXT_FOR_A_TITLE
            )
        return _MANY

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        if (query := query_for(condition)) == NONE:
            return []
        if order is Order.SHORTEST:
            body = listing(query, limit, ["size", "key"])
        else:
            body = listing(times_priors(worth(query, 1), self._now), limit, ["_score", "key"])
        [found] = self._retrieval.recall([body])
        return [hit["sort"][-1] for hit in found["hits"]] if found else []

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return [page.document for page, _ in self._retrieval.pages([*keys])]

    def features(self, keys: Iterable[Key]) -> list[Features]:
        return [features for _, features in self._retrieval.pages([*keys])]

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
