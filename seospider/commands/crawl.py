"""`scrapy crawl`, with a summary and an exit status that cron can trust."""

import argparse
import asyncio
import logging
import sys
from typing import Any, cast

from scrapy import Spider
from scrapy.commands import crawl
from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings

from seospider.core.errors import SeospiderError
from seospider.core.garbage import collect_less_often
from seospider.core.terminal import collect_advice, complain, say
from seospider.crawl.news import news
from seospider.crawl.run import BusyError
from seospider.indexer import upgrade
from seospider.spiders.base import TaskSpider
from seospider.spiders.command import DataFolderCommand
from seospider.spiders.crawling import FrontierSpider
from seospider.spiders.deadlines import exit_at_once
from seospider.spiders.incremental import IncrementalSpider
from seospider.spiders.worker import WorkerSpider
from seospider.store.runs import Ending

INTERRUPTED = 130  # as a shell reports Ctrl-C
# Scrapy only logs it when a feed, a signal handler or the closing of a pipeline fails.
_LOGGERS = ("core.engine", "core.scraper", "extensions.feedexport", "utils.signal")


def _watch_for_errors() -> list[str]:
    """Return a list to which the first error logged by one of `_LOGGERS` will be added."""
    errors: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR and not errors:
            errors.append(repr(record.exc_info[1]) if record.exc_info else record.getMessage())
        return True

    for name in _LOGGERS:
        logging.getLogger(f"scrapy.{name}").addFilter(note)
    return errors


def _feeds_to_stdout(settings: BaseSettings) -> bool:
    return any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))


class Command(DataFolderCommand, crawl.Command):
    _spider: Spider | None = None

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        names = sorted(self.crawler_process.spider_loader.list())
        if len(args) != 1 or args[0] not in names:
            raise UsageError(f"name one spider: {', '.join(names)}", print_help=False)
        spider = self.crawler_process.spider_loader.load(args[0])
        if not issubclass(spider, TaskSpider):
            super().run(args, opts)
            return
        collect_less_often()
        if self.settings and self.settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG):
            for name in _LOGGERS:  # Scrapy makes a record for every response, only to discard it
                logging.getLogger(f"scrapy.{name}").setLevel(logging.INFO)
        # Scrapy's LOG_LEVEL would hide the notice. With no handler, it goes to standard error.
        upgrade.logger.propagate = False
        # Under cron any output is mail, so an incremental crawl speaks only if it must.
        quiet = issubclass(spider, IncrementalSpider) and not sys.stdout.isatty()
        try:
            if issubclass(spider, WorkerSpider):
                self._work(spider, opts.spargs)
            else:
                self.exitcode = self._crawl(args[0], opts.spargs, quiet=quiet)
        except SeospiderError as error:
            if not (quiet and isinstance(error, BusyError) and not error.is_overdue):
                complain(str(error))
                self.exitcode = 1
        if isinstance(self._spider, TaskSpider) and self._spider.deadlines.has_cancelled:
            exit_at_once(self.exitcode)  # what was cancelled may have left a thread stuck

    def _work(self, worker: type[WorkerSpider], arguments: dict[str, str]) -> None:
        """Run worker spiders in turn, each with the configuration that the previous one found."""
        process, errors = self.crawler_process, list[BaseException]()
        assert process

        def begin(spider: type[WorkerSpider], given: dict[str, Any]) -> None:
            crawler = process.create_crawler(spider)
            task = process.crawl(crawler, **given)
            assert isinstance(task, asyncio.Task)
            task.add_done_callback(lambda _: follow(task, cast("WorkerSpider", crawler.spider)))

        def follow(task: asyncio.Task[None], spider: WorkerSpider) -> None:
            if error := task.exception() or spider.worker_error:
                errors.append(error)
            elif spider.next_config:
                try:
                    begin(worker.serving(spider.next_config), spider.next_config.arguments)
                except SeospiderError as refusal:
                    errors.append(refusal)

        begin(worker, arguments)
        process.start()
        if errors:
            raise errors[0]

    def _crawl(self, name: str, arguments: dict[str, str], *, quiet: bool) -> int:
        assert self.crawler_process
        advice = collect_advice() if quiet else []
        crawler = self.crawler_process.create_crawler(name)
        task = self.crawler_process.crawl(crawler, **arguments)
        logged = _watch_for_errors()
        self.crawler_process.start()
        self._spider = crawler.spider
        if isinstance(task, asyncio.Task) and task.done() and not task.cancelled():
            task.result()
        if not isinstance(crawler.spider, FrontierSpider):
            return INTERRUPTED
        run = crawler.spider.run
        if run.error:
            raise run.error
        if run.summary is None:
            return INTERRUPTED
        failure = run.summary.failure
        if quiet:
            for line in news(run.folder, failure, advice, run.summary.silent_sites):
                complain(line)
        else:
            for line in (*run.summary.lines, *run.setup_changes):
                say(line, sys.stderr if _feeds_to_stdout(crawler.settings) else None)
            if failure:
                complain(failure)
        if failure:
            return 1
        if logged:
            raise SeospiderError(f"A feed or a component failed: {logged[0]}"[:300])
        return INTERRUPTED if run.summary.ending is Ending.INTERRUPTED else 0
