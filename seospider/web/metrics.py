"""Prometheus metrics. Those of crawls are read from the data folder, since a crawl is brief.

Each serving process keeps its counts in a file in the folder that PROMETHEUS_MULTIPROC_DIR names,
which must be set before this module is imported.
"""

import logging
import time
from collections import Counter as Tally
from collections.abc import Iterator, Mapping
from typing import Any
from wsgiref.types import WSGIApplication

from cachetools.func import ttl_cache
from flask import Flask, Response, g, request
from prometheus_client import CollectorRegistry, Counter, Histogram, make_wsgi_app
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from seospider.admin.health import find_troubles
from seospider.admin.index_state import index_state
from seospider.admin.warnings import WarningKind
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.indexer.opening import open_store
from seospider.store.failures import explaining_failures

FRESH_FOR = 30  # seconds for which the folder is not read again
_WARNINGS = "What needs a person"

logger = logging.getLogger("seospider.metrics")


def measure(app: Flask) -> None:
    """Count and time the app's requests. No label holds anything that a visitor typed."""
    requests = Counter("seospider_requests", "Requests answered", ["endpoint", "status"])
    seconds = Histogram("seospider_request_seconds", "Time to answer", ["endpoint"])
    searches = Counter("seospider_searches", "Searches, by whether they had hits", ["outcome"])

    @app.before_request
    def start() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def count(response: Response) -> Response:
        endpoint = request.endpoint or "none"
        requests.labels(endpoint, response.status_code).inc()
        seconds.labels(endpoint).observe(time.perf_counter() - g.started)
        if "hits" in g:
            searches.labels("hits" if g.hits else "nothing").inc()
        return response


def exporter(folder: DataFolder) -> WSGIApplication:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_FolderCollector(folder))
    application: WSGIApplication = make_wsgi_app(registry)
    return application


class _FolderCollector(Collector):
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def collect(self) -> list[Metric]:
        return _read(self._folder) if self._folder.store.exists() else []


@ttl_cache(ttl=FRESH_FOR)
def _read(folder: DataFolder) -> list[Metric]:
    try:
        with explaining_failures(folder):
            return list(_gauges(folder))
    except SeospiderError as error:
        logger.error("%s", error)
        return [_by("kind", "warnings", _WARNINGS, {"folder-unreadable": 1})]


def _gauges(folder: DataFolder) -> Iterator[Metric]:
    with open_store(folder) as store, store.transaction(writing=False):
        index = index_state(folder)
        kinds = Tally(one.kind for one in find_troubles(folder, store, index, time.time()))
        pages = {site: store.sites.record(site).searchable for site in store.sites.with_pages()}
        yield _by("kind", "warnings", _WARNINGS, {k: kinds[k] for k in WarningKind})
        yield _by("reason", "urls", "Known URLs", store.urls.count_by_reason())
        yield _by("site", "site_pages", "Pages of each site", pages)
        last = next((run for run in store.runs.latest(2) if run.seconds is not None), None)
        values = {
            ("indexed_pages", "Searchable pages"): index.pages,
            (
                "crawl_finished_timestamp_seconds",
                "When a crawl last finished",
            ): store.runs.last_finished(),
            ("crawl_duration_seconds", "How long the last crawl took"): last and last.seconds,
            ("crawl_fetched_pages", "Pages that the last crawl fetched"): last and last.fetched,
        }
    for (name, about), value in values.items():
        if value is not None:
            yield GaugeMetricFamily(f"seospider_{name}", about, value)


def _by(label: str, name: str, about: str, values: Mapping[Any, int]) -> Metric:
    family = GaugeMetricFamily(f"seospider_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family
