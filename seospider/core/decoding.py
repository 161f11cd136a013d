"""From bytes to text, as a browser does it."""

from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from seospider.core.urls import is_ip_address

_IN_CHINA = "http://example.cn/"


def decode(body: bytes, content_type: str | None, url: str | None) -> tuple[str, str]:
    """The encoding and the text.

    For unlabelled bytes, the top-level domain of `url` says which encodings are likely. A numeric
    host has none, and is taken to be in China.
    """
    if url and is_ip_address(urlsplit(url).hostname or ""):
        url = _IN_CHINA
    if body[-5:].lower() == b"<meta":  # at which w3lib 2.6 panics
        body += b" "
    return html_to_unicode(content_type, body, url=url)
