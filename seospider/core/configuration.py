"""Checking the names and numbers in a user's settings, also for commands that need no Scrapy."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from seospider.core import defaults
from seospider.core.errors import InputError
from seospider.core.terminal import advise

DEFAULTS = {name: value for name, value in vars(defaults).items() if name.isupper()}
COMPONENT_LISTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")
SIMILAR = 0.86  # difflib's ratio: takes in REDIS_URI for REDIS_URL, but not SEEDS for FEEDS
# Scrapy reads this without declaring a default, and it resembles another name.
_UNDECLARED = ("CONCURRENT_REQUESTS_PER_IP",)
# The least and the most that each numeric setting can be.
_RANGES = {
    "COMPONENT_TIMEOUT": (0.1, math.inf),
    "CONCURRENT_REQUESTS": (1, math.inf),
    "CONCURRENT_REQUESTS_PER_DOMAIN": (1, math.inf),
    "DEPTH_BIAS": (0.0, 1),
    "DOWNLOAD_DELAY": (0.0, math.inf),
    "DOWNLOAD_MAXSIZE": (0, math.inf),
    "DOWNLOAD_TIMEOUT": (0.001, math.inf),
    "INDEX_INTERVAL": (0.01, math.inf),
    "OCR_SECONDS": (0.0, math.inf),
    "OPENSEARCH_REPLICAS": (0, 100),
    "OPENSEARCH_SHARDS": (1, 1024),
    "OPENSEARCH_TIMEOUT": (0.1, 600),
    "READ_MEMORY_MB": (0, math.inf),
    "READ_PROCESSES": (1, math.inf),
    "READ_TIMEOUT": (0.001, math.inf),
    "REVISITS_PER_DAY": (0.0, math.inf),
    "STALE_COLUMN_DAYS": (1, math.inf),
    "STALE_HOME_DAYS": (1, math.inf),
    "WORKER_TIMEOUT": (2.0, math.inf),
    "RENDER_PAGES": (1, math.inf),
    "RENDER_TIMEOUT": (0.001, math.inf),
}


_ON, _OFF = (True, "1", "True", "true"), (False, "0", "False", "false")
_SWITCHES = [name for name, value in DEFAULTS.items() if isinstance(value, bool)]


def is_on(settings: Mapping[str, Any], name: str) -> bool:
    """It takes the spellings that Scrapy takes."""
    value = settings.get(name, DEFAULTS[name])
    if value not in (*_ON, *_OFF):
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return value in _ON


def check_values(settings: Mapping[str, Any]) -> None:
    for name in _SWITCHES:
        is_on(settings, name)
    for name, (least, most) in _RANGES.items():
        kind = type(least)
        try:
            valid = settings[name] is None or least <= kind(settings[name]) <= most
        except (TypeError, ValueError, OverflowError):
            valid = False
        if not valid:
            number = "a whole number" if kind is int else "a number"
            span = f"{least:g} up" if most == math.inf else f"{least:g} to {most:g}"
            raise InputError(f"{name} must be {number} from {span}, not {settings[name]!r}.")


def warn_of_misspellings(names: Iterable[str]) -> None:
    """Only a warning, since a user's own components may have settings under any name."""
    if not (strange := [name for name in names if name not in DEFAULTS]):
        return
    from scrapy.settings import default_settings  # slow to import, and seldom needed

    known = {*DEFAULTS, *_UNDECLARED, *filter(str.isupper, dir(default_settings))}
    for name in sorted(set(strange) - known):
        for meant in get_close_matches(name.upper(), known, n=1, cutoff=SIMILAR):
            # A real name with a word added, such as MY_USER_AGENT, is no slip.
            if not set(meant.split("_")) < set(name.split("_")):
                advise(f"{name} is not a setting, and has no effect. Did you mean {meant}?")
