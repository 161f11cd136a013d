"""Stage 3: take the stop words out of the words. The text keeps them, so quotes still match."""

from dataclasses import replace

from seospider.core.fetching import FetchResult
from seospider.index.analysis.words import without_stop_words


class RemoveStopWords:
    def process_item(self, item: FetchResult) -> FetchResult:
        if item.page is None:
            return item
        blocks = tuple(
            block._replace(words=" ".join(without_stop_words(block.words.split())))
            if block.words
            else block
            for block in item.page.blocks
        )
        return replace(item, page=replace(item.page, blocks=blocks))
