"""Which of a crawl's pipelines, middlewares and extensions are the user's own."""

import sys
from collections.abc import Iterable, Iterator

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy_redis.spiders import RedisMixin

from seospider.core.configuration import COMPONENT_LISTS
from seospider.core.errors import InputError
from seospider.crawl.remembering import listed

_SPIDER = (*Spider.__mro__, RedisMixin)


def users_components(settings: BaseSettings, *names: str) -> Iterator[type]:
    """Import the user's components, so that a wrong name is reported before any fetch."""
    for name in names or COMPONENT_LISTS:
        for path, order in listed(settings, name).items():
            if order is not None and path not in settings.get(f"{name}_BASE", ()):
                yield load_class(path, name)


def load_class(path: str | type, named_in: str) -> type:
    try:
        found = load_object(path)
    except (ImportError, NameError, ValueError) as error:
        raise InputError(
            f"{named_in} names {path}, which cannot be imported: {error}. "
            "Put its module in the data folder, or on PYTHONPATH."
        ) from None
    except Exception as error:  # noqa: BLE001 - the user's module may raise anything
        raise InputError(
            f"{named_in} names {path}, whose module fails as it is imported: "
            f"{type(error).__name__}: {error}. Mend that module."
        ) from None
    if not isinstance(found, type):
        raise InputError(f"{named_in} names {path}, which is not a class.")
    return found


def modules_of(classes: Iterable[type]) -> set[str]:
    """Where the classes' methods are written, leaving out what they inherit from us or Python."""
    skipped = ("seospider", *sys.stdlib_module_names)
    return {
        base.__module__
        for cls in classes
        for base in cls.__mro__
        if base is cls or (base.__module__.partition(".")[0] not in skipped and base not in _SPIDER)
    }
