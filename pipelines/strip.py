"""Stage 1: strip the noise from an answer, leaving its title, text and links."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from seospider.core.directives import directives
from seospider.core.fetching import Answer, Failure, Purpose, Visit
from seospider.pipelines.extract.feeds import is_feed, read_feed
from seospider.pipelines.extract.reading import read
from seospider.pipelines.extract.sandbox import ChildError, OverLimitError, Sandbox
from seospider.pipelines.extract.unreadable import NotADocumentError, UnreadableError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


def _needs_reading(visit: Visit) -> bool:
    return visit.task.purpose is not Purpose.ROBOTS and 200 <= visit.answer.status < 300


def strip_noise(visit: Visit) -> Visit:
    if not _needs_reading(visit):
        return visit
    answer = visit.answer
    if visit.task.purpose is Purpose.FEED or is_feed(answer.body):
        return replace(
            visit, listing=read_feed(answer.body, visit.task.address, answer.content_type)
        )
    try:
        page = read(answer.body, visit.task.address, answer.content_type)
    except NotADocumentError as error:
        return replace(visit, failure=Failure.NOT_A_DOCUMENT, detail=str(error))
    except UnreadableError as error:
        return replace(visit, failure=Failure.UNREADABLE, detail=str(error))
    return replace(visit, page=replace(page, robots=page.robots | directives(answer.robots_tags)))


def _strip_for_parent(visit: Visit, *, links: bool) -> Visit:
    """Without the answer, which the parent still has. Links are most of the cost of the rest."""
    visit = strip_noise(visit)
    page = visit.page if links else visit.page and replace(visit.page, links=())
    return replace(visit, answer=Answer(), page=page)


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

    async def process_item(self, item: Visit, *, links: bool = True) -> Visit:
        if not _needs_reading(item):
            return item
        try:
            stripped = await self._sandbox.call(_strip_for_parent, item, links=links)
        except ChildError as error:
            flaw = "oversized" if isinstance(error, OverLimitError) else "damaged"
            return replace(item, failure=Failure.UNREADABLE, detail=f"{flaw}: reading it {error}")
        return replace(stripped, answer=item.answer)

    async def close_spider(self) -> None:
        await self._sandbox.close()
