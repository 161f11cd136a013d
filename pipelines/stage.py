"""What a stage needs of the crawl that it runs in."""

from typing import Protocol, Self, cast

from scrapy.crawler import Crawler

from seospider.core.fetching import FetchResult
from seospider.index.analysis.words import Segmenter


class Tasks(Protocol):
    def result_for(self, item: object) -> FetchResult | None: ...
    def end(self, result: FetchResult) -> None: ...


class Spider(Protocol):
    segmenter: Segmenter
    open_tasks: Tasks

    def is_ending(self) -> bool: ...


class Stage:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def _spider(self) -> Spider:
        """Looked up late, since `scrapy shell` builds the pipelines before it has a spider."""
        return cast("Spider", self._crawler.spider)
