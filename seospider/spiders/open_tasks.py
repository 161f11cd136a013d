"""The tasks that Scrapy is working on. Each is ended once, whatever becomes of its request."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from itemadapter import ItemAdapter, is_item
from scrapy import Request

from seospider.core.fetching import Failure, FetchResult, Task
from seospider.pipelines.item import PageItem, result_of

MOST_REQUESTS = 10  # for one task, where a middleware keeps sending another in place of the last


@dataclass(slots=True)
class _OpenTask:
    request: Request | None = None  # None while it waits in the scheduler
    requests: int = 0
    item: PageItem | None = None
    reached_pipelines: bool = False


class OpenTasks:
    def __init__(self, record: Callable[[FetchResult], None]) -> None:
        self._record = record
        self._tasks: dict[Task, _OpenTask] = {}

    def open(self, request: Request) -> None:
        self._tasks[request.meta["task"]] = _OpenTask(request)

    def admit(self, request: Request) -> int:
        """Let a request wait for its turn. Returns its number within its task, or 0 to refuse."""
        task = request.meta.get("task")
        state = self._tasks.get(task) if isinstance(task, Task) else None
        if not (task and state) or state.item is not None or state.request is None:
            return 0
        if state.requests == MOST_REQUESTS:
            self.fail(task, Failure.COMPONENT_ERROR, "a middleware kept replacing the request")
            return 0
        state.request, state.requests = None, state.requests + 1
        return state.requests

    def send(self, request: Request) -> None:
        if state := self._tasks.get(request.meta["task"]):
            state.request = request

    def note_item(self, task: Task, item: PageItem) -> None:
        if state := self._tasks.get(task):
            state.item = item

    def note_arrival(self, item: object) -> object:
        """The item has come through the spider middlewares, which might have left it out."""
        if (result := self.result_for(item)) and (state := self._tasks.get(result.task)):
            state.reached_pipelines = True
        return item

    def result_for(self, item: object) -> FetchResult | None:
        """A page's item is known by its `url` if a component has made a dict of it."""
        if result := result_of(item):
            return result
        url = ItemAdapter(item).get("url") if is_item(item) else None
        items = (state.item for task, state in self._tasks.items() if task.address == url)
        return result_of(next(items, None))

    def end(self, result: FetchResult) -> None:
        if self._tasks.pop(result.task, None):
            self._record(result)

    def fail(self, task: Task, failure: Failure, detail: str) -> None:
        """End the task without its page. The page's links are still followed."""
        if state := self._tasks.get(task):
            result = result_of(state.item) or FetchResult(task)
            self.end(replace(result, failure=failure, detail=detail[:200]))

    def abandon(self, task: Task) -> None:
        """Drop the task and record nothing, so that its URL stays waiting."""
        self._tasks.pop(task, None)

    def end_lost(self, in_progress: Container[Request]) -> None:
        """Fail the tasks that Scrapy has finished with, but that never reported a result."""
        for task, state in list(self._tasks.items()):
            if state.request is None or state.request in in_progress:
                continue
            if state.reached_pipelines:
                self.fail(task, Failure.COMPONENT_ERROR, "a pipeline lost its item, or its url")
            elif state.item is not None:
                self.fail(task, Failure.FILTERED, "a spider middleware left its item out")
            elif not state.requests:
                self.fail(task, Failure.FILTERED, "an extension ignored its request")
            else:
                self.fail(task, Failure.COMPONENT_ERROR, "a middleware lost its request")
