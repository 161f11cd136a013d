"""A request that the frontier wants made, and all that came of it."""

from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from enum import StrEnum
from typing import NamedTuple

from seospider.core.page import Page
from seospider.core.site_config import DEFAULT_CONFIG, SiteConfig

OTHER_ARCHIVE = "archive: only a .zip is opened"

CUT_SHORT = "the answer broke off just before its end"  # the failure for a truncated body


class Purpose(StrEnum):
    PAGE = "page"
    ROBOTS = "robots"
    FEED = "feed"
    SCAN = "scan"  # a picture or a file, for OCR
    CANARY = "canary"  # a page that is fetched only to learn whether its site works
    CHECK = "check"  # a link that is asked for only to learn whether it works
    HOP = "hop"  # an address on the way to the subject, fetched only for its cookies


@dataclass(frozen=True, slots=True)
class Permit:
    """How far into the user's own network one request may reach."""

    local: bool = False  # a seed names this very address and port
    private_seeds: tuple[str, ...] = ()  # hosts of the seeds whose own scope holds this host


@dataclass(frozen=True, slots=True)
class Task:
    """A request that the frontier wants made."""

    purpose: Purpose
    subject: str  # a page's key, a feed's address, or the origin whose robots.txt this is
    address: str
    etag: str = ""  # with `last_modified`, the validators of the stored version
    last_modified: str = ""
    permit: Permit = Permit()
    delay: float = 0.0  # seconds that its site is given between requests
    referer: str = ""
    site_name: str = ""  # as far as it is known, for the page's item
    config: SiteConfig = DEFAULT_CONFIG
    # Fingerprints of the first rows of a list that a browser has already turned to its end.
    known_rows: frozenset[int] = field(default=frozenset(), repr=False)
    cookies: str = field(default="", repr=False)  # a Cookie header: those set on the way here


class Failure(StrEnum):
    UNREACHABLE = "unreachable"
    INTERRUPTED = "interrupted"  # the response began, but was late or broken
    PRIVATE_ADDRESS = "private address"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"
    NOT_A_DOCUMENT = "not a document"
    FILTERED = "filtered"  # a user's pipeline, middleware or spider turned it down
    COMPONENT_ERROR = "component error"  # such a component raised an error


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int = 0
    body: bytes = field(default=b"", repr=False)
    content_type: str = ""
    location: str = ""
    robots_tags: tuple[str, ...] = ()
    retry_after: str = ""
    etag: str = ""
    last_modified: str = ""
    seconds: float = 0.0  # from sending the request until the headers arrived
    refresh: str = ""
    disposition: str = ""  # Content-Disposition, with any bytes beyond ASCII escaped as in a URL
    set_cookies: tuple[str, ...] = field(default=(), repr=False)
    truncated: bool = False  # the body may lack a little of its end
    intranet: bool | None = None  # it came from an address that is not public, if that is known


class Entry(NamedTuple):
    url: str
    modified: float | None = None
    is_feed: bool = False  # a sitemap, listed in an index


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[Entry, ...] = ()


@dataclass(frozen=True, slots=True)
class FetchResult:
    task: Task
    response: HttpResponse = HttpResponse()
    page: Page | None = field(default=None, repr=False)
    listing: Listing | None = field(default=None, repr=False)
    failure: Failure | None = None
    detail: str = ""  # the failure, in words
    compressed_body: bytes = field(default=b"", repr=False)  # zstd, if a reader has made it


def http_date(header: str) -> float | None:
    try:
        parts = parsedate_tz(header)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
