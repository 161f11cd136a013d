"""The cookies that are set on the way to one page. They are never kept beyond that."""

import http.cookiejar
import re
from collections import defaultdict
from collections.abc import Iterable
from email.message import Message
from urllib.request import Request

from seospider.core.urls import site_of

_SOUND = re.compile(r"path=/.*|max-age=-?\d{1,18}|expires=.+|secure", re.IGNORECASE)


def _tidied(set_cookie: str) -> str:
    """A Set-Cookie less the attributes that browsers ignore but `http.cookiejar` rejects."""
    pair, *attributes = map(str.strip, set_cookie.split(";"))
    return "; ".join([pair, *filter(_SOUND.fullmatch, attributes)])


class _Response:
    """As much of urllib's response as `http.cookiejar` reads."""

    def __init__(self, set_cookies: Iterable[str]) -> None:
        self._headers = Message()
        for set_cookie in map(_tidied, set_cookies):
            if set_cookie.isprintable():  # no other could be sent back
                self._headers["Set-Cookie"] = set_cookie

    def info(self) -> Message:
        return self._headers


class CookieJar:
    """A cookie goes back only to the site that set it, whatever its Domain says."""

    def __init__(self) -> None:
        self._by_site = defaultdict[str, http.cookiejar.CookieJar](http.cookiejar.CookieJar)

    def take(self, address: str, set_cookies: Iterable[str]) -> None:
        """Take in the Set-Cookie headers of the response from `address`."""
        jar = self._by_site[site_of(address)]
        jar.extract_cookies(_Response(set_cookies), Request(address))  # type: ignore[arg-type]

    def header_for(self, address: str) -> str:
        if site_of(address) not in self._by_site:
            return ""
        request = Request(address)
        self._by_site[site_of(address)].add_cookie_header(request)
        return request.get_header("Cookie", "")


def merge_cookies(first: str, second: str) -> str:
    """Two Cookie headers as one. Where both name a cookie, the first one's value stays."""
    kept, added = (
        [cookie.strip() for cookie in header.split(";") if cookie.strip()]
        for header in (first, second)
    )
    names = {cookie.partition("=")[0] for cookie in kept}
    return "; ".join(kept + [cookie for cookie in added if cookie.partition("=")[0] not in names])
