"""All that we use of Scrapy's private API. A new version of Scrapy may need changes here alone."""

from collections import deque
from collections.abc import Callable, Container
from inspect import unwrap
from typing import Any, cast

from scrapy import Request
from scrapy.crawler import Crawler

Method = Callable[..., Any]


def wake(crawler: Crawler) -> None:
    """Have the engine ask for a request now. Left alone, it asks every five seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    """Scrapy waits for its pipelines before it closes, and has no signal that it is waiting."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


def requests_in_progress(crawler: Crawler) -> Container[Request]:
    """The engine's open requests. One stays open until its last item leaves the pipelines."""
    slot = crawler.engine._slot
    return slot.inprogress if slot else ()


def take_pipelines(crawler: Crawler, kinds: tuple[type, ...], *, leaving: Method) -> list[Method]:
    """Take the `process_item` of these out of Scrapy's chain, and start that with `leaving`.

    Scrapy still opens and closes them.
    """
    methods = crawler.engine.scraper.itemproc.methods
    chain = cast("list[Method]", [*methods["process_item"]])
    taken = [one for one in chain if isinstance(getattr(unwrap(one), "__self__", None), kinds)]
    methods["process_item"] = deque([leaving, *(one for one in chain if one not in taken)])
    return taken


def wrap_component_methods(crawler: Crawler, wrap: Callable[[Method], Method]) -> None:
    """Replace each method of each pipeline and middleware with what `wrap` makes of it."""
    engine = crawler.engine
    for manager in (engine.downloader.middleware, engine.scraper.spidermw, engine.scraper.itemproc):
        for methods in manager.methods.values():
            for position, method in enumerate(list(methods)):
                if method is not None:
                    methods[position] = wrapped = wrap(method)
                    if method in manager._mw_methods_requiring_spider:
                        manager._mw_methods_requiring_spider.add(wrapped)
