"""The owner's own networks, and the proxies that may say who a visitor is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from seospider.core.configuration import DEFAULTS
from seospider.core.errors import InputError
from seospider.core.networks import Address, Network, parse_networks


@dataclass(frozen=True, slots=True)
class Perimeter:
    internal_networks: tuple[Network, ...]
    trusted_proxies: tuple[Network, ...]

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        proxies = _networks(settings, "TRUSTED_PROXIES")
        if everyone := next((network for network in proxies if not network.prefixlen), None):
            raise InputError(
                f"With {everyone} in TRUSTED_PROXIES, any visitor could claim any address. "
                "List only the addresses of your WAFs and load balancers."
            )
        return cls(_networks(settings, "INTERNAL_NETWORKS"), proxies)

    def is_internal(self, address: Address) -> bool:
        return any(address in network for network in self.internal_networks)

    def is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self.trusted_proxies)


def _networks(settings: Mapping[str, Any], name: str) -> tuple[Network, ...]:
    given = settings.get(name, DEFAULTS[name])
    if not isinstance(given, list):
        raise InputError(f'{name} must be a list like ["10.0.0.5", "10.8.0.0/16"], not {given!r}.')
    return parse_networks(given, name)
