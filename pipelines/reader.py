"""A reading process's job: all that can be done with a response before the store is consulted.

It imports no Scrapy, so that such a process starts quickly.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import msgspec
import zstandard

from seospider.core.fetching import Failure, FetchResult, Listing
from seospider.core.page import Page, Role
from seospider.core.text import fold_each
from seospider.index.analysis.words import Segmenter, UserWord
from seospider.pipelines.extract.response import strip_noise

# msgspec passes a page's hundreds of blocks and links several times faster than pickle does.
_FOUND = msgspec.msgpack.Decoder(tuple[Page | None, Listing | None, Failure | None, str, bytes])


def segment(page: Page, segmenter: Segmenter) -> Page:
    """Cut each block of the content into words, unless this dictionary has already cut it."""
    stale, aside = page.edition != segmenter.edition, Role.ASIDE
    uncut = {
        number: block
        for number, block in enumerate(page.blocks)
        if (stale or block.words is None) and block.role is not aside
    }
    if not (uncut or stale):
        return page
    blocks, lines = [*page.blocks], fold_each([block.text for block in uncut.values()])
    for (number, block), line in zip(uncut.items(), lines, strict=True):
        blocks[number] = block._replace(words=" ".join(segmenter.cut(line)))
    return replace(page, blocks=tuple(blocks), edition=segmenter.edition)


class Reader:
    """Strips a response's noise and, given the user's dictionary, cuts its text into words.

    It also compresses a page's snapshot, to spare the event loop.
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

    def __call__(self, results: Sequence[FetchResult]) -> list[bytes]:
        """What it has found in each, for `with_findings`."""
        read = [*map(strip_noise, results)]
        pages = [result.page for result in read]
        if segmenter := self._segmenter:
            pages = [page and segment(page, segmenter) for page in pages]
        bodies = [self._compressor.compress(one.response.body) if one.page else b"" for one in read]
        return [
            msgspec.msgpack.encode((page, result.listing, result.failure, result.detail, body))
            for result, page, body in zip(read, pages, bodies, strict=True)
        ]


def with_findings(result: FetchResult, findings: bytes) -> FetchResult:
    page, listing, failure, detail, body = _FOUND.decode(findings)
    return replace(
        result, page=page, listing=listing, failure=failure, detail=detail, compressed_body=body
    )
