"""Cut the content into words with jieba."""

import asyncio
from dataclasses import replace

from seospider.core.page import Page, Role
from seospider.core.text import fold_each
from seospider.index.analysis.words import Segmenter
from seospider.pipelines.item import PageItem, result_of, with_changes
from seospider.pipelines.stage import Stage

LONG = 50_000  # characters: a few hundredths of a second, which downloads should not wait


def segment(page: Page, segmenter: Segmenter) -> Page:
    """Cut each block of the content into words, unless this dictionary has already cut it."""
    blocks, stale, aside = [*page.blocks], page.edition != segmenter.edition, Role.ASIDE
    uncut = [
        n for n, one in enumerate(blocks) if one.role is not aside and (stale or one.words is None)
    ]
    for number, line in zip(uncut, fold_each([blocks[n].text for n in uncut]), strict=True):
        blocks[number] = blocks[number]._replace(words=" ".join(segmenter.cut(line)))
    return replace(page, blocks=tuple(blocks), edition=segmenter.edition)


class SegmentWords(Stage):
    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and result.page:
            page, segmenter = with_changes(result.page, item), self._spider.segmenter
            if page is not result.page:
                item.fill(replace(result, page=page))
            if len(item.get("text") or "") > LONG:
                page = await asyncio.to_thread(segment, page, segmenter)
            else:
                page = segment(page, segmenter)
            item.keep(replace(result, page=page))
            item.setdefault("words", page.cut_words)
        return item
