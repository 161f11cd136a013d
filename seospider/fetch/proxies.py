"""Which proxy a request goes through: a middleware's, the environment's or the data folder's."""

import urllib.request
from base64 import b64decode, b64encode
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.settings import BaseSettings
from yarl import URL

from seospider.core.errors import InputError
from seospider.core.urls import site_of

_HTTP, _SOCKS = ("http", "https"), ("socks5", "socks5h")
_SOCKS_PORT = 1080  # RFC 1928
REMEMBERED_PROXIES = "REMEMBERED_PROXIES"  # the setting by which a folder's proxies get here


def with_environment(remembered: dict[str, str]) -> dict[str, str]:
    """Proxies by scheme, with "all" and "no". Each variable replaces only its own value.

    The result is empty unless it names at least one proxy.
    """
    typed = urllib.request.getproxies_environment()
    found = remembered | {name: typed[name] for name in (*_HTTP, "all", "no") if name in typed}
    return found if found.keys() - {"no"} else {}


class Proxy(NamedTuple):
    url: URL  # without a user name or a password
    authorization: str = ""  # the user name and password, as a Proxy-Authorization header

    @classmethod
    def parse(cls, typed: str, named_in: str) -> Self:
        """Parse a proxy URL. Errors do not quote it, since it may hold a password."""
        try:
            url = URL(typed if "://" in typed else f"http://{typed}")
        except ValueError:
            url = URL()
        if not url.host:
            raise InputError(f"{named_in} must look like http://host:3128 or socks5://host:1080.")
        if url.scheme not in _HTTP + _SOCKS:
            raise InputError(
                f"{named_in} names a {url.scheme}:// proxy. Use http, https, socks5 or socks5h."
            )
        login = b64encode(f"{url.user}:{url.password or ''}".encode()).decode()
        return cls(url.origin(), f"Basic {login}" if url.user else "")

    @property
    def is_socks(self) -> bool:
        return self.url.scheme in _SOCKS

    @property
    def resolves_names(self) -> bool:
        return self.url.scheme != "socks5"

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.url.raw_host or "", self.url.port or _SOCKS_PORT

    @property
    def login(self) -> tuple[str, str]:
        decoded = b64decode(self.authorization.removeprefix("Basic ")).decode(errors="replace")
        user, _, password = decoded.partition(":")
        return user, password


class Proxies:
    """Chooses each request's proxy. Scrapy's middleware does not know `all_proxy`."""

    def __init__(self, settings: BaseSettings) -> None:
        """Raises `InputError` if the environment names a proxy that cannot be used."""
        self._remembered = settings.getdict(REMEMBERED_PROXIES)
        typed = self._remembered or urllib.request.getproxies()
        if not settings.getbool("HTTPPROXY_ENABLED"):
            typed = {}
        self._by_scheme = {
            scheme: Proxy.parse(typed[name], f"{name}_proxy")
            for scheme in _HTTP
            if (name := scheme if scheme in typed else "all") in typed
        }

    def _is_direct(self, site: str) -> bool:
        if not self._remembered:
            return bool(urllib.request.proxy_bypass(site))
        bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
        return bool(bypass(site, self._remembered))

    def choose(self, request: Request) -> Proxy | None:
        proxy = self._by_scheme.get(request.url.partition(":")[0])
        is_default = "proxy" not in request.meta
        if not is_default:
            typed = request.meta["proxy"]
            chosen = Proxy.parse(typed, 'meta["proxy"]') if typed else None
            # Scrapy's middleware marks what it took from the environment, where a remembered
            # no_proxy is not to be seen.
            if chosen and proxy and chosen.url == proxy.url:
                is_default = "_scheme_proxy" in request.meta
            proxy = chosen
        if proxy and is_default and self._is_direct(site_of(request.url)):
            return None
        if proxy and (authorization := request.headers.get("Proxy-Authorization")):
            return proxy._replace(authorization=authorization.decode("latin-1"))
        return proxy
