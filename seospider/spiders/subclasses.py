"""A user's subclass of our spiders: when it runs, its arguments, and what it cannot define."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from scrapy import Spider

from seospider.core.errors import InputError
from seospider.core.terminal import advise
from seospider.crawl.job import ARGUMENTS
from seospider.crawl.remembering import Memory, path_of

_OUR_MODULES = {
    f"seospider.spiders.{name}"
    for name in ("base", "crawling", "batch", "incremental", "vertical", "worker")
}
_OUR_ARGUMENTS = (*ARGUMENTS, "refresh", "forever", "topic")
_OF_ONE_JOB = ("name", "start_urls", "allowed_domains")  # attributes that change no page
_UNUSED = {
    "allowed_domains": "a seed's scope, allow and deny say where a crawl goes",
    "start_requests": "give start_urls",
}


def is_ours(spider: type) -> bool:
    return spider.__module__ in _OUR_MODULES


def _definitions(spider: type) -> set[str]:
    """The names by which the user's classes may change what becomes of a page."""
    theirs = (one for one in spider.__mro__ if not is_ours(one) and one not in Spider.__mro__)
    return {
        name
        for one in theirs
        for name, value in vars(one).items()
        if name not in _OF_ONE_JOB and (callable(value) or not name.startswith("__"))
    }


def choose(asked_for: type, memory: Memory) -> type | None:
    """The folder's remembered subclass, if it must do the job in place of `asked_for`.

    A subclass that has code of its own does its job itself, and is remembered. It is refused if
    that would lose the code of the one before it.
    """
    if not _definitions(asked_for):
        return memory.spider()
    path, known = path_of(asked_for), memory.setup.spider
    if known not in (None, path) and not _succeeds(asked_for, memory.spider()):
        trouble, cure = f"but this run has {path}", "Derive the one from the other"
        raise memory.refusal("spider", f"the spider {known}", trouble, cure)
    memory.setup = replace(memory.setup, spider=path)
    return None


def _succeeds(new: Any, old: Any) -> bool:
    """Whether `new` derives from `old`, or is its counterpart for another kind of job."""
    if issubclass(new, old):
        return True
    is_twin = new.arguments != old.arguments or new.parse_page is old.parse_page
    return bool(is_twin and _definitions(new) >= _definitions(old) - {"__init__"})


def own_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that are neither ours nor likely misspellings of ours."""
    return {
        name: value
        for name, value in arguments.items()
        if not get_close_matches(name, _OUR_ARGUMENTS, cutoff=0.9)
    }


def check(spider: Spider, users_classes: list[type]) -> None:
    """Refuse a subclass that redefines our names. Call it before setting any attributes."""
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
