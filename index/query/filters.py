"""What `site:`, `filetype:` and `inurl:` ask of a page, and what a request's filters do."""

from urllib.parse import unquote

import ada_url

from seospider.core.text import fold
from seospider.index.document import Zone
from seospider.index.query.conditions import (
    NOTHING,
    WAS_READ,
    Between,
    Condition,
    Equals,
    Not,
    Phrase,
    all_of,
    any_of,
)
from seospider.index.query.request import FILES, Request

IS_A_FILE = Not(Equals("filetype", "html"))
# People ask for doc and mean any Word file.
FAMILIES = {
    "doc": ("doc", "docx", "wps"),
    "xls": ("xls", "xlsx"),
    "ppt": ("ppt", "pptx"),
    "htm": ("html",),
}


def filters_of(request: Request) -> dict[str, Condition]:
    """The request's filters, keyed by the field that each is on."""
    filters: dict[str, Condition] = {field: Equals(field, value) for field, value in request.exact}
    if ("category", FILES) in request.exact:
        filters["category"] = IS_A_FILE
    if request.sites:
        filters["site"] = any_of(*map(on_site, request.sites))
    if request.filetype:
        filters["filetype"] = of_filetype(request.filetype)
    if period := request.period():
        filters["published"] = Between("published", *period)
    return filters


def visible_to(request: Request) -> Condition:
    """The pages that the request may see. Unlike a filter, this applies to every count too."""
    read = [] if request.address_only else [WAS_READ]
    allowed = [] if request.forbidden else [Equals("forbidden", False)]
    return all_of(*read, *allowed)


def on_site(typed: str) -> Condition:
    """`typed` may be a domain, a host and port, or a pasted address with a path."""
    if (url := _parsed(typed)) is None:
        return NOTHING
    host = Equals("domains", url.host)
    return host if url.pathname == "/" else all_of(host, in_address(url.host + url.pathname))


def site_named(typed: str) -> str:
    """The host that the text of a `site` filter names, or "" if it is no address."""
    return url.host if (url := _parsed(typed)) else ""


def _parsed(typed: str) -> ada_url.URL | None:
    try:
        return ada_url.URL(typed if "://" in typed else f"http://{typed.lstrip('*.')}")
    except ValueError:
        return None


def on_host(site: str) -> Condition:
    """The pages of this host, with or without www, but of no other subdomain."""
    return any_of(Equals("site", site), Equals("site", f"www.{site}"))


def of_filetype(typed: str) -> Condition:
    asked = fold(typed).lstrip(".")
    return any_of(*(Equals("filetype", one) for one in FAMILIES.get(asked, (asked,))))


def in_address(typed: str) -> Condition:
    return Phrase.of(fold(unquote(typed)), Zone.ADDRESS)
