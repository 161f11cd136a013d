"""The first stage: strip the noise from a response, leaving its title, text and links."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from seospider.core.fetching import Failure, FetchResult
from seospider.pipelines.extract.response import needs_reading, strip_for_parent
from seospider.pipelines.extract.sandbox import ChildError, OverLimitError, Sandbox
from seospider.pipelines.item import PageItem, result_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class StripNoise:
    """Runs `strip_noise` in child processes, within limits of time and memory."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls.configured_by(crawler.settings)

    @classmethod
    def configured_by(cls, settings: Mapping[str, Any]) -> Self:
        return cls(
            Sandbox(
                size=int(settings["READ_PROCESSES"]),
                seconds=float(settings["READ_TIMEOUT"]),
                memory=int(settings["READ_MEMORY_MB"]) * 2**20,
            )
        )

    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and needs_reading(result):
            item.fill(await self.strip(result))
        return item

    async def strip(self, result: FetchResult, *, links: bool = True) -> FetchResult:
        if not needs_reading(result):
            return result
        try:
            stripped = await self._sandbox.call(strip_for_parent, result, links=links)
        except ChildError as error:
            flaw = "oversized" if isinstance(error, OverLimitError) else "damaged"
            return replace(result, failure=Failure.UNREADABLE, detail=f"{flaw}: reading it {error}")
        except Exception as error:  # noqa: BLE001 - a parser's bug costs only this page
            return replace(result, failure=Failure.UNREADABLE, detail=f"damaged: {error!r}"[:200])
        return replace(stripped, response=result.response)

    async def close_spider(self) -> None:
        await self._sandbox.close()
