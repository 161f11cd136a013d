"""What Scrapy reports of a request, turned into a page's item or into the end of its task."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from seospider.core.fetching import Failure, Purpose, Task
from seospider.core.urls import key
from seospider.fetch.conversion import from_error, from_response
from seospider.frontier.scope import Scope
from seospider.ingest.seeds import parse_seed
from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.extract.response import needs_reading
from seospider.pipelines.item import PageItem, result_of
from seospider.pipelines.render import Abandoned, Render
from seospider.pipelines.strip import StripNoise
from seospider.spiders import engine, hook
from seospider.store.seeds import Rules

if TYPE_CHECKING:
    from seospider.spiders.base import TaskSpider

logger = logging.getLogger(__name__)


class Callbacks:
    def __init__(self, spider: "TaskSpider") -> None:
        self._spider, self._tasks = spider, spider.open_tasks

    async def response_arrived(self, response: Response) -> list[Any]:
        """Only a page gives an item. Anything else ends its task here."""
        task = response.meta.get("task") or _task_for(response.url)
        result = from_response(task, response)
        try:
            if needs_reading(result):
                item = PageItem.of(result)
                for process_item in self._first_pipelines:
                    await process_item(item)
                result = result_of(item) or result
                if task.purpose is Purpose.PAGE and is_to_be_indexed(result):
                    self._tasks.note_item(task, item)
                    return await self._call_hook(response, item)
            self._tasks.end(result)
        except DropItem as error:
            self._end_dropped(task, error)
        return []

    @cached_property
    def _first_pipelines(self) -> list[engine.Method]:
        """The pipelines that parse and render a page, taken out of Scrapy's chain to run first.

        Scrapy would run them after `parse_page` and the spider middlewares, which need the page.
        """
        kinds, crawler = (StripNoise, Render), self._spider.crawler
        return engine.take_pipelines(crawler, kinds, leaving=self._tasks.note_arrival)

    async def _call_hook(self, response: Response, item: PageItem) -> list[Any]:
        if not self._spider.users_classes() or not (html := hook.html_response(response, item)):
            return [item]
        returned = self._spider.deadlines.limit(self._spider.parse_page(html, item), "parse_page")
        return hook.items_from(item, response.url, await hook.outputs_of(returned))

    def download_failed(self, failure: TwistedFailure) -> None:
        task, error = failure.request.meta["task"], failure.value  # type: ignore[attr-defined]
        assert error
        if not self._spider.deadlines.raised_by_user(error):
            self._tasks.end(from_error(task, error))
        elif isinstance(error, IgnoreRequest):
            self._tasks.fail(task, Failure.FILTERED, str(error) or "a middleware ignored it")
        else:
            logger.error("A middleware failed on %s", task.address, exc_info=error)
            self._tasks.fail(task, Failure.COMPONENT_ERROR, _describe(error))

    def item_dropped(self, item: object, exception: DropItem) -> None:
        if result := self._tasks.result_for(item):
            self._end_dropped(result.task, exception)

    def _end_dropped(self, task: Task, error: DropItem) -> None:
        if isinstance(error, Abandoned):
            self._tasks.abandon(task)
        else:
            self._tasks.fail(task, Failure.FILTERED, str(error) or "dropped by a pipeline")

    def component_failed(self, failure: TwistedFailure, response: object) -> None:
        if isinstance(response, Response) and failure.value:
            task = response.meta["task"]
            self._tasks.fail(task, Failure.COMPONENT_ERROR, _describe(failure.value))


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _task_for(address: str) -> Task:
    """Make a task for a response that no frontier asked for, as in `scrapy parse`."""
    permit = Scope([parse_seed(address, Rules())]).permit(address)
    return Task(Purpose.PAGE, key(address), address, permit=permit)
