"""What a coordinator tells its workers, so that they treat a page as it would itself."""

import importlib
import sys
from typing import Any

import msgspec
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.python import global_object_name

from seospider.cluster.messages import WorkerConfig
from seospider.core.configuration import COMPONENT_LISTS, DEFAULTS
from seospider.core.errors import InputError
from seospider.core.terminal import advise
from seospider.crawl.configuration import OUR_DEFAULTS
from seospider.spiders.base import TaskSpider
from seospider.spiders.components import listed, load_class

_ABOVE_ALL = 50  # a settings priority
# Of our settings and Scrapy's, those that workers fetch and read by.
_SHARED = (
    "ALLOWED_NETWORKS",
    "COMPONENT_TIMEOUT",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "DEFAULT_REQUEST_HEADERS",
    "DOWNLOAD_DELAY",
    "DOWNLOAD_MAXSIZE",
    "DOWNLOAD_TIMEOUT",
    "READ_MEMORY_MB",
    "READ_TIMEOUT",
    "RENDER",
    "RENDER_TIMEOUT",
    "ROBOTSTXT_OBEY",
    "TLS_UNVERIFIED_HOSTS",
    "USER_AGENT",
)
# Scrapy's settings for fetching and storing files. They hold secrets, paths or classes.
_NOT_SHARED = tuple(
    "AUTOTHROTTLE_ COMPRESSION_ COOKIES_ DOWNLOAD_BIND_ADDRESS DOWNLOAD_HANDLERS DOWNLOAD_SLOTS "
    "FILES_ HTTPAUTH_ HTTPCACHE_ HTTPPROXY_ IMAGES_ RETRY_".split()
)


def _is_shared(name: str) -> bool:
    """A setting that is neither ours nor a library's is for the user's own components."""
    known = name in DEFAULTS or hasattr(default_settings, name) or name.startswith("REDIS_")
    return name in _SHARED or not known


def _is_json(value: object) -> bool:
    try:
        msgspec.json.encode(value)
    except TypeError:
        return False
    return True


def _path(component: str | type) -> str:
    return component if isinstance(component, str) else global_object_name(component)


def config_for_workers(spider: TaskSpider) -> WorkerConfig:
    settings, subclassed = spider.settings.copy_to_dict(), bool(spider.users_classes())
    components = {
        name: {_path(component): n for component, n in listed(spider.settings, name).items()}
        for name in COMPONENT_LISTS
    }
    for name in sorted(settings):
        if name.startswith(_NOT_SHARED) and (spider.settings.getpriority(name) or 0) > OUR_DEFAULTS:
            advise(f"{name} has no effect on the workers. Give it to each of them instead.")
    has_code = subclassed or any(components.values())
    return WorkerConfig(
        settings={
            name: value
            for name, value in settings.items()
            if name in _SHARED or (has_code and _is_shared(name) and _is_json(value))
        },
        user_words=spider.segmenter.user_words,
        components=components,
        name=spider.name,
        spider=_path(type(spider)) if subclassed else None,
        arguments=spider.own_arguments,
    )


def adopt_settings(settings: BaseSettings, config: WorkerConfig) -> None:
    """The coordinator's components add to any that the worker has of its own."""
    shared: dict[str, Any] = {k: v for k, v in config.settings.items() if _is_shared(k)}
    for name in COMPONENT_LISTS:
        theirs = config.components.get(name, {})
        for path in (path for path, order in theirs.items() if order is not None):
            coordinators_class(path, name)
        shared[name] = listed(settings, name) | theirs
    settings.setdict(shared, _ABOVE_ALL)


def coordinators_class(path: str, named_in: str) -> type:
    """Only names come through Redis, and none may be that of a program or a part of Python."""
    if path.partition(".")[0] in sys.stdlib_module_names or "__main__" in path:
        raise InputError(f"The coordinator's {named_in} names {path}, which a worker cannot use.")
    importlib.invalidate_caches()  # its module may have been put here since the worker started
    return load_class(path, f"The coordinator's {named_in}")
