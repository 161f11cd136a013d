"""The base of our Scrapy commands. In `commands/`, Scrapy would load it as a command."""

import argparse
import sys
from importlib import import_module

from scrapy.commands import ScrapyCommand

from seospider.core.errors import InputError, SeospiderError
from seospider.core.terminal import complain
from seospider.crawl.configuration import load_user_settings


class DataFolderCommand(ScrapyCommand):
    """Takes `--data`, and reads that folder's `settings.toml`."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--data", metavar="FOLDER", help="the data folder (default: ./data)")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings
        if opts.data:
            self.settings.set("DATA_DIR", opts.data, "cmdline")
        try:
            load_user_settings(self.settings)  # before logging starts, which they may configure
            for module in self.settings.getlist("SPIDER_MODULES"):
                _check_importable(module)
        except SeospiderError as error:
            complain(str(error))
            sys.exit(1)
        # The user's spiders add to ours.
        modules = dict.fromkeys(["seospider.spiders", *self.settings.getlist("SPIDER_MODULES")])
        self.settings.set("SPIDER_MODULES", list(modules), "cmdline")


def _check_importable(module: str) -> None:
    try:
        import_module(module)
    except ImportError as error:
        raise InputError(
            f"SPIDER_MODULES names {module}, which cannot be imported: {error}."
        ) from None
