"""The address rule, which keeps a stranger's page from steering the spider into your network."""

import asyncio
import socket
from dataclasses import dataclass

from seospider.core.fetching import Failure
from seospider.core.networks import Network, Range, range_of, unwrap
from seospider.fetch.failures import FetchError


async def look_up(host: str) -> list[str]:
    loop = asyncio.get_running_loop()
    found = await loop.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    return [str(endpoint[0]) for *_, endpoint in found]


@dataclass(frozen=True, slots=True)
class Clearance:
    """The addresses that one request may connect to."""

    networks: tuple[Network, ...] = ()
    local: bool = False
    private: bool = False

    def refusal(self, text: str) -> str | None:
        address = unwrap(text)
        allowed = {Range.PUBLIC: True, Range.PRIVATE: self.private, Range.LOCAL: self.local}
        if allowed[range_of(address)] or any(address in network for network in self.networks):
            return None
        return f"{address} is not a public address; to allow it, add it to ALLOWED_NETWORKS"

    async def look_up(self, host: str) -> list[str]:
        """The host's addresses. Raises `FetchError` unless all of them are allowed."""
        addresses = await look_up(host)
        if refusal := next(filter(None, map(self.refusal, addresses)), None):
            raise FetchError(Failure.PRIVATE_ADDRESS, refusal)
        return addresses
