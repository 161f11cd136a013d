"""A user's subclass of our spiders: which arguments are its own, and what it cannot define."""

from difflib import get_close_matches
from typing import Any

from scrapy import Spider

from seospider.core.errors import InputError
from seospider.core.terminal import advise
from seospider.crawl.job import ARGUMENTS

_OUR_MODULES = {
    f"seospider.spiders.{name}"
    for name in ("base", "crawling", "batch", "incremental", "vertical", "worker")
}
_OUR_ARGUMENTS = (*ARGUMENTS, "refresh", "forever", "topic")
_UNUSED = {
    "allowed_domains": "a seed's scope, allow and deny say where a crawl goes",
    "start_requests": "give start_urls",
}


def is_ours(spider: type) -> bool:
    return spider.__module__ in _OUR_MODULES


def own_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """All but ours, and what looks like a slip for one of ours."""
    return {
        name: value
        for name, value in arguments.items()
        if not get_close_matches(name, _OUR_ARGUMENTS, cutoff=0.9)
    }


def check(spider: Spider, users_classes: list[type]) -> None:
    """Call it before we give the spider any attributes."""
    defined = {name for owner in (spider, *users_classes) for name in vars(owner)}
    ours = {
        name
        for base in filter(is_ours, type(spider).__mro__)
        for name in (*vars(base), *vars(base).get("__annotations__", ()))
    }
    if taken := sorted(defined & ours - {*dir(Spider), "name", "parse_page", "__annotations__"}):
        raise InputError(
            f"{type(spider).__name__} defines {taken[0]}, which seospider's spiders use "
            "themselves. Give it another name."
        )
    for name in sorted(defined & _UNUSED.keys()):
        advise(f"{name} has no effect on seospider's spiders: {_UNUSED[name]}.")
