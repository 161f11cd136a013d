"""Stage 1: strip the noise from an answer, leaving its title, text and links."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from seospider.core.directives import directives
from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose
from seospider.pipelines.extract.feeds import is_feed, read_feed
from seospider.pipelines.extract.reading import read
from seospider.pipelines.extract.sandbox import ChildError, OverLimitError, Sandbox
from seospider.pipelines.extract.unreadable import NotADocumentError, UnreadableError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


def _needs_reading(result: FetchResult) -> bool:
    return result.task.purpose is not Purpose.ROBOTS and 200 <= result.response.status < 300


def strip_noise(result: FetchResult) -> FetchResult:
    if not _needs_reading(result):
        return result
    response = result.response
    if result.task.purpose is Purpose.FEED or is_feed(response.body):
        return replace(
            result, listing=read_feed(response.body, result.task.address, response.content_type)
        )
    try:
        page = read(response.body, result.task.address, response.content_type)
    except NotADocumentError as error:
        return replace(result, failure=Failure.NOT_A_DOCUMENT, detail=str(error))
    except UnreadableError as error:
        return replace(result, failure=Failure.UNREADABLE, detail=str(error))
    return replace(
        result, page=replace(page, robots=page.robots | directives(response.robots_tags))
    )


def _strip_for_parent(result: FetchResult, *, links: bool) -> FetchResult:
    """Without the answer, which the parent still has. Links are most of the cost of the rest."""
    result = strip_noise(result)
    page = result.page if links else result.page and replace(result.page, links=())
    return replace(result, response=HttpResponse(), page=page)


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

    async def process_item(self, item: FetchResult, *, links: bool = True) -> FetchResult:
        if not _needs_reading(item):
            return item
        try:
            stripped = await self._sandbox.call(_strip_for_parent, item, links=links)
        except ChildError as error:
            flaw = "oversized" if isinstance(error, OverLimitError) else "damaged"
            return replace(item, failure=Failure.UNREADABLE, detail=f"{flaw}: reading it {error}")
        return replace(stripped, response=item.response)

    async def close_spider(self) -> None:
        await self._sandbox.close()
