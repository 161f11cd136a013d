"""Take the stop words out of the words. The text keeps them, so quotes still match."""

from dataclasses import replace

from seospider.core.page import Page
from seospider.index.analysis.words import without_stop_words
from seospider.pipelines.item import PageItem, result_of


def remove_stop_words(page: Page) -> Page:
    blocks = tuple(
        block._replace(words=" ".join(without_stop_words(block.words.split())))
        if block.words
        else block
        for block in page.blocks
    )
    return replace(page, blocks=blocks)


class RemoveStopWords:
    def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and result.page:
            item.keep(replace(result, page=remove_stop_words(result.page)))
            if isinstance(words := item.get("words"), list):
                item["words"] = without_stop_words(words)
        return item
