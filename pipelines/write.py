"""The last stage: write the page to the store, as the pipelines before it have left it.

That happens at once, so a crash loses nothing. The index follows the store in batches.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, Self, cast

from itemadapter import ItemAdapter

from seospider.core.fetching import FetchResult
from seospider.pipelines.item import PageItem, with_changes, with_words

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Tasks(Protocol):
    def result_for(self, item: object) -> FetchResult | None: ...
    def end(self, result: FetchResult) -> None: ...


class HasTasks(Protocol):
    open_tasks: Tasks


class Write:
    def __init__(self, crawler: "Crawler") -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler)

    def process_item(self, item: object) -> object:
        """Feeds get the page as it is stored."""
        if item is None:
            raise ValueError("a pipeline's process_item did not return the item")
        tasks = cast("HasTasks", self._crawler.spider).open_tasks
        result = tasks.result_for(item)
        if result is None or result.page is None:
            return item
        page, words = with_changes(result.page, item), ItemAdapter(item).get("words")
        if words is not None and words != result.page.cut_words:
            page = with_words(page, words)
        result = replace(result, page=page)
        tasks.end(result)
        return PageItem.of(result) if isinstance(item, PageItem) else item
