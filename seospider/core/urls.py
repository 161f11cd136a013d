"""One spelling for each page.

A URL has two forms. Its *address* is what a browser would send, less the parameters that only
follow a visitor around. Its *key* also fixes how characters are escaped, and names the page
in the store. Neither reorders, re-encodes or completes a query: servers can tell the difference.

A fragment is dropped, unless it is a *route* such as `#/job/3`, by which an application in the
browser names its pages.
"""

import re
import string
from collections.abc import Container
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import quote, unquote

import ada_url

from seospider.core.errors import InputError

MAX_URL_LENGTH = 2_048  # characters after escaping; few servers take more

_TRACKING = (
    r"utm_\w+|gclid|fbclid|msclkid|yclid|bd_vid|mc_[ce]id|_ga|_hs(?:enc|mi)|isappinstalled"
    r"|hm(?:sr|pl|cu|kw|ci)|spm_id_from"
)
_SESSION = r"jsessionid|phpsessid|aspsessionid\w*|cftoken"
_DISPOSABLE = re.compile(
    rf"""(?:{_TRACKING}|{_SESSION})(?:=.*)?
       | spm=[\w-]+(?:\.[\w-]*){{2,}}
       | from=(?:timeline|singlemessage|groupmessage)
       # sid=3 names a section, and a long number may name an article.
       | (?:sid|session_?id)=(?=\d*[a-z])[\w-]{{16,}}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile("%[0-9A-Fa-f]{2}|%")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?|\[[0-9a-f:]+\]")
_ROUTE = re.compile(r"!?/[^#]+")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def absolute(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """What a browser on `base` would request for `href`, if that is an http or https URL."""
    href, _, fragment = href.strip().partition("#")
    route = _ROUTE.match(fragment)
    if not href.isascii() and not encoding.startswith("utf"):
        # A browser sends the path as UTF-8, but the query in the encoding of the page.
        path, mark, query = href.partition("?")
        href = path + mark + re.sub(r"[^\0-\x7f]+", lambda run: _escaped(run[0], encoding), query)
    try:
        url = ada_url.join_url(base, f"{href}#{route[0]}" if route else href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    if "@" in url:  # the spider never logs in
        url = re.sub(r"^(https?://)[^/]*@", r"\1", url)
    if not _HOST.fullmatch(host_of(site_of(url))):
        return None
    return url if route else without_route(url)


def without_route(url: str) -> str:
    """The URL without its fragment, which is what the server is asked for."""
    return url.partition("#")[0]


def _escaped(text: str, encoding: str) -> str:
    return quote(text.encode(encoding, "xmlcharrefreplace"), safe="")


def resolve(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """The address that a link leads to, or None if the spider cannot follow it."""
    url = absolute(href, base, encoding)
    if url is None:
        return None
    if "?" in url or ";" in url:
        url, mark, route = url.partition("#")
        path, _, query = url.partition("?")
        kept = "&".join(part for part in query.split("&") if not _DISPOSABLE.fullmatch(part))
        url = _PATH_SESSION.sub("", path) + (f"?{kept}" if kept else "") + mark + route
    return url if len(url) <= MAX_URL_LENGTH else None


def without_parameters(url: str, names: Container[str]) -> str:
    url, mark, route = url.partition("#")
    path, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if part.partition("=")[0] not in names)
    return path + (f"?{kept}" if kept else "") + mark + route


def key(address: str) -> str:
    """An address's key, which is the same however it is escaped (RFC 3986, 6.2.2)."""
    return _ESCAPE.sub(_normalise_escape, address) if "%" in address else address


def _normalise_escape(escape: re.Match[str]) -> str:
    if escape[0] == "%":
        return "%25"
    char = chr(int(escape[0][1:], 16))
    return char if char in _UNRESERVED else escape[0].upper()


def has_scheme(typed: str) -> bool:
    return bool(_SCHEME.match(typed.strip().translate(_FULL_WIDTH)))


def typed_address(typed: str) -> str:
    """The address that a person means, who may leave out the scheme or type in full width."""
    text = typed.strip()
    # Only up to the path: a full-width bracket after that is part of a file's name.
    lead = re.match(r"(?:[^/／]*[:：][/／]+)?[^/／?？]*[/／?？]?", text)
    assert lead
    text = lead[0].translate(_FULL_WIDTH) + text[lead.end() :]
    if not has_scheme(text):
        scheme = "https" if re.match(r"[^/]*:443(?:/|$)", text) else "http"
        text = f"{scheme}://{text.removeprefix('//')}"
    if not re.match(r"https?://?[^/]", text, re.IGNORECASE):
        raise InputError(f"{typed!r} is not an http or https address")
    if re.match(r"[^/]*/+[^/?#]*@", text):
        raise InputError("an address with a user name or password is not fetched")
    try:
        url = ada_url.URL(text)
    except ValueError:
        raise InputError(f"{typed!r} is not a web address") from None
    if absolute(url.href, url.href) is None:
        raise InputError(f"{typed!r} has no valid host name")
    address = resolve(url.href, url.href)
    if address is None:
        raise InputError(f"the address is longer than {MAX_URL_LENGTH} characters")
    return address


def origin_of(url: str) -> str:
    return url[: url.index("/", len("https://"))]


def path_of(url: str) -> str:
    """The path with its query and its route."""
    return url[url.index("/", len("https://")) :]


def site_of(url: str) -> str:
    """The host, with its port unless that is the default."""
    return url.split("/", 3)[2]


def bare(url: str) -> str:
    """The URL without its scheme and `www.`, in which a page's duplicates usually differ."""
    return url.removeprefix("https://").removeprefix("http://").removeprefix("www.")


@lru_cache(maxsize=10_000)
def host_of(site: str) -> str:
    return re.sub(r":\d+$", "", site)


def readable(url: str) -> str:
    """The URL for display, with Chinese in place of its escapes where those are UTF-8."""

    def unescape(run: re.Match[str]) -> str:
        text = unquote(run[0])
        return text if text.isprintable() and "\ufffd" not in text else run[0]

    return re.sub("(?:%[89A-Fa-f][0-9A-Fa-f])+", unescape, url)


def is_ip_address(host: str) -> bool:
    try:
        ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True
