"""Who sent a request, and whether they are an insider.

Each proxy adds to X-Forwarded-For the address that it was reached from, and whatever stands before
that may be forged. So the list is read from the right, for as long as the addresses are those of
trusted proxies. The first other address is the visitor's.

That address may still belong to a proxy that the owner has not listed, such as a WAF, which has a
private address and passes on requests from the whole world. A visitor is therefore an insider only
if the request has no sign of forwarding that the trusted proxies do not account for. Such a sign
can only make an outsider, so nothing is gained by forging one.
"""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from ipaddress import IPv6Address, ip_address
from typing import cast
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request

from seospider.core.networks import Address
from seospider.core.perimeter import Perimeter

# Headers in which proxies, WAFs and CDNs give the address that they were reached from.
_CLIENT_HEADERS = """
    Forwarded X-Forwarded Forwarded-For X-Original-Forwarded-For X-Real-IP X-Client-IP Client-IP
    True-Client-IP X-True-IP X-Cluster-Client-IP X-Originating-IP X-Remote-IP X-Remote-Addr
    Proxy-Client-IP WL-Proxy-Client-IP CF-Connecting-IP Fastly-Client-IP X-Azure-ClientIP
    CloudFront-Viewer-Address X-Envoy-External-Address Ali-CDN-Real-IP EO-Connecting-IP CDN-Src-IP
"""
# Headers that a proxy on this machine commonly sets, and that name no client.
_LOCAL_HEADERS = """
    X-Forwarded-Proto X-Forwarded-Host X-Forwarded-Port X-Forwarded-Server X-Forwarded-Scheme
    X-Forwarded-Ssl X-Forwarded-Prefix X-Forwarded-By
"""
# Headers that tell of a proxy on another machine. Our nginx site sets X-Was-Forwarded.
_REMOTE_HEADERS = "Via CDN-Loop CF-Ray X-Varnish X-Amzn-Trace-Id X-Was-Forwarded"
_CLIENT_KEYS, _LOCAL_KEYS, _REMOTE_KEYS = (
    frozenset("HTTP_" + name.upper().replace("-", "_") for name in names.split())
    for names in (_CLIENT_HEADERS, _LOCAL_HEADERS, _REMOTE_HEADERS)
)
_FOR = re.compile(r'\bfor="?([^";,]*)', re.IGNORECASE)  # a client in Forwarded, from RFC 7239
_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([^:]+):\d+")
# A program on this machine connects from one of these, to whichever loopback address.
THIS_MACHINE = frozenset(map(ip_address, ("127.0.0.1", "::1")))
_LONGEST_ADDRESS = 80  # characters, with brackets, a zone and a port
_VISITOR = "seospider.visitor"  # a key of the WSGI environment

logger = logging.getLogger("seospider.serve")


@dataclass(frozen=True, slots=True)
class Visitor:
    address: Address | None  # the farthest that can be believed; None on a Unix socket
    is_insider: bool = False
    is_behind_trusted_proxy: bool = False


