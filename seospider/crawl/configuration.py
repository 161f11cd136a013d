"""Settings: the user's `settings.toml` laid over ours, and checked before anything is fetched."""

import math
import sys

from scrapy.settings import BaseSettings

from seospider.core.configuration import DEFAULTS, check_values
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.urls import site_of, typed_address
from seospider.crawl.job import Job
from seospider.fetch.addresses import parse_networks
from seospider.frontier.policy import Policy
from seospider.pipelines.render import can_render, find_browser

OUR_DEFAULTS = 1  # a settings priority: above Scrapy's defaults, and below all else
_FILE_PRIORITY = 35  # above the project's and the spider's settings, below -s


def folder_of(settings: BaseSettings) -> DataFolder:
    return DataFolder.at(settings.get("DATA_DIR"))


def load_user_settings(settings: BaseSettings) -> None:
    """Modules beside `settings.toml` become importable, so that it can name their classes."""
    folder = folder_of(settings)
    if str(folder.path) not in sys.path:
        sys.path.append(str(folder.path))
    settings.setdict(folder.settings() | {"DATA_DIR": str(folder.path)}, _FILE_PRIORITY)
    apply_defaults(settings)
    check_settings(settings)


def apply_defaults(settings: BaseSettings) -> None:
    """In place of Scrapy's, for a project that has not imported our settings."""
    settings.setdict({k: v for k, v in DEFAULTS.items() if k != "LOG_LEVEL"}, OUR_DEFAULTS)


def check_settings(settings: BaseSettings) -> None:
    check_values(settings)
    parse_networks(settings.getlist("ALLOWED_NETWORKS"))
    _check_rendering(settings)


def _check_rendering(settings: BaseSettings) -> None:
    named = settings["RENDER_BROWSER"]
    if settings.getbool("RENDER") and named and not find_browser(settings):
        raise InputError(f"RENDER_BROWSER must be Chromium's name or path, not {named!r}.")


def _by_site(settings: BaseSettings, name: str, most: float) -> dict[str, float]:
    """A table from site to number, whose sites may be typed as seeds are."""
    try:
        table = {site: float(number) for site, number in settings.getdict(name).items()}
        if all(0 <= number <= most for number in table.values()):
            return {s if s == "*" else site_of(typed_address(s)): n for s, n in table.items()}
    except (TypeError, ValueError):
        pass
    raise InputError(
        f'{name} must give each site a number from 0 to {most:g}: {{"example.cn": 1}}.'
    )


def policy_for(job: Job, settings: BaseSettings) -> Policy:
    return Policy(
        delay=settings.getfloat("DOWNLOAD_DELAY"),
        concurrency=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
        obey_robots=settings.getbool("ROBOTSTXT_OBEY"),
        allowed_networks=tuple(settings.getlist("ALLOWED_NETWORKS")),
        renders=can_render(settings),
        revisits_per_day=None
        if settings["REVISITS_PER_DAY"] is None
        else settings.getfloat("REVISITS_PER_DAY"),
        depth_bias=settings.getfloat("DEPTH_BIAS"),
        site_weights=_by_site(settings, "SITE_WEIGHTS", most=1),
        site_budgets=_by_site(settings, "SITE_BUDGETS", most=math.inf),
        max_pages=job.max_pages,
    )
