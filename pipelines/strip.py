"""The first stage: strip the noise from a response, leaving its title, text and links."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

from seospider.core.fetching import Failure, FetchResult
from seospider.pipelines.extract.batches import Batches
from seospider.pipelines.extract.response import needs_reading
from seospider.pipelines.extract.sandbox import ChildError, OverLimitError, Sandbox
from seospider.pipelines.item import PageItem, result_of
from seospider.pipelines.reader import read_all, with_findings

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

PATIENCE = 2  # seconds; one process keeps up with a crawl, until it meets a slow file
SMALL = 2**18  # bytes of HTML that are read in a few hundredths of a second


class StripNoise:
    """Reads pages in child processes, within limits of time and memory."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._readers = Batches(sandbox, read_all)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(Sandbox.for_reading(crawler.settings, PATIENCE))

    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and needs_reading(result):
            item.fill(await self.strip(result))
        return item

    async def strip(self, result: FetchResult) -> FetchResult:
        if not needs_reading(result):
            return result
        response, readers = result.response, self._readers
        is_quick = "html" in response.content_type and len(response.body) <= SMALL
        try:
            findings = await (readers.call(result) if is_quick else readers.call_alone(result))
            return with_findings(result, findings)
        except ChildError as error:
            flaw = "oversized" if isinstance(error, OverLimitError) else "damaged"
            return replace(result, failure=Failure.UNREADABLE, detail=f"{flaw}: reading it {error}")
        except Exception as error:  # noqa: BLE001 - a parser's bug costs only this page
            return replace(result, failure=Failure.UNREADABLE, detail=f"damaged: {error!r}"[:200])

    async def close_spider(self) -> None:
        await self._readers.close()
