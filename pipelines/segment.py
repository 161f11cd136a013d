"""Stage 2: cut the content into words with jieba."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, Self, cast

from seospider.core.fetching import FetchResult
from seospider.core.page import Role
from seospider.core.text import fold
from seospider.index.analysis.words import Segmenter

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

LONG = 50_000  # characters: a few hundredths of a second, which downloads should not wait


class HasSegmenter(Protocol):
    @property
    def segmenter(self) -> Segmenter: ...


def segment(result: FetchResult, segmenter: Segmenter) -> FetchResult:
    if result.page is None:
        return result
    blocks = tuple(
        block._replace(words=" ".join(segmenter.cut(fold(block.text))))
        if block.role is not Role.ASIDE
        else block
        for block in result.page.blocks
    )
    return replace(result, page=replace(result.page, blocks=blocks, edition=segmenter.edition))


class SegmentWords:
    def __init__(self, spider: HasSegmenter) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(cast("HasSegmenter", crawler.spider))

    async def process_item(self, item: FetchResult) -> FetchResult:
        if item.page and sum(len(block.text) for block in item.page.blocks) > LONG:
            return await asyncio.to_thread(segment, item, self._spider.segmenter)
        return segment(item, self._spider.segmenter)
