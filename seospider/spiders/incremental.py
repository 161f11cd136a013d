from dataclasses import replace
from typing import Any

from seospider.crawl.job import ARGUMENTS, Job
from seospider.spiders.crawling import FrontierSpider


class IncrementalSpider(FrontierSpider):
    """Fetches what is new or due for every remembered seed. Made for cron."""

    name = "incremental"
    arguments = (*ARGUMENTS, "refresh", "forever")

    @classmethod
    def choose_job(cls, arguments: dict[str, Any]) -> Job:
        return replace(super().choose_job(arguments), revisits=True)
