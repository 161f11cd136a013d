"""The requests that read pages through the alias, and what is remembered of their answers."""

import threading
from collections.abc import Collection, Iterable, Sequence

import msgspec
from cachetools import LRUCache

from seospider.core.errors import StaleReaderError
from seospider.index.backend import Key
from seospider.index.opensearch.cluster import Cluster, Json, StatusError
from seospider.index.opensearch.pages import StoredPage, key_of
from seospider.index.opensearch.queries import ALL, NONE, one_of

DEEPEST = 10_000  # hits; OpenSearch's default limit, since each shard has to sort as many
COUNTS_KEPT = 4 * 2**20  # bytes of the queries that were counted
PAGES_KEPT = 20_000_000  # characters


class Retrieval:
    """It is made anew at each commit, so nothing that it remembers outlives a removal."""

    def __init__(self, cluster: Cluster, alias: str, session: str) -> None:
        """Replicas differ slightly in their statistics. One `session` keeps to the same ones, so
        that no hit moves between one page of results and the next."""
        self._cluster, self._alias, self._session = cluster, alias, session
        self._lock = threading.Lock()
        self._counts = LRUCache[bytes, tuple[int, int]](COUNTS_KEPT, lambda entry: entry[1])
        self._pages = LRUCache[Key, StoredPage](PAGES_KEPT, _weight_of)

    def search(self, *bodies: Json, **options: object) -> list[Json]:
        try:
            return self._cluster.search(self._alias, bodies, preference=self._session, **options)
        except StatusError as error:  # a rebuild may have just deleted the partition
            raise StaleReaderError(str(error)) if error.status == 404 else error from None

    def ranked(self, *bodies: Json) -> list[Json]:
        """Searches that score by the lengths of the pages on all the shards."""
        return self.search(*bodies, search_type="dfs_query_then_fetch")

    def counts(self, queries: Sequence[Json]) -> list[int]:
        keys = [msgspec.json.encode(query) for query in queries]
        with self._lock:
            known = {key: entry[0] for key in keys if (entry := self._counts.get(key))}
        asked = {k: q for k, q in zip(keys, queries, strict=True) if k not in known and q != NONE}
        answers = self.search(*(counting(query) for query in asked.values()))
        with self._lock:
            for key, answer in zip(asked, answers, strict=True):
                known[key] = answer["hits"]["total"]["value"]
                self._counts[key] = known[key], min(len(key), COUNTS_KEPT)
        return [known.get(key, 0) for key in keys]

    def pages(self, keys: Sequence[Key]) -> list[StoredPage]:
        with self._lock:
            known = {key: page for key in keys if (page := self._pages.get(key))}
        if lacking := [key for key in keys if key not in known]:
            [answer] = self.search(_among(lacking, ALL, ["key"]) | {"stored_fields": "_source"})
            pages = (StoredPage.read(hit["_source"]) for hit in answer["hits"]["hits"])
            fetched = {key_of(page.document): page for page in pages}
            with self._lock:
                self._pages.update(fetched)
            known |= fetched
        if known.keys() != set(keys):
            raise StaleReaderError("Pages kept leaving the index during the search. Try again.")
        return [known[key] for key in keys]

    def meets(self, keys: Sequence[Key], queries: Sequence[Json]) -> list[list[bool]]:
        """For each page, whether it matches each query."""
        asked = {n: query for n, query in enumerate(queries) if keys and query not in (ALL, NONE)}
        answers = self.search(*(_among(keys, query, ["key"]) for query in asked.values()))
        matching = [set(keys if query == ALL else ()) for query in queries]
        for place, answer in zip(asked, answers, strict=True):
            matching[place] = {hit["sort"][0] for hit in answer["hits"]["hits"]}
        return [[key in found for found in matching] for key in keys]

    def scores(self, keys: Sequence[Key], queries: Iterable[Json]) -> list[dict[Key, float]]:
        """For each query, the pages' scores."""
        answers = self.ranked(*(_among(keys, query, ["key", "_score"]) for query in queries))
        return [dict(hit["sort"] for hit in answer["hits"]["hits"]) for answer in answers]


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
    among = {"bool": {"filter": one_of("key", keys), "must": query}}
    # Two folders can have the same URL for a moment, until one gives way.
    return listing(among, min(2 * len(keys), DEEPEST), sort)


def _weight_of(page: StoredPage) -> int:
    return min(page.document.size + 1_000, PAGES_KEPT)
