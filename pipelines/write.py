"""The last stage: write the page to the store, as the pipelines before it have left it.

Its URL stays waiting until that is committed, a moment later, so a crash loses nothing. The index
follows the store in batches.
"""

from collections import Counter
from dataclasses import replace

from itemadapter import ItemAdapter

from seospider.core.page import Page
from seospider.index.analysis.words import Segmenter
from seospider.pipelines.item import PageItem, with_changes, with_words
from seospider.pipelines.segment import segment
from seospider.pipelines.stage import Stage
from seospider.pipelines.stopwords import remove_stop_words


class Write(Stage):
    def process_item(self, item: object) -> object:
        """Store the page, and return it as stored, for Scrapy's feed exports."""
        if item is None:
            raise ValueError("a pipeline's process_item did not return the item")
        spider = self._spider
        result = spider.open_tasks.result_for(item)
        if result is None or result.page is None:
            return item
        result = replace(result, page=_edited(result.page, item, spider.segmenter))
        spider.open_tasks.end(result)
        return PageItem.of(result) if isinstance(item, PageItem) else item


def _edited(before: Page, item: object, segmenter: Segmenter) -> Page:
    page, words = with_changes(before, item), ItemAdapter(item).get("words")
    if page.blocks != before.blocks:
        page = remove_stop_words(segment(page, segmenter))
    if words is None or words == before.cut_words:
        return page
    # The user's words began as those of the earlier text, so they follow its changes.
    theirs = Counter(with_words(page, words).words)
    kept = theirs + Counter(page.cut_words) - Counter(before.cut_words)
    return with_words(page, list(kept.elements()))
