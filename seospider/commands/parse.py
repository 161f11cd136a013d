"""`scrapy parse`, which shows the item that a spider makes of a page, and stores nothing."""

import argparse
from typing import Any, ClassVar

from scrapy import Request
from scrapy.commands import parse

from seospider.spiders.base import TaskSpider
from seospider.spiders.batch import BatchSpider
from seospider.spiders.command import DataFolderCommand


class Command(DataFolderCommand, parse.Command):
    default_settings: ClassVar[dict[str, Any]] = {"FRONTIER_ENABLED": False}

    def set_spidercls(self, url: str, opts: argparse.Namespace) -> None:
        assert self.crawler_process
        if not (opts.spider or self.crawler_process.spider_loader.find_by_request(Request(url))):
            opts.spider = BatchSpider.name
        super().set_spidercls(url, opts)
        if self.spidercls and issubclass(self.spidercls, TaskSpider):
            opts.callback = opts.callback or TaskSpider.read_response.__name__
