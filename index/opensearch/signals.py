"""Finding the pages whose signals are out of date.

OpenSearch cannot change one field of a page without indexing the page again. So a page keeps a
value until that is wrong by enough to matter.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from seospider.index.backend import Signal, Signals
from seospider.index.opensearch.cluster import Cluster, Json
from seospider.index.weights import AUTHORITY, SITE

SLACK = 0.002  # of a page's score, for each of the two priors
TOLERANCES = {Signal.AUTHORITY: SLACK / AUTHORITY, Signal.SITE: SLACK / SITE}
VALUES_AT_ONCE = 2_000
_IS_STALE = """
    def wanted = params.values.getOrDefault(String.valueOf(doc[params.by].value), 0);
    return Math.abs(doc[params.field].value - wanted) > params.tolerance;
"""


def stale_ids(cluster: Cluster, partition: str, signals: Signals) -> list[int]:
    queries = (query for signal, values in signals.items() for query in _queries(signal, values))
    return sorted({id_ for query in queries for id_ in cluster.scan(partition, query, "id")})


def _queries(signal: Signal, values: Mapping[Any, float]) -> Iterator[Json]:
    """A query for each range of ids or sites, which finds its pages that differ from `values`."""
    keys, by = sorted(values), "values.site" if signal is Signal.SITE else "id"
    for start, end in pairwise([*range(0, len(keys) or 1, VALUES_AT_ONCE), None]):
        bounds = {"gte": keys[start] if start else None, "lt": keys[end] if end else None}
        parameters = {
            "by": by,
            "field": f"signals.{signal}",
            "values": {str(key): values[key] for key in keys[start:end]},
            "tolerance": TOLERANCES.get(signal, 0),
        }
        is_stale = {"script": {"script": {"source": _IS_STALE, "params": parameters}}}
        yield {"bool": {"filter": [{"range": {by: bounds}}, is_stale]}}
