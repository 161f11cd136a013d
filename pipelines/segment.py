"""Cut the content into words with jieba."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, Self, cast

from seospider.core.page import Page, Role
from seospider.core.text import fold
from seospider.index.analysis.words import Segmenter
from seospider.pipelines.item import PageItem, result_of, with_changes

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

LONG = 50_000  # characters: a few hundredths of a second, which downloads should not wait


class HasSegmenter(Protocol):
    @property
    def segmenter(self) -> Segmenter: ...


def segment(page: Page, segmenter: Segmenter) -> Page:
    blocks = tuple(
        block._replace(words=" ".join(segmenter.cut(fold(block.text))))
        if block.role is not Role.ASIDE
        else block
        for block in page.blocks
    )
    return replace(page, blocks=blocks, edition=segmenter.edition)


class SegmentWords:
    def __init__(self, crawler: "Crawler") -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler)

    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and result.page:
            page = with_changes(result.page, item)
            segmenter = cast("HasSegmenter", self._crawler.spider).segmenter
            if sum(len(block.text) for block in page.blocks) > LONG:
                page = await asyncio.to_thread(segment, page, segmenter)
            else:
                page = segment(page, segmenter)
            item.fill(replace(result, page=page))
            item.setdefault("words", page.cut_words)
        return item
