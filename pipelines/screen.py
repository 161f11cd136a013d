"""The stage before the user's: only a page that is to be indexed goes on."""

from typing import TYPE_CHECKING, Self, cast

from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.item import NotAPage, result_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from seospider.pipelines.write import HasTasks


class ScreenPages:
    """Stops a feed, a login wall, a noindex page or an unreadable file, which is then recorded."""

    def __init__(self, crawler: "Crawler") -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler)

    def process_item(self, item: object) -> object:
        cast("HasTasks", self._crawler.spider).open_tasks.note_arrival(item)
        if (result := result_of(item)) and not is_to_be_indexed(result):
            raise NotAPage("it holds nothing to index")
        return item
