"""The Scrapy project's settings."""

from seospider.core.defaults import *  # noqa: F403
from seospider.core.defaults import DOWNLOAD_MAXSIZE

# Wiring. The frontier does what the disabled components would, and survives a crash.

BOT_NAME = "seospider"
SPIDER_MODULES = ["seospider.spiders"]
COMMANDS_MODULE = "seospider.commands"
SCHEDULER = "seospider.spiders.scheduler.FrontierScheduler"
ITEM_PIPELINES = {
    "seospider.pipelines.strip.StripNoise": 200,
    "seospider.pipelines.render.Render": 300,
    "seospider.pipelines.segment.SegmentWords": 400,
    "seospider.pipelines.stopwords.RemoveStopWords": 600,
    "seospider.pipelines.write.Write": 800,
}
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "seospider.fetch.handler.GuardedHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
COOKIES_ENABLED = False  # so that no page depends on which came before it
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False  # both listen on a port and run code
DOWNLOADER_STATS = WARN_ON_GENERATOR_RETURN_VALUE = False
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_ITEMS = 1  # each answer is one item, and Scrapy starts this many tasks for it
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 3 * DOWNLOAD_MAXSIZE  # one large file must not stop downloads
