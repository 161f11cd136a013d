"""A reading process's job: all that can be done with a response before the store is consulted.

It imports no Scrapy, so that such a process starts quickly.
"""

from dataclasses import replace
from functools import cached_property

import msgspec
import zstandard

from seospider.core.fetching import Failure, FetchResult, Fingerprints, Listing
from seospider.core.page import Page, Role
from seospider.core.text import fold
from seospider.index.analysis.words import Segmenter, UserWord
from seospider.ingest.fingerprints import fingerprints_of
from seospider.pipelines.extract.response import strip_noise

# msgspec passes a page's hundreds of blocks and links several times faster than pickle does.
_FOUND = msgspec.msgpack.Decoder(
    tuple[Page | None, Listing | None, Failure | None, str, bytes, Fingerprints | None]
)


def segment(page: Page, segmenter: Segmenter) -> Page:
    """Cut each block of the content into words, unless this dictionary has already cut it."""
    stale = page.edition != segmenter.edition
    blocks = tuple(
        block._replace(words=" ".join(segmenter.cut(fold(block.text))))
        if (stale or block.words is None) and block.role is not Role.ASIDE
        else block
        for block in page.blocks
    )
    return replace(page, blocks=blocks, edition=segmenter.edition)


class Reader:
    """Strips a response's noise and, given the user's dictionary, cuts its text into words.

    It also compresses a page's snapshot and takes its fingerprints, to spare the event loop.
    """

    def __init__(self, user_words: tuple[UserWord, ...] | None) -> None:
        self._user_words = user_words

    def __setstate__(self, state: dict[str, object]) -> None:
        """A reading process loads the dictionary as it is handed this, and not on a page's time."""
        vars(self).update(state)
        if self._segmenter:
            self._segmenter.cut("词")

    @cached_property
    def _segmenter(self) -> Segmenter | None:
        return None if self._user_words is None else Segmenter(self._user_words)

    @cached_property
    def _compressor(self) -> zstandard.ZstdCompressor:
        return zstandard.ZstdCompressor()

    def __call__(self, result: FetchResult) -> bytes:
        """What it has found, for `with_findings`."""
        result = strip_noise(result)
        page, body, prints = result.page, b"", None
        if page:
            page = segment(page, self._segmenter) if self._segmenter else page
            body = self._compressor.compress(result.response.body)
            prints = fingerprints_of(result.task.subject, page)
        return msgspec.msgpack.encode(
            (page, result.listing, result.failure, result.detail, body, prints)
        )


def with_findings(result: FetchResult, findings: bytes) -> FetchResult:
    page, listing, failure, detail, body, prints = _FOUND.decode(findings)
    return replace(
        result,
        page=page,
        listing=listing,
        failure=failure,
        detail=detail,
        compressed_body=body,
        fingerprints=prints,
    )
