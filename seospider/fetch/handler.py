"""The download handler. Scrapy's own cannot vet an address before connecting to it."""

import math
import socket
from contextvars import ContextVar
from functools import partial
from typing import Any, Self

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings
from yarl import URL

from seospider.core.cookies import merge_cookies
from seospider.core.fetching import Failure, Permit, Purpose, Task
from seospider.core.networks import Address, Range, parse_networks, range_of, unwrap
from seospider.core.urls import origin_of
from seospider.fetch.addresses import Clearance, look_up
from seospider.fetch.bodies import Body, Ending, read_body
from seospider.fetch.connections import LenientConnector, LenientResponse, SocksConnector
from seospider.fetch.failures import CONNECT_SECONDS, NETWORK_ERRORS, FetchError, explain
from seospider.fetch.heads import MAX_HEAD_BYTES
from seospider.fetch.proxies import Proxies, Proxy
from seospider.fetch.tls import tls_context
from seospider.frontier.robots import MAX_ROBOTS_BYTES

TRUNCATED = "dataloss"  # Scrapy's flag for a response whose body may lack its end
SERVER = "server_address"  # in a request's meta: the IP address that answered it
_DNS_SECONDS = 300  # for which a lookup is kept: a usual lifetime of a DNS record
# More than arrives between two reads, so that the parser never holds bytes back for later.
_READ_BUFFER = 4 * 2**20
_CONTENT_CODINGS = frozenset("gzip x-gzip deflate br zstd".split())
# Why the request being made was not allowed to connect to an address.
_refusals: ContextVar[list[str]] = ContextVar("refusals")


def _vetted_socket(clearance: Clearance, target: aiohttp.AddrInfoType) -> socket.socket:
    """Vet the address at connection time, which defeats DNS rebinding."""
    family, kind, protocol, _, endpoint = target
    if refusal := clearance.refusal(str(endpoint[0])):
        _refusals.get().append(refusal)
        raise PermissionError(refusal)
    return socket.socket(family, kind, protocol)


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
        self._proxies = Proxies(settings)
        self._permits: dict[str, Permit] = {}  # by origin; only permits for private networks
        self._private_seeds: dict[str, bool] = {}
        self._sessions: dict[tuple[Clearance, Proxy | None], aiohttp.ClientSession] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings)

    async def download_request(self, request: Request) -> Response:
        refusals: list[str] = []
        _refusals.set(refusals)
        request.meta.pop("download_latency", None)  # of an earlier try
        try:
            return await self._download(request)
        except NETWORK_ERRORS as error:
            # Once the headers have come, the fault is that page's and not the whole site's.
            began = "download_latency" in request.meta
            if refusals and not began:
                raise FetchError(Failure.PRIVATE_ADDRESS, refusals[0]) from error
            failure = Failure.INTERRUPTED if began else Failure.UNREACHABLE
            raise FetchError(failure, explain(error, self._timeout)) from error

    async def _download(self, request: Request) -> Response:
        url, proxy = URL(request.url, encoded=True), self._proxies.choose(request)
        task: Task | None = request.meta.get("task")
        if task and origin_of(task.address) != origin_of(request.url):
            task = None  # a middleware has sent the request elsewhere
        clearance = await self._clearance(self._permit_for(request, task))
        # A proxy makes the connection, so the best that we can vet is our own lookup.
        looked_up = await clearance.look_up(url.raw_host or "") if proxy else []
        seconds = min(self._timeout, request.meta.get("seconds_left", math.inf))
        verify = self._unverified.isdisjoint((url.host, url.raw_host))
        async with self._session(clearance, proxy).request(
            request.method,
            url,
            data=request.body or None,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(
                total=seconds, sock_connect=CONNECT_SECONDS, ceil_threshold=math.inf
            ),
            ssl=url.scheme == "https" and tls_context(verify=verify),
            **_routed(_headers(request, task), url, proxy),
        ) as received:
            assert isinstance(received, LenientResponse)
            request.meta["download_latency"] = received.latency
            request.meta[SERVER] = _least_public(looked_up or [received.peer])
            body = await self._read(received, request) if received.status < 300 else Body()
            return _response(request, received, body)

    def _permit_for(self, request: Request, task: Task | None) -> Permit:
        """A request of a user's component may go where a task has gone, and no further."""
        origin = origin_of(request.url)
        if task is None:
            return self._permits.get(origin, Permit())
        if task.permit != Permit():
            self._permits[origin] = task.permit
        return task.permit

    async def _clearance(self, permit: Permit) -> Clearance:
        for host in permit.private_seeds:
            if host not in self._private_seeds:
                try:
                    ranges = {range_of(unwrap(address)) for address in await look_up(host)}
                except socket.gaierror:
                    continue
                # Wholly private: one extra DNS record must not open the network to a public site.
                self._private_seeds[host] = ranges == {Range.PRIVATE}
        private = any(self._private_seeds.get(host) for host in permit.private_seeds)
        return Clearance(self._networks, permit.local, private)

    async def _read(self, received: LenientResponse, request: Request) -> Body:
        is_robots = "task" in request.meta and request.meta["task"].purpose is Purpose.ROBOTS
        most = min(self._max_size or math.inf, request.meta.get("download_maxsize", math.inf))
        limit = MAX_ROBOTS_BYTES if is_robots else most
        return await read_body(received, limit, is_robots=is_robots)

    def _session(self, clearance: Clearance, proxy: Proxy | None) -> aiohttp.ClientSession:
        """A session for each clearance, so that a connection is reused only where allowed."""
        if (clearance, proxy) not in self._sessions:
            self._sessions[clearance, proxy] = aiohttp.ClientSession(
                connector=self._connector(clearance, proxy),
                response_class=LenientResponse,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,  # it is done later, within DOWNLOAD_MAXSIZE
                skip_auto_headers=("Accept-Encoding",),
                read_bufsize=_READ_BUFFER,
                max_line_size=MAX_HEAD_BYTES,
                max_field_size=MAX_HEAD_BYTES,
                max_headers=MAX_HEAD_BYTES,
            )
        return self._sessions[clearance, proxy]

    def _connector(self, clearance: Clearance, proxy: Proxy | None) -> LenientConnector:
        if proxy and proxy.is_socks:
            return SocksConnector(proxy, clearance, self._bound, limit=0)
        return LenientConnector(
            limit=0,
            ttl_dns_cache=_DNS_SECONDS,
            local_addr=self._bound,
            socket_factory=None if proxy else partial(_vetted_socket, clearance),
        )

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


