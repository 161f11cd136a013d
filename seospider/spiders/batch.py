from seospider.spiders.crawling import FrontierSpider


class BatchSpider(FrontierSpider):
    """A bounded job: it ends at its limits, or when nothing is left."""

    name = "batch"
