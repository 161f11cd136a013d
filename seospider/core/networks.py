"""IP addresses: which range each is in, and the lists of networks that settings give."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from seospider.core.errors import InputError

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_NAT64 = ip_network("64:ff9b::/96")
# Cloud metadata services that are not link-local, as the usual one is.
_METADATA = frozenset(map(ip_address, ("100.100.100.200", "fd00:ec2::254")))


class Range(Enum):
    PUBLIC = auto()
    PRIVATE = auto()
    LOCAL = auto()  # loopback and link-local


def parse_networks(typed: Iterable[str], setting: str = "ALLOWED_NETWORKS") -> tuple[Network, ...]:
    try:
        return tuple(ip_network(str(cidr).strip(), strict=False) for cidr in typed)
    except ValueError as error:
        raise InputError(f"{setting} takes CIDRs such as 10.0.0.0/8: {error}") from None


@lru_cache(maxsize=1_000)
def unwrap(text: str) -> Address:
    """The address, or the IPv4 address that an IPv6 one stands for."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@lru_cache(maxsize=1_000)
def range_of(address: Address) -> Range:
    if address.is_loopback or address.is_link_local or address.is_unspecified:
        return Range.LOCAL
    if address in _METADATA:
        return Range.LOCAL
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    public = address.is_global and not address.is_multicast and not site_local
    return Range.PUBLIC if public else Range.PRIVATE
