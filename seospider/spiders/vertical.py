from seospider.crawl.job import ARGUMENTS
from seospider.spiders.crawling import FrontierSpider


class VerticalSpider(FrontierSpider):
    """Follows a topic, given as words or example pages, and indexes only what is on it."""

    name = "vertical"
    arguments = (*ARGUMENTS, "topic")
