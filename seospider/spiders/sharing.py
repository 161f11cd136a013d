"""What a coordinator tells its workers, so that they treat a page as it would itself."""

import importlib
import sys
from typing import Any

import msgspec
from scrapy.settings import BaseSettings

from seospider.cluster.messages import WorkerConfig
from seospider.core.configuration import COMPONENT_LISTS
from seospider.core.errors import InputError
from seospider.core.terminal import advise
from seospider.crawl.configuration import OUR_DEFAULTS
from seospider.crawl.remembering import is_for_users_code, listed, path_of
from seospider.spiders.base import TaskSpider
from seospider.spiders.components import load_class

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
    "SEGMENTER",
    "TLS_UNVERIFIED_HOSTS",
    "USER_AGENT",
)
# Scrapy's settings for fetching and storing files. They hold secrets, paths or classes.
_NOT_SHARED = tuple(
    "AUTOTHROTTLE_ COMPRESSION_ COOKIES_ DOWNLOAD_BIND_ADDRESS DOWNLOAD_HANDLERS DOWNLOAD_SLOTS "
    "FILES_ HTTPAUTH_ HTTPCACHE_ HTTPPROXY_ IMAGES_ RETRY_".split()
)


def _is_shared(name: str) -> bool:
    return name in _SHARED or is_for_users_code(name)


def _is_json(value: object) -> bool:
    try:
        msgspec.json.encode(value)
    except TypeError:
        return False
    return True


def config_for_workers(spider: TaskSpider) -> WorkerConfig:
    settings, subclassed = spider.settings.copy_to_dict(), bool(spider.users_classes())
    components = {
        name: {path_of(component): n for component, n in listed(spider.settings, name).items()}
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
        spider=path_of(spider.users_classes()[0]) if subclassed else None,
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
    """Import a class that the coordinator names, refusing `__main__` and the stdlib."""
    if path.partition(".")[0] in sys.stdlib_module_names or "__main__" in path:
        raise InputError(f"The coordinator's {named_in} names {path}, which a worker cannot use.")
    importlib.invalidate_caches()  # its module may have been put here since the worker started
    return load_class(path, f"The coordinator's {named_in}")
