"""`scrapy shell`, with the data folder's settings. It leaves the crawl's queue and pages alone."""

from typing import Any, ClassVar

from scrapy.commands import shell

from seospider.spiders.command import DataFolderCommand


class Command(DataFolderCommand, shell.Command):
    default_settings: ClassVar[dict[str, Any]] = shell.Command.default_settings | {
        "FRONTIER_ENABLED": False
    }
