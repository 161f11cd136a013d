"""Cut the content into words with jieba.

The process that read the page has done so already. What is left is any text that a browser or a
user's pipeline has added since.
"""

import asyncio
from dataclasses import replace

from seospider.core.page import Role
from seospider.pipelines.item import PageItem, result_of, with_changes
from seospider.pipelines.reader import segment
from seospider.pipelines.stage import Stage

LONG = 50_000  # characters: a few hundredths of a second, which downloads should not wait


class SegmentWords(Stage):
    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and result.page:
            page, segmenter = with_changes(result.page, item), self._spider.segmenter
            uncut = (b.text for b in page.blocks if b.words is None and b.role is not Role.ASIDE)
            if sum(map(len, uncut)) > LONG:
                page = await asyncio.to_thread(segment, page, segmenter)
            else:
                page = segment(page, segmenter)
            if page is not result.page:
                item.fill(replace(result, page=page))
            item.setdefault("words", page.cut_words)
        return item
