"""Between our records and Scrapy's: a task becomes a request, and its outcome a result."""

import re
import string
from traceback import walk_tb
from urllib.parse import quote

from scrapy import Request
from scrapy.downloadermiddlewares import httpcompression
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from seospider.core.fetching import OTHER_ARCHIVE, Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.core.networks import Range, range_of
from seospider.core.urls import site_of, without_route
from seospider.fetch.failures import FetchError
from seospider.fetch.handler import SERVER, TRUNCATED

# The frontier deals with redirects and errors, even if a user brings Scrapy's middlewares back.
_AS_IT_COMES = dict.fromkeys(("verbatim_url", "dont_redirect", "handle_httpstatus_all"), True)
_OTHER_ARCHIVE = re.compile(r"[^?]*\.(?:rar|7z|tar|t?gz|bz2|xz)(?<!\.xml\.gz)", re.IGNORECASE)
_ERROR_PAGE = 2**16  # bytes: room for what a site serves in place of a file


def to_request(task: Task) -> Request:
    meta = {"task": task, "download_slot": site_of(task.address), **_AS_IT_COMES}
    if _is_other_archive(task):
        meta["download_maxsize"] = _ERROR_PAGE
    given = {
        "If-None-Match": task.etag,
        "If-Modified-Since": task.last_modified,
        "Referer": task.referer,
    }
    headers = {
        name: value
        for name, value in given.items()
        if value and value.isascii() and value.isprintable()
    }
    return Request(
        without_route(task.address),
        headers=headers | {name.title(): text for name, text in task.config.headers},
        meta=meta,
        dont_filter=True,
    )


def _is_other_archive(task: Task) -> bool:
    """Whether the address names an unsupported archive, requested only to check it exists."""
    return task.purpose is Purpose.PAGE and bool(_OTHER_ARCHIVE.fullmatch(task.address))


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def _escaped(response: Response, name: str, safe: str) -> str:
    """A header that holds an address. Byte for byte, since servers put raw UTF-8 or GBK there."""
    return quote(response.headers.get(name) or b"", safe=safe)


def _all(response: Response, name: str) -> tuple[str, ...]:
    return tuple(value.decode(errors="replace") for value in response.headers.getlist(name))


def from_response(task: Task, response: Response) -> FetchResult:
    content_type = header(response, "Content-Type")
    if isinstance(response, HtmlResponse) and not response.headers:  # a middleware has made it
        content_type = f"text/html; charset={response.encoding}"
    address = response.meta.get(SERVER) or response.ip_address
    http = HttpResponse(
        status=response.status,
        body=response.body,
        content_type=content_type,
        location=_escaped(response, "Location", string.punctuation),
        robots_tags=_all(response, "X-Robots-Tag"),
        retry_after=header(response, "Retry-After"),
        etag=header(response, "ETag"),
        last_modified=header(response, "Last-Modified"),
        seconds=response.meta.get("download_latency", 0.0),
        refresh=_escaped(response, "Refresh", string.punctuation + " \t"),
        disposition=_escaped(response, "Content-Disposition", string.punctuation + " "),
        set_cookies=_all(response, "Set-Cookie"),
        truncated=TRUNCATED in response.flags,
        intranet=None if address is None else range_of(address) is not Range.PUBLIC,
    )
    return FetchResult(task, http)


def from_error(task: Task, error: BaseException) -> FetchResult:
    if isinstance(error, FetchError):
        unwanted = error.failure is Failure.TOO_LARGE and _is_other_archive(task)
        return FetchResult(
            task, failure=error.failure, detail=OTHER_ARCHIVE if unwanted else str(error)
        )
    if isinstance(error, IgnoreRequest) and "DOWNLOAD_MAXSIZE" in str(error):
        return FetchResult(
            task, failure=Failure.TOO_LARGE, detail="unpacks to more than DOWNLOAD_MAXSIZE"
        )
    # Each of the four decompressors has errors of its own.
    if any(frame.f_globals is vars(httpcompression) for frame, _ in walk_tb(error.__traceback__)):
        detail = "its body is not compressed as its Content-Encoding says"
        return FetchResult(task, failure=Failure.UNREADABLE, detail=detail)
    return FetchResult(
        task, failure=Failure.UNREADABLE, detail=f"{type(error).__name__}: {error}"[:200]
    )
