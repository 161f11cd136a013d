"""Settings: the user's `settings.toml` laid over ours, and checked before anything is fetched."""

import logging
import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings

from seospider.core.configuration import COMPONENT_LISTS, DEFAULTS, check_values
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.networks import parse_networks
from seospider.core.urls import site_of, typed_address
from seospider.crawl.job import Job
from seospider.crawl.remembering import OUR_SETTINGS, Memory
from seospider.fetch.proxies import Proxies
from seospider.frontier.policy import Policy
from seospider.index.opening import open_index
from seospider.pipelines.extract import ocr
from seospider.pipelines.render import can_render, find_browser

OUR_DEFAULTS = 1  # a settings priority: above Scrapy's defaults, and below all else
_FILE_PRIORITY = 35  # above the project's and the spider's settings, below -s
_BY_SITE = {"SITE_WEIGHTS": 1, "SITE_BUDGETS": math.inf}  # with the most that each may give


def folder_of(settings: BaseSettings) -> DataFolder:
    return DataFolder.at(settings.get("DATA_DIR"))


def settings_of(folder: DataFolder) -> Settings:
    """The settings that a crawl of the folder would have, checked."""
    settings = Settings()
    settings.setmodule(OUR_SETTINGS, "project")
    settings.set("DATA_DIR", str(folder.path), "cmdline")
    load_user_settings(settings)
    memory = Memory(folder, settings)
    custom = getattr(memory.spider(), "custom_settings", None) or {}
    add_components(settings, custom, SETTINGS_PRIORITIES["spider"])
    settings.setdict({k: v for k, v in custom.items() if k not in COMPONENT_LISTS}, "spider")
    memory.apply(settings, custom)
    memory.take_arguments({})
    check_settings(settings)
    return settings


def load_user_settings(settings: BaseSettings) -> None:
    """Modules beside `settings.toml` become importable, so that it can name their classes."""
    folder = folder_of(settings)
    if str(folder.path) not in sys.path:
        sys.path.append(str(folder.path))
    in_file = {name: value for name, value in folder.settings().items() if name != "DATA_DIR"}
    add_components(settings, in_file, _FILE_PRIORITY)
    settings.setdict({k: v for k, v in in_file.items() if k not in COMPONENT_LISTS}, _FILE_PRIORITY)
    apply_defaults(settings)
    check_settings(settings)
    _prepare_logging(settings)
    _check_index(settings, folder, in_file)


def _prepare_logging(settings: BaseSettings) -> None:
    if isinstance(level := settings["LOG_LEVEL"], str):
        if level.upper() not in logging.getLevelNamesMapping():
            raise InputError(f"LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR, not {level!r}.")
        settings.set("LOG_LEVEL", level.upper(), settings.getpriority("LOG_LEVEL") or 0)
    if (file := settings["LOG_FILE"]) and not Path(file).parent.is_dir():
        raise InputError(f"LOG_FILE is in a folder that does not exist: {Path(file).parent}.")


def _check_index(settings: BaseSettings, folder: DataFolder, in_file: Mapping[str, Any]) -> None:
    for name in (name for name in DEFAULTS if name.startswith("OPENSEARCH_")):
        if settings[name] != in_file.get(name, DEFAULTS[name]):
            raise InputError(
                f"{name} belongs in {folder.settings_file}, where every command finds it."
            )
    open_index(folder)


def add_components(settings: BaseSettings, more: Mapping[Any, Any], priority: int) -> None:
    """Scrapy lets one list of components replace another. Ours add up, so that none is lost."""
    for name in COMPONENT_LISTS:
        if name in more:
            held, theirs = settings.getpriority(name) or 0, dict(BaseSettings(more[name]))
            ours = settings.getdict(name)
            merged = theirs | ours if held > priority else ours | theirs
            # One higher, since Scrapy lays the process's settings over a crawler's once more.
            settings.set(name, merged, max(held, priority) + 1)


def apply_defaults(settings: BaseSettings) -> None:
    """Replace Scrapy's defaults with ours, for a project that has not imported them."""
    settings.setdict({k: v for k, v in DEFAULTS.items() if k != "LOG_LEVEL"}, OUR_DEFAULTS)


def check_settings(settings: BaseSettings) -> None:
    check_values(settings)
    parse_networks(settings.getlist("ALLOWED_NETWORKS"))
    Proxies(settings)
    for name in _BY_SITE:
        _by_site(settings, name)
    _check_rendering(settings)


def _check_rendering(settings: BaseSettings) -> None:
    named = settings["RENDER_BROWSER"]
    if settings.getbool("RENDER") and named and not find_browser(settings):
        raise InputError(f"RENDER_BROWSER must be Chromium's name or path, not {named!r}.")


def _by_site(settings: BaseSettings, name: str) -> dict[str, float]:
    """A table from site to number, whose sites may be typed as seeds are."""
    most = _BY_SITE[name]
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
        ocr_seconds=settings.getfloat("OCR_SECONDS") if ocr.is_installed() else 0,
        revisits_per_day=None
        if settings["REVISITS_PER_DAY"] is None
        else settings.getfloat("REVISITS_PER_DAY"),
        depth_bias=settings.getfloat("DEPTH_BIAS"),
        site_weights=_by_site(settings, "SITE_WEIGHTS"),
        site_budgets=_by_site(settings, "SITE_BUDGETS"),
        site_configs=folder_of(settings).site_configs(),
        max_pages=job.max_pages,
    )
