"""Cut the content into words with jieba."""

import asyncio
from dataclasses import replace

from seospider.core.page import Page, Role
from seospider.core.text import fold
from seospider.index.analysis.words import Segmenter
from seospider.pipelines.item import PageItem, result_of, with_changes
from seospider.pipelines.stage import Stage

LONG = 50_000  # characters: a few hundredths of a second, which downloads should not wait


def segment(page: Page, segmenter: Segmenter) -> Page:
    blocks = tuple(
        block._replace(words=" ".join(segmenter.cut(fold(block.text))))
        if block.role is not Role.ASIDE
        else block
        for block in page.blocks
    )
    return replace(page, blocks=blocks, edition=segmenter.edition)


class SegmentWords(Stage):
    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and result.page:
            page, segmenter = with_changes(result.page, item), self._spider.segmenter
            if sum(len(block.text) for block in page.blocks) > LONG:
                page = await asyncio.to_thread(segment, page, segmenter)
            else:
                page = segment(page, segmenter)
            item.fill(replace(result, page=page))
            item.setdefault("words", page.cut_words)
        return item
