"""Our changes to aiohttp's connections: lenient reading, and SOCKS.

This is the only module that uses aiohttp's internals. `tests/fetch` fails if they move.
"""

import asyncio
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.http_parser import HttpResponseParserPy
from python_socks import ProxyError, ProxyType
from python_socks.async_.asyncio import Proxy as SocksClient

from seospider.fetch.addresses import Clearance
from seospider.fetch.failures import CONNECT_SECONDS, MalformedAnswerError
from seospider.fetch.heads import HeadReader
from seospider.fetch.proxies import Proxy


@dataclass(slots=True)
class Framing:
    """How the end of one response's body is marked, and whether it came as marked."""

    length: int | None = None
    chunked: bool = False
    broke_off: bool = False
    surplus: bytes = b""  # what came along with the body, beyond its `length`

    @property
    def ends_by_closing(self) -> bool:
        return self.length is None and not self.chunked


class _LenientProtocol(ResponseHandler):
    """Mends each head before aiohttp parses it, and keeps as much of a broken body as arrives."""

    framing: Framing
    latency = 0.0  # seconds from the latest request to the head of its response
    _head_reader: HeadReader | None = None
    _room: int | None = None  # the bytes that are left of the body's length

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # Asked for now, since a server may have closed the connection by the time that it is read.
        self.peer: str = (transport.get_extra_info("peername") or ("0.0.0.0",))[0]
        super().connection_made(transport)

    def set_response_params(self, **options: Any) -> None:
        """aiohttp calls this once for each request, just before it sends it."""
        self.framing, self._head_reader = Framing(), HeadReader()
        self._options, self._sent_at = options, time.monotonic()
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        if self._head_reader:
            try:
                complete = self._head_reader.feed(data)
            except MalformedAnswerError as error:
                self.set_exception(error)
                if self.transport:
                    self.transport.abort()
                return
            if complete is None:
                return
            head, data = complete
            self.latency = time.monotonic() - self._sent_at
            self._head_reader, self._room = None, head.length
            self.framing.length, self.framing.chunked = head.length, head.chunked
            if head.chunked and head.bare_line_feeds:
                self._use_python_parser()
            super().data_received(head.mended)  # by itself, or an error in the body would lose it
        super().data_received(self._within_length(data))

    def _use_python_parser(self) -> None:
        """Switch to aiohttp's slower Python parser, which lets a chunk end in a bare LF."""
        shared = ("timer", "auto_decompress", "max_line_size", "max_field_size", "max_headers")
        self._parser = HttpResponseParserPy(
            self,
            self._loop,
            self._read_bufsize,
            payload_exception=aiohttp.ClientPayloadError,
            response_with_body=not self._skip_payload,
            **{name: self._options[name] for name in shared if name in self._options},
        )

    def _within_length(self, data: bytes) -> bytes:
        """Cut off bytes beyond Content-Length, which the parser would take for a new response."""
        if self._room is None:
            return data
        if len(data) > self._room:
            data, self.framing.surplus = data[: self._room], data[self._room :]
            self.force_close()
            asyncio.get_running_loop().call_soon(self.close)
        self._room -= len(data)
        return data

    def connection_lost(self, exc: BaseException | None) -> None:
        body = self._payload
        if body is not None and not body.is_eof():
            self.framing.broke_off = exc is not None or not self.framing.ends_by_closing
            # aiohttp would fail the body, and throw away what has not been read of it yet.
            self._payload = None
            self.force_close()
            body.feed_eof()
        super().connection_lost(exc)


class LenientResponse(aiohttp.ClientResponse):
    framing: Framing
    # Timed at the socket. A caller's own timing would include several turns of a busy event loop,
    # and make a quick site look as if it were struggling.
    latency: float
    peer: str  # the IP address at the other end

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        protocol = connection.protocol
        assert isinstance(protocol, _LenientProtocol)
        self.framing, self.peer = protocol.framing, protocol.peer
        await super().start(connection)
        self.latency = protocol.latency
        return self


class LenientConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        protocol: type[ResponseHandler] = _LenientProtocol
        self._factory = partial(protocol, loop=self._loop)


class SocksConnector(LenientConnector):
    def __init__(
        self, proxy: Proxy, clearance: Clearance, local_addr: tuple[str, int] | None, **options: Any
    ) -> None:
        super().__init__(**options)
        self._proxy, self._clearance, self._bound = proxy, clearance, local_addr

    async def _create_connection(self, req: aiohttp.ClientRequest, *_args: Any) -> ResponseHandler:
        host, tls = req.url.raw_host or "", self._get_ssl_context(req)
        proxy = self._proxy
        targets = [host] if proxy.resolves_names else await self._clearance.look_up(host)
        client = SocksClient(ProxyType.SOCKS5, *proxy.endpoint, *proxy.login, rdns=True)
        while True:
            try:
                tunnel = await client.connect(
                    targets.pop(0), req.port or 0, CONNECT_SECONDS, local_addr=self._bound
                )
                break
            except ProxyError:
                if not targets:
                    raise
        _, protocol = await asyncio.get_running_loop().create_connection(
            self._factory, sock=tunnel, ssl=tls, server_hostname=host.rstrip(".") if tls else None
        )
        return protocol
