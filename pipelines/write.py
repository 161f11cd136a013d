"""Stage 4: write the page down, and say what the index makes of it.

The page goes to the store at once, so that a crash loses nothing. The index follows the store
in batches, taking each page in the form that `to_document` gives it.
"""

from typing import TYPE_CHECKING, Protocol, Self, cast

from seospider.core.fetching import FetchResult

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Recorder(Protocol):
    def record(self, result: FetchResult) -> None: ...


class Write:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(cast("Recorder", crawler.spider))

    def process_item(self, item: FetchResult) -> FetchResult:
        self._recorder.record(item)
        return item
