"""The requests that read pages through the alias, and what is remembered of their answers.

A question is not sent until some answer is needed, and then all that its thread has open go in one
request. So a search takes a round trip for each of its steps, however many questions they have.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import msgspec
from cachetools import LRUCache

from seospider.core.errors import StaleReaderError
from seospider.index.backend import Key, Later
from seospider.index.features import Features
from seospider.index.opensearch.cluster import Cluster, Json, StatusError
from seospider.index.opensearch.pages import StoredPage, key_of
from seospider.index.opensearch.partitions import Partitions
from seospider.index.opensearch.queries import ALL, one_of

DEEPEST = 10_000  # hits; OpenSearch's default limit, since each shard has to sort as many
ANSWERS_KEPT = 4 * 2**20  # bytes of the questions
PAGES_KEPT = 10_000_000  # characters


@dataclass(eq=False)
class Question:
    """One pending search. Its body can be added to until it is sent."""

    header: Json
    body: Json
    answer: Json | None = None


class _Thread(threading.local):
    def __init__(self) -> None:
        self.open: list[Question] = []
        self.rehearsed: dict[bytes, Question] | None = None
        self.unconfirmed: Mapping[str, int] | None = None  # the manifests' versions


class Retrieval:
    """Batches and caches searches. Each commit gets a new one, so no cache outlives a removal."""

    def __init__(self, cluster: Cluster, partitions: Partitions, session: str) -> None:
        """Replicas differ slightly in their statistics. One `session` keeps to the same ones, so
        that no hit moves between one page of results and the next."""
        self._cluster, self._partitions = cluster, partitions
        self._header = {"index": partitions.alias, "preference": session}
        self._lock, self._thread = threading.Lock(), _Thread()
        self._answers = LRUCache[bytes, tuple[Json, int]](ANSWERS_KEPT, lambda entry: entry[1])
        self._pages = LRUCache[Key, tuple[StoredPage, Features]](PAGES_KEPT, _weight_of)

    def open(self, body: Json, *, ranked: bool = False) -> Question:
        """Queue a search. If `ranked`, it scores by page lengths across all the shards."""
        options = {"search_type": "dfs_query_then_fetch"} if ranked else {}
        self._thread.open.append(question := Question(self._header | options, body))
        return question

    def answer(self, question: Question) -> Json:
        if question.answer is None:
            self._send(question)
        return question.answer or {}

    def ask(self, body: Json, *, ranked: bool = False) -> Later[list[Json]]:
        """Queue a search, and return a function that gives its hits."""
        return partial(self._hits, self.open(body, ranked=ranked))

    def scores(
        self, keys: Collection[Key], query: Json, *, ranked: bool = False
    ) -> Later[dict[Key, float]]:
        """The score of each of the pages `keys` that matches the query."""
        if not keys:
            return dict
        hits = self.ask(_among(keys, query, ["key", "_score"]), ranked=ranked)
        return lambda: dict(hit["sort"] for hit in hits())

    def _hits(self, question: Question) -> list[Json]:
        hits: list[Json] = self.answer(question)["hits"]["hits"]
        return hits

    def _send(self, *needed: Question) -> None:
        thread = self._thread
        questions, thread.open = [*dict.fromkeys([*thread.open, *needed])], []
        versions, thread.unconfirmed = thread.unconfirmed, None
        if versions is not None:
            questions.append(Question(*self._partitions.asking_for_versions()))
        try:
            answers = self._cluster.multi_search([(one.header, one.body) for one in questions])
        except StatusError as error:  # a rebuild may have just deleted the partition
            raise StaleReaderError(str(error)) if error.status == 404 else error from None
        if versions is not None and self._partitions.versions_in(answers[-1]) != versions:
            raise StaleReaderError("The index has changed.")
        for question, answer in zip(questions, answers, strict=True):
            question.answer = answer

    @contextmanager
    def confirming(self, versions: Mapping[str, int]) -> Iterator[None]:
        """Raises `StaleReaderError` unless the manifests still have these versions. The question
        goes with the block's first request, or after the block if that makes none."""
        self._thread.open, self._thread.unconfirmed = [], versions
        try:
            yield
            if self._thread.unconfirmed is not None:
                self._thread.open = []
                self._send()
        finally:
            self._thread.open, self._thread.unconfirmed = [], None

    def rehearse(self, work: Callable[[], object]) -> None:
        """Dry-run `work`, noting what it asks of `recall`, then fetch that in one request."""
        self._thread.rehearsed = questions = dict[bytes, Question]()
        try:
            work()
        finally:
            self._thread.rehearsed = None
        self._keep(questions)

    def recall(self, bodies: Sequence[Json]) -> list[Json | None]:
        """The cached `hits` of each search. During `rehearse`, None for one not yet cached."""
        keys = [msgspec.json.encode(body) for body in bodies]
        with self._lock:
            known = {key: entry[0] for key in keys if (entry := self._answers.get(key))}
        rehearsed = self._thread.rehearsed
        new = {
            key: self.open(body)
            for key, body in dict(zip(keys, bodies, strict=True)).items()
            if key not in known and key not in (rehearsed or ())
        }
        if rehearsed is None:
            known |= self._keep(new)
        else:
            rehearsed |= new
        return [*map(known.get, keys)]

    def _keep(self, questions: Mapping[bytes, Question]) -> dict[bytes, Json]:
        answers = {key: self.answer(question)["hits"] for key, question in questions.items()}
        with self._lock:
            for key, hits in answers.items():
                size = len(key) + 300 * (1 + len(hits["hits"]))
                self._answers[key] = hits, min(size, ANSWERS_KEPT)
        return answers

    def pages(self, keys: Sequence[Key]) -> list[tuple[StoredPage, Features]]:
        with self._lock:
            known = {key: entry for key in keys if (entry := self._pages.get(key))}
        if lacking := [key for key in keys if key not in known]:
            hits = self.ask(_among(lacking, ALL, ["key"]) | {"stored_fields": "_source"})()
            pages = (StoredPage.read(hit["_source"]) for hit in hits)
            fetched = {key_of(page.document): (page, Features.of(page.document)) for page in pages}
            with self._lock:
                self._pages.update(fetched)
            known |= fetched
        if known.keys() != set(keys):
            raise StaleReaderError("Pages kept leaving the index during the search. Try again.")
        return [known[key] for key in keys]


def counting(query: Json) -> Json:
    return {"query": query, "size": 0, "track_total_hits": True}


def listing(query: Json, size: int, sort: Sequence[object]) -> Json:
    """The hits come with nothing but the values that they are sorted by."""
    return {
        "query": query,
        "size": size,
        "sort": sort,
        "stored_fields": "_none_",
        "track_total_hits": False,
    }


def _among(keys: Collection[Key], query: Json, sort: Sequence[str]) -> Json:
    within = {"bool": {"filter": one_of("key", keys), "must": query}}
    # Two folders can have the same URL for a moment, until one gives way.
    return listing(within, min(2 * len(keys), DEEPEST), sort)


def _weight_of(entry: tuple[StoredPage, Features]) -> int:
    return min(entry[0].document.size + 1_000, PAGES_KEPT)
