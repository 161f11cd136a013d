"""The download handler. Scrapy's own cannot vet an address before connecting to it."""

import asyncio
import math
import socket
import ssl
import time
from contextvars import ContextVar
from typing import Self

import aiohttp
import certifi
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings
from yarl import URL

from seospider.core.fetching import Failure, Permit, Purpose
from seospider.core.urls import origin_of
from seospider.fetch.addresses import Clearance, Range, parse_networks, range_of, unwrap
from seospider.frontier.robots import MAX_ROBOTS_BYTES

CONNECT_SECONDS = 10
# The clearance of the request being made, and the refusals that it has met.
_vetting: ContextVar[tuple[Clearance | None, list[str]]] = ContextVar("vetting")


class FetchError(Exception):
    def __init__(self, failure: Failure, detail: str) -> None:
        super().__init__(detail)
        self.failure = failure


def _vetted_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """Sees the very address that is connected to, so DNS cannot say one thing and do another."""
    family, kind, protocol, _, endpoint = target
    clearance, refusals = _vetting.get()
    if clearance and (refusal := clearance.refusal(str(endpoint[0]))):
        refusals.append(refusal)
        raise PermissionError(refusal)
    return socket.socket(family, kind, protocol)


def _cut_short(request: Request) -> Failure:
    """Once the headers have come, the fault is that page's and not the whole site's."""
    return Failure.INTERRUPTED if "download_latency" in request.meta else Failure.UNREACHABLE


async def _addresses(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host.strip("[]"), None)
    return [str(endpoint[0]) for *_, endpoint in found]


class GuardedHandler:
    lazy = False

    def __init__(self, settings: BaseSettings) -> None:
        self._networks = parse_networks(settings.getlist("ALLOWED_NETWORKS"))
        self._unverified = {
            host.strip().lower() for host in settings.getlist("TLS_UNVERIFIED_HOSTS")
        }
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        bound = settings["DOWNLOAD_BIND_ADDRESS"]  # an address, or that and a port
        self._bound = (bound, 0) if isinstance(bound, str) else bound and tuple(bound)
        self._permits: dict[str, Permit] = {}  # by origin, those that reach a private network
        self._private_seeds: dict[str, bool] = {}
        self._tls: ssl.SSLContext | None = None
        self._session: aiohttp.ClientSession | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings)

    async def download_request(self, request: Request) -> Response:
        refusals: list[str] = []
        try:
            clearance = await self._clearance(self._permit_for(request))
            if request.meta.get("proxy"):
                # The proxy makes the connection, so the best that we can vet is our own lookup.
                addresses = await _addresses(URL(request.url, encoded=True).raw_host or "")
                if refusal := next(filter(None, map(clearance.refusal, addresses)), None):
                    raise FetchError(Failure.PRIVATE_ADDRESS, refusal)
            _vetting.set((None if request.meta.get("proxy") else clearance, refusals))
            return await self._download(request)
        except aiohttp.ClientConnectorCertificateError as error:
            problem = getattr(error.certificate_error, "verify_message", "invalid")
            detail = f"bad TLS certificate ({problem}); TLS_UNVERIFIED_HOSTS makes an exception"
            raise FetchError(Failure.UNREACHABLE, detail) from error
        except (aiohttp.ClientConnectorDNSError, socket.gaierror, UnicodeError) as error:
            raise FetchError(Failure.UNREACHABLE, "no such host") from error
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            if refusals:
                raise FetchError(Failure.PRIVATE_ADDRESS, refusals[0]) from error
            cause = (
                "connection refused"
                if isinstance(error.__cause__, ConnectionRefusedError)
                else error
            )
            raise FetchError(Failure.UNREACHABLE, str(cause)) from error
        except TimeoutError as error:
            detail = f"no whole answer in {self._timeout:g} seconds"
            raise FetchError(_cut_short(request), detail) from error
        except aiohttp.ClientError as error:
            detail = f"broken answer ({type(error).__name__})"
            raise FetchError(_cut_short(request), detail) from error

    def _permit_for(self, request: Request) -> Permit:
        """A request of a user's component may go where a task has gone, and no further."""
        origin, task = origin_of(request.url), request.meta.get("task")
        if task is None or origin_of(task.address) != origin:
            return self._permits.get(origin, Permit())
        permit: Permit = task.permit
        if permit != Permit():
            self._permits[origin] = permit
        return permit

    async def _clearance(self, permit: Permit) -> Clearance:
        for host in permit.private_seeds:
            if host not in self._private_seeds:
                try:
                    ranges = {range_of(unwrap(address)) for address in await _addresses(host)}
                except socket.gaierror:
                    continue
                # Wholly private: one extra DNS record must not open the network to a public site.
                self._private_seeds[host] = ranges == {Range.PRIVATE}
        private = any(self._private_seeds.get(host) for host in permit.private_seeds)
        return Clearance(self._networks, permit.local, private)

    async def _download(self, request: Request) -> Response:
        url = URL(request.url, encoded=True)
        headers = {
            name.decode(): values[0].decode("latin-1") for name, values in request.headers.items()
        }
        proxy_login = headers.pop("Proxy-Authorization", None)
        proxy_headers = {"Proxy-Authorization": proxy_login} if proxy_login else {}
        seconds = min(self._timeout, request.meta.get("seconds_left", math.inf))
        started = time.monotonic()
        async with self._open_session().request(
            request.method,
            url,
            data=request.body or None,
            headers=headers | proxy_headers if url.scheme == "http" else headers,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(
                total=seconds, sock_connect=CONNECT_SECONDS, ceil_threshold=math.inf
            ),
            ssl=url.scheme == "https" and self._tls_for(url),
            proxy=request.meta.get("proxy"),
            proxy_headers=proxy_headers,
        ) as received:
            request.meta["download_latency"] = time.monotonic() - started
            body = await self._read(received, request) if received.status < 300 else b""
            received_headers = Headers(received.raw_headers)
            if not body:
                received_headers.pop("Content-Encoding", None)
            kind = responsetypes.from_args(received_headers, request.url, body=body)
            return kind(request.url, received.status, received_headers, body, request=request)

    async def _read(self, received: aiohttp.ClientResponse, request: Request) -> bytes:
        is_robots = "task" in request.meta and request.meta["task"].purpose is Purpose.ROBOTS
        most = min(self._max_size or math.inf, request.meta.get("download_maxsize", math.inf))
        limit = MAX_ROBOTS_BYTES if is_robots else most
        body = bytearray()
        if is_robots or (received.content_length or 0) <= limit:
            async for chunk in received.content.iter_any():
                body += chunk
                if len(body) > limit:
                    break
            if is_robots or len(body) <= limit:  # the start of a robots.txt still counts
                return bytes(body)
        raise FetchError(Failure.TOO_LARGE, f"larger than DOWNLOAD_MAXSIZE ({limit} bytes)")

    def _tls_for(self, url: URL) -> ssl.SSLContext | bool:
        if self._unverified & {url.host, url.raw_host}:
            return False
        if self._tls is None:
            self._tls = ssl.create_default_context()
            self._tls.load_verify_locations(certifi.where())
        return self._tls

    def _open_session(self) -> aiohttp.ClientSession:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, ttl_dns_cache=300, socket_factory=_vetted_socket, local_addr=self._bound
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # Scrapy's middleware does it, within DOWNLOAD_MAXSIZE
            skip_auto_headers=("Accept-Encoding",),
            max_line_size=2**16,
            max_field_size=2**16,
        )
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
