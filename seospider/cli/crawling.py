"""`seospider crawl`."""

import os
from argparse import Namespace

from scrapy.cmdline import execute

from seospider.core.folder import DataFolder


def run_crawl(folder: DataFolder, options: Namespace) -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "seospider.settings"
    data = ["-s", f"DATA_DIR={folder.path}"] if options.data else []
    execute(["scrapy", "crawl", *data, *options.rest])
