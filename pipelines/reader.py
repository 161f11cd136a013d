"""The job that a reader process runs. It imports no Scrapy, so that the process starts quickly."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import zstandard

from seospider.core.fetching import Failure, FetchResult, Listing
from seospider.core.page import Page
from seospider.pipelines.extract.response import strip_noise

# msgspec passes a page's hundreds of blocks and links several times faster than pickle does.
_FOUND = msgspec.msgpack.Decoder(tuple[Page | None, Listing | None, Failure | None, str, bytes])


def read_all(results: Sequence[FetchResult]) -> list[bytes]:
    """Read each response, for `with_findings`. Snapshots are compressed here, off the crawl."""
    read, compress = [*map(strip_noise, results)], zstandard.ZstdCompressor().compress
    bodies = [compress(result.response.body) if result.page else b"" for result in read]
    return [
        msgspec.msgpack.encode((result.page, result.listing, result.failure, result.detail, body))
        for result, body in zip(read, bodies, strict=True)
    ]


def with_findings(result: FetchResult, findings: bytes) -> FetchResult:
    page, listing, failure, detail, body = _FOUND.decode(findings)
    return replace(
        result, page=page, listing=listing, failure=failure, detail=detail, compressed_body=body
    )
