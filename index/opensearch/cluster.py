"""Requests to the cluster, and what each way of failing means. No other module uses the client."""

import ssl
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import certifi
import msgspec
from opensearchpy import Transport, Urllib3HttpConnection, exceptions

from seospider.core.errors import (
    CostlyQueryError,
    IndexUnavailableError,
    InputError,
    RemoteIndexError,
)
from seospider.index.opensearch.settings import Node, Settings

Json = dict[str, Any]

CONNECTIONS = 32  # that are kept open to each node
WRITE_TIMEOUT = 60  # seconds; making an index waits for its shards, and a refresh for the disk
SEARCH_PAUSES = (0.1, 0.4)  # seconds before each further try, as when a replica is taking over
SCAN_SIZE = 5_000
_SHUT = ("index_closed_exception", "cluster_block_exception")
_WRONG_NAME = (62, 64)  # OpenSSL's codes for a certificate of another host or address


class StatusError(RemoteIndexError):
    """The cluster will not do what it was asked."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class BusyError(IndexUnavailableError):
    """It answered, but cannot do it now."""


class SilenceError(IndexUnavailableError):
    """It did not answer in time."""


class _QuietConnection(Urllib3HttpConnection):
    """The client would log a traceback for each failure, and every page that is sent."""

    def log_request_success(self, *_: Any, **__: Any) -> None:
        pass

    log_request_fail = log_request_success


class Cluster:
    """Any number of threads can share one. Requests take turns among the nodes that answer."""

    def __init__(self, settings: Settings) -> None:
        self.name = f"OpenSearch at {', '.join(node.url for node in settings.nodes)}"
        self._timeout = settings.timeout
        self._transport = Transport(
            [_connection(node, settings) for node in settings.nodes],
            connection_class=_QuietConnection,
            # Every request that we make can be repeated. A lone node may have dropped a connection.
            max_retries=max(len(settings.nodes) - 1, 1),
            retry_on_timeout=len(settings.nodes) > 1,
            retry_on_status=(404, 408, 502, 503, 504),  # as a gateway answers for a missing node
            pool_maxsize=CONNECTIONS,
        )

    def read(self, method: str, path: str, body: object = None, **parameters: object) -> Json:
        return self._request(method, path, body, parameters, self._timeout)

    def write(self, method: str, path: str, body: object = None, **parameters: object) -> Json:
        return self._request(method, path, body, parameters, max(WRITE_TIMEOUT, self._timeout))

    def _request(
        self, method: str, path: str, body: object, parameters: Json, timeout: float
    ) -> Json:
        sent = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        try:
            answer = self._transport.perform_request(method, path, parameters, sent, timeout)
        except exceptions.SerializationError:
            answer = None
        except exceptions.TransportError as error:
            raise self._explained(error, timeout) from None
        if not isinstance(answer, dict):
            raise self._not_opensearch()
        return answer

    def _explained(self, error: exceptions.TransportError, timeout: float) -> Exception:
        if isinstance(error, exceptions.ConnectionTimeout):
            return SilenceError(f"{self.name} did not answer in {timeout:g} seconds.")
        if isinstance(error, exceptions.ConnectionError):
            return self._unreachable(_first_cause(error.info))
        details = error.info.get("error") if isinstance(error.info, dict) else None
        return self.failure(int(error.status_code), details)

    def _unreachable(self, cause: BaseException) -> RemoteIndexError:
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = (
                "In OPENSEARCH_URL, use the name that is on it."
                if cause.verify_code in _WRONG_NAME
                else "If a private authority signed it, give that one's in OPENSEARCH_CA_FILE."
            )
            reason = cause.verify_message.rstrip(".")
            return RemoteIndexError(
                f"The certificate of {self.name} is not trusted ({reason}). {advice}"
            )
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
            return RemoteIndexError(
                f"TLS with {self.name} failed ({cause.reason}). Check OPENSEARCH_URL's scheme."
            )
        reason = (getattr(cause, "strerror", None) or "the connection was lost").lower()
        is_plain = isinstance(cause, ConnectionResetError) and "http://" in self.name
        hint = " If it expects TLS, its URL begins with https." if is_plain else ""
        return IndexUnavailableError(f"{self.name} cannot be reached: {reason}.{hint}")

    def failure(self, status: int, details: object) -> Exception:
        """For the status and the `error` of an answer, or of one item in it."""
        reason = _reason(details) or f"HTTP {status}"
        if "too_many_" in str(details) and "clauses" in str(details):
            return CostlyQueryError("The query has too many parts for the cluster. Shorten it.")
        if status in (408, 429) or status >= 500:
            return BusyError(f"{self.name} cannot answer now ({reason}).")
        if isinstance(details, Mapping) and details.get("type") in _SHUT:
            return IndexUnavailableError(f"{self.name} cannot be used now ({reason}).")
        if status in (401, 403):
            return RemoteIndexError(
                f"{self.name} denies access ({reason}). "
                "Check the user and the password in OPENSEARCH_URL, and that user's permissions."
            )
        if details is None and status != 413:
            return self._not_opensearch()
        return StatusError(f"{self.name} refused a request ({reason}).", status)

    def _not_opensearch(self) -> RemoteIndexError:
        return RemoteIndexError(f"{self.name} does not answer as OpenSearch. Check OPENSEARCH_URL.")

    def search(self, index: str, body: Json, **options: object) -> Json:
        return self.multi_search([({"index": index, **options}, body)])[0]

    def multi_search(self, searches: Sequence[tuple[Json, Json]]) -> list[Json]:
        """Given a header and a body for each, the answers, each from all the shards."""
        whole = {"allow_partial_search_results": False}
        lines = as_lines([line for header, body in searches for line in (header | whole, body)])
        for pause in SEARCH_PAUSES:
            try:
                return self._search(lines)
            except BusyError:
                time.sleep(pause)
        return self._search(lines)

    def _search(self, lines: bytes) -> list[Json]:
        if "responses" not in (answer := self.read("POST", "/_msearch", lines)):
            raise self._not_opensearch()
        for response in answer["responses"]:
            if "error" in response:
                raise self.failure(response["status"], response["error"])
            shards = response["_shards"]
            if response["timed_out"] or shards["successful"] < shards["total"]:
                raise BusyError(f"{self.name} cannot answer now (some shards did not).")
        responses: list[Json] = answer["responses"]
        return responses

    def scan(self, index: str, query: Json, field: str) -> Iterator[int]:
        """A numeric field of every match, in order. No two of them may have the same value."""
        body = {"query": query, "sort": [field], "size": SCAN_SIZE, "stored_fields": "_none_"}
        while hits := self.search(index, body)["hits"]["hits"]:
            yield from (hit["sort"][0] for hit in hits)
            if len(hits) < SCAN_SIZE:
                return
            body["search_after"] = hits[-1]["sort"]


def as_lines(items: Sequence[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(items)


def _connection(node: Node, settings: Settings) -> Json:
    url = urlsplit(node.url)
    connection: Json = {"host": url.hostname, "url_prefix": url.path}
    if node.login:  # the client itself would take only Latin-1
        login = b64encode(":".join(node.login).encode()).decode()
        connection["headers"] = {"authorization": f"Basic {login}"}
    if url.scheme == "http":
        return connection | {"port": url.port or 80}
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError:
        raise InputError(f"{settings.ca_file} holds no certificate in PEM format.") from None
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # by which Python 3.13 refuses home-made CAs
    if not settings.ca_file:
        context.load_verify_locations(certifi.where())
    return connection | {"port": url.port or 443, "use_ssl": True, "ssl_context": context}


def _first_cause(error: Any) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    found: BaseException = error
    return found


def _reason(details: object) -> str:
    """The innermost, which is the most specific."""
    while isinstance(details, Mapping) and "caused_by" in details:
        details = details["caused_by"]
    if isinstance(details, Mapping):
        index, details = details.get("index"), details.get("reason") or details.get("type")
        details = f"{index}: {details}" if index and index not in str(details) else details
    return str(details or "")[:300]
