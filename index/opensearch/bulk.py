"""Writing in bulk. When `send` returns, every item has been acknowledged.

Each write carries a version, and the cluster keeps the highest. So sending an item twice changes
nothing, and one that arrives late cannot undo a newer one.
"""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from seospider.core.errors import IndexUnavailableError
from seospider.index.opensearch.cluster import BusyError, Cluster, StatusError, as_lines

REQUEST_BYTES = 4 * 2**20  # well under the 10 MB that the smallest hosted nodes accept
IN_FLIGHT = 2  # requests, so that the cluster works while we prepare the next
PAUSES = (0.25, 0.5, 1, 2, 4, 8, 16)  # seconds before each further try of what was turned away
SHARD_WAIT = "5s"  # for a shard that has no primary just now
_CONFLICT, _TOO_LARGE = 409, 413


class Item(NamedTuple):
    id: str
    source: object  # None deletes it


class Refusals(NamedTuple):
    """The ids of the items that were not written."""

    superseded: list[str]  # the index has a higher version
    too_large: list[str]  # even alone in a request


class _Encoded(NamedTuple):
    id: str
    lines: bytes


class Bulk:
    def __init__(self, cluster: Cluster, alias: str) -> None:
        self._cluster, self._alias = cluster, alias
        self._limit = REQUEST_BYTES

    def send(self, items: Iterable[Item], version: int) -> Refusals:
        refusals = Refusals([], [])
        with ThreadPoolExecutor(IN_FLIGHT) as threads:
            pending: deque[Future[None]] = deque()
            for request in self._requests(_encoded(item, version) for item in items):
                if len(pending) == IN_FLIGHT:
                    pending.popleft().result()
                pending.append(threads.submit(self._deliver, request, refusals))
            for future in pending:
                future.result()
        return refusals

    def _requests(self, items: Iterable[_Encoded]) -> Iterator[list[_Encoded]]:
        request: list[_Encoded] = []
        size = 0
        for item in items:
            if request and size + len(item.lines) > self._limit:
                yield request
                request, size = [], 0
            request.append(item)
            size += len(item.lines)
        if request:
            yield request

    def _deliver(self, items: list[_Encoded], refusals: Refusals) -> None:
        pauses = iter(PAUSES)
        while items:
            try:
                items, why = self._post(items, refusals)
            except BusyError as error:
                why = error
            if items and why:
                if (pause := next(pauses, None)) is None:
                    raise why
                time.sleep(pause)

    def _post(
        self, items: list[_Encoded], refusals: Refusals
    ) -> tuple[list[_Encoded], Exception | None]:
        """Send one request. Returns the items to retry, and the error that turned them away."""
        body = b"".join(item.lines for item in items)
        try:
            # Without `require_alias`, writing to a deleted index would make a new one.
            answer = self._cluster.write(
                "POST", f"/{self._alias}/_bulk", body, require_alias="true", timeout=SHARD_WAIT
            )
        except StatusError as error:
            if error.status != _TOO_LARGE:
                raise
            self._split(items, len(body), refusals)
            return [], None
        if len(answer.get("items", ())) != len(items):
            raise BusyError(f"{self._cluster.name} did not acknowledge what it was sent.")
        again, why = [], None
        for item, entry in zip(items, answer["items"], strict=True):
            [result] = entry.values()
            if result["status"] == _CONFLICT:
                refusals.superseded.append(item.id)
            elif "error" in result:
                why = self._cluster.failure(result["status"], result["error"])
                if not isinstance(why, IndexUnavailableError):
                    raise why
                again.append(item)
        return again, why

    def _split(self, items: list[_Encoded], size: int, refusals: Refusals) -> None:
        if len(items) == 1:
            refusals.too_large.append(items[0].id)
            return
        self._limit = min(self._limit, size // 2)
        for request in self._requests(items):
            self._deliver(request, refusals)


def _encoded(item: Item, version: int) -> _Encoded:
    header = {"_id": item.id, "version": version, "version_type": "external_gte"}
    lines = [{"delete": header}] if item.source is None else [{"index": header}, item.source]
    return _Encoded(item.id, as_lines(lines))