def _least_public(addresses: list[str]) -> Address:
    return min(map(unwrap, addresses), key=lambda address: range_of(address) is Range.PUBLIC)


def _headers(request: Request, task: Task | None) -> dict[str, str]:
    headers = {
        name.decode(): values[0].decode(errors="replace")  # aiohttp sends UTF-8
        for name, values in request.headers.items()
        if values and name != b"Proxy-Authorization"
    }
    if task and task.cookies:
        headers["Cookie"] = merge_cookies(headers.get("Cookie", ""), task.cookies)
    return headers


def _routed(headers: dict[str, str], url: URL, proxy: Proxy | None) -> dict[str, Any]:
    """aiohttp's arguments for sending these headers, by way of an HTTP proxy if there is one."""
    if proxy is None or proxy.is_socks:
        return {"headers": headers}
    login = {"Proxy-Authorization": proxy.authorization} if proxy.authorization else {}
    # The proxy reads an http request itself. An https one goes through a tunnel, to the site.
    headers = headers | login if url.scheme == "http" else headers
    return {"headers": headers, "proxy": proxy.url, "proxy_headers": login}


def _response(request: Request, received: LenientResponse, body: Body) -> Response:
    unwanted: set[bytes] = set()
    # To Chromium, a label such as "utf-8" or "none" means that the body is not compressed.
    stated = ",".join(received.headers.getall("Content-Encoding", ()))
    labels, data = [label.strip() for label in stated.lower().split(",")], body.data
    if body.unpacked is not None and labels in (["gzip"], ["x-gzip"]):
        # It was unpacked to find its end, so Scrapy's middleware need not do that again.
        data = body.unpacked
        unwanted.add(b"content-encoding")
    elif not (data and _CONTENT_CODINGS.issuperset(labels)):
        unwanted.add(b"content-encoding")
    if body.ending is not Ending.REGULAR:
        # Or else a 304, or Scrapy's cache, would keep us from ever getting the rest.
        unwanted |= {b"etag", b"last-modified"}
        request.meta["dont_cache"] = True
    headers = [header for header in received.raw_headers if header[0].lower() not in unwanted]
    # Not as Scrapy's `Headers`, which are slow to build and which the response builds anyway.
    by_name = {name.title(): value for name, value in headers}
    kind = responsetypes.from_args(by_name, request.url, body=data)
    flags = [TRUNCATED] if body.ending is Ending.TRUNCATED else []
    return kind(request.url, received.status, headers, data, flags=flags, request=request)
