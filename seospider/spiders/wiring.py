"""The components that our spiders install, and the Scrapy settings that they leave unused.

Ours go into Scrapy's `*_BASE` settings, so that a user's own lists add to them.
"""

from fnmatch import fnmatchcase

from scrapy.settings import BaseSettings, default_settings

from seospider.core.defaults import DOWNLOAD_MAXSIZE
from seospider.core.terminal import advise
from seospider.crawl.configuration import OUR_DEFAULTS
from seospider.crawl.remembering import listed

PIPELINES = {
    "seospider.pipelines.strip.StripNoise": -30,
    "seospider.pipelines.render.Render": -20,
    "seospider.pipelines.segment.SegmentWords": 400,
    "seospider.pipelines.stopwords.RemoveStopWords": 600,
    "seospider.pipelines.write.Write": 1_000_000,  # after any of the user's
}
SCHEDULER = "seospider.spiders.scheduler.FrontierScheduler"
# The frontier does the work of these downloader middlewares, in a way that survives a crash.
_REPLACED = ("offsite", "robotstxt", "downloadtimeout", "retry", "redirect")

_FOR_PAGES = {
    "ITEM_PIPELINES_BASE": PIPELINES,
    "FEED_EXPORTERS_BASE": default_settings.FEED_EXPORTERS_BASE
    | {
        "csv": "seospider.pipelines.exporters.CsvItemExporter",
        "xml": "seospider.pipelines.exporters.XmlItemExporter",
    },
    "FEED_EXPORT_ENCODING": "utf-8",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "CONCURRENT_ITEMS": 1,  # a response gives one page, and Scrapy starts this many tasks for it
}
_FOR_CRAWLING = {
    "DOWNLOAD_HANDLERS_BASE": {
        **dict.fromkeys(default_settings.DOWNLOAD_HANDLERS_BASE),
        **dict.fromkeys(("http", "https"), "seospider.fetch.handler.GuardedHandler"),
    },
    "DOWNLOADER_MIDDLEWARES_BASE": {
        path: None if path.split(".")[2] in _REPLACED else order
        for path, order in default_settings.DOWNLOADER_MIDDLEWARES_BASE.items()
    },
    "SPIDER_MIDDLEWARES_BASE": dict.fromkeys(default_settings.SPIDER_MIDDLEWARES_BASE),
    "COOKIES_ENABLED": False,  # so that no page depends on which came before it
    "DOWNLOAD_DELAY_JITTER": 0,
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 3 * DOWNLOAD_MAXSIZE,  # one large file must not stop downloads
}

# Scrapy's settings that nothing reads in our spiders, by what takes their place.
_UNUSED = {
    "the data folder keeps the queue": "SCHEDULER* DUPEFILTER_* JOBDIR",
    "use -a max_depth and DEPTH_BIAS": "DEPTH_LIMIT DEPTH_PRIORITY DEPTH_STATS_VERBOSE",
    "the frontier follows redirects itself": "REDIRECT_* METAREFRESH_*",
    "the frontier deals with errors itself": "RETRY_* HTTPERROR_* DOWNLOAD_FAIL_ON_DATALOSS",
    "the frontier reads robots.txt itself": "ROBOTSTXT_PARSER ROBOTSTXT_USER_AGENT",
    "the frontier limits addresses itself": "URLLENGTH_LIMIT",
    "limits apply to each site": "CONCURRENT_REQUESTS_PER_IP",
    "the frontier sets the Referer itself": "REFERER_ENABLED REFERRER_*",
    "see TLS_UNVERIFIED_HOSTS": "DOWNLOADER_CLIENT* DOWNLOAD_TLS_* DOWNLOAD_VERIFY_CERTIFICATES",
    "they download with aiohttp": "DNS* TWISTED_DNS_RESOLVER HTTP2_* HTTPX_* DOWNLOAD_WARNSIZE",
}


def install_pipelines(settings: BaseSettings) -> None:
    settings.setdict(_FOR_PAGES, OUR_DEFAULTS)


def install_frontier(settings: BaseSettings) -> None:
    """Call it once the user's settings are final."""
    _warn_of_unused(settings)
    settings.setdict(_FOR_CRAWLING, OUR_DEFAULTS)
    settings.set("SCHEDULER", SCHEDULER, settings.maxpriority())


def _warn_of_unused(settings: BaseSettings) -> None:
    """Warn of settings with no effect, unless the user lists the middleware that reads one."""
    middlewares = listed(settings, "DOWNLOADER_MIDDLEWARES") | listed(
        settings, "SPIDER_MIDDLEWARES"
    )
    brought_back = str([path for path, order in middlewares.items() if order is not None]).upper()
    for name in sorted(filter(settings.getpriority, settings)):
        for instead, patterns in _UNUSED.items():
            matches = any(fnmatchcase(name, pattern) for pattern in patterns.split())
            if matches and f"{name.partition('_')[0]}MIDDLEWARE" not in brought_back:
                advise(f"{name} has no effect on seospider's spiders: {instead}.")