def identify_visitors(app: Flask, perimeter: Callable[[], Perimeter]) -> None:
    """Give each of the application's requests its `current_visitor`."""
    answer = app.wsgi_app

    # Flask reads the host before any of its own hooks run, so this has to go around it.
    def receive(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        visitor = _identify(environ, perimeter())
        environ = environ | {_VISITOR: visitor}
        if visitor.is_behind_trusted_proxy:
            _take_public_address(environ)
        return answer(environ, start_response)

    app.wsgi_app = receive  # type: ignore[method-assign]


def current_visitor() -> Visitor:
    return cast("Visitor", request.environ[_VISITOR])


def _identify(environ: WSGIEnvironment, perimeter: Perimeter) -> Visitor:
    # An application that mounts ours may have had Werkzeug's ProxyFix replace the peer's address.
    peer = _address(environ.get("werkzeug.proxy_fix.orig", environ).get("REMOTE_ADDR") or "")
    if peer is None:
        return Visitor(None)
    listed = environ.get("HTTP_X_FORWARDED_FOR")
    unread, hops = [] if listed is None else listed.split(","), [peer]
    while unread and _is_trusted(hops[-1], perimeter) and (named := _address(unread[-1])):
        hops.append(named)
        unread.pop()
    address = hops[-1]
    is_insider = (
        not unread
        and perimeter.is_internal(address)
        and (address in THIS_MACHINE or not perimeter.is_proxy(address))
        and not (_hides_a_hop(environ, hops) if hops[1:] else _is_forwarded(environ, peer))
    )
    return Visitor(address, is_insider, _is_trusted(peer, perimeter))


def _take_public_address(environ: WSGIEnvironment) -> None:
    """Make links lead to the scheme and the host that a trusted proxy was asked for."""
    scheme, host = (
        environ.get(key, "").rpartition(",")[2].strip().lower()
        for key in ("HTTP_X_FORWARDED_PROTO", "HTTP_X_FORWARDED_HOST")
    )
    if scheme in ("http", "https"):
        environ["wsgi.url_scheme"] = scheme
    if host:
        environ["HTTP_HOST"] = host


def _is_trusted(address: Address, perimeter: Perimeter) -> bool:
    return address in THIS_MACHINE or perimeter.is_proxy(address)


def _is_forwarded(environ: WSGIEnvironment, peer: Address) -> bool:
    """Whether a request with no X-Forwarded-For came through a proxy all the same."""
    return (
        any(not keys.isdisjoint(environ) for keys in (_CLIENT_KEYS, _LOCAL_KEYS, _REMOTE_KEYS))
        # No browser speaks HTTP/1.0, but nginx does as a proxy unless it is told otherwise.
        or environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
        or (peer in THIS_MACHINE and _names_another_machine(environ.get("HTTP_HOST", "")))
    )


def _hides_a_hop(environ: WSGIEnvironment, hops: list[Address]) -> bool:
    """Whether there may be a proxy beyond those that X-Forwarded-For lists."""
    for key in _CLIENT_KEYS.intersection(environ):
        clients = _FOR.findall(environ[key]) or environ[key].split(",")
        if any(_address(client) not in hops[1:] for client in clients):
            return True
    remote_proxies = sum(hop not in THIS_MACHINE for hop in hops[:-1])
    if any(environ[key].count(",") >= remote_proxies for key in _REMOTE_KEYS.intersection(environ)):
        return True  # each proxy adds one entry at most
    if not remote_proxies and len(hops) == 2 and _is_from_earlier_nginx_site(environ):
        _advise_new_nginx_site()
        return True
    return False


def _is_from_earlier_nginx_site(environ: WSGIEnvironment) -> bool:
    """The site that `deploy` used to write replaces X-Forwarded-For, so a WAF looks like a visitor.

    It is known by what it sends, none of which a visitor behind a WAF can change.
    """
    return (
        environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
        and environ.get("HTTP_HOST", "").startswith("127.0.0.1:")
        and "HTTP_X_FORWARDED_PROTO" in environ
        and "HTTP_X_FORWARDED_HOST" in environ
    )


@cache  # so that a process says it once
def _advise_new_nginx_site() -> None:
    logger.warning(
        "nginx may be hiding who the visitors are, so none of them is shown internal pages. Run "
        "`seospider deploy` again and install its nginx site. In a site of your own, set "
        "X-Forwarded-For to $proxy_add_x_forwarded_for, and proxy_http_version to 1.1."
    )


def _names_another_machine(host: str) -> bool:
    """On a request from this machine, such a Host tells of a tunnel, a proxy or DNS rebinding."""
    if address := _address(host):
        return not (address.is_loopback or address.is_unspecified)
    name = host.partition(":")[0].lower()
    return "." in name and not name.endswith(".localhost")


def _address(text: str) -> Address | None:
    """None unless it is an IP address, with or without a port."""
    return _parsed(text.strip()) if len(text) <= _LONGEST_ADDRESS else None


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Address | None:
    parts = _WITH_PORT.fullmatch(text)
    try:
        address = ip_address(((parts[1] or parts[2]) if parts else text).partition("%")[0])
    except ValueError:
        return None
    # A 6to4 or NAT64 address is left as it is: it can hold a private one, yet come from outside.
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
