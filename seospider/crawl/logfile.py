"""The crawl log in the data folder, for the runs that nobody watches."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from logging.handlers import RotatingFileHandler

from seospider.core.folder import DataFolder

LOG_BYTES, OLD_LOGS = 2**20, 3
logger = logging.getLogger("seospider.crawl")


class _LogFile(RotatingFileHandler):
    """Drops the lines that a full disk cannot take. The crawl itself reports the disk."""

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)

    def close(self) -> None:
        with suppress(OSError):
            super().close()


@contextmanager
def logging_to(folder: DataFolder) -> Iterator[None]:
    """Log our own lines, and Scrapy's warnings and errors, to the folder's `crawl.log`."""
    handler = _LogFile(
        folder.path / "crawl.log", maxBytes=LOG_BYTES, backupCount=OLD_LOGS, encoding="utf-8"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    handler.addFilter(
        lambda record: record.name == logger.name or record.levelno >= logging.WARNING
    )
    logger.setLevel(logging.INFO)
    logger.propagate = False
    with closing(handler):
        for source in (logger, logging.root):
            source.addHandler(handler)
        try:
            yield
        finally:
            for source in (logger, logging.root):
                source.removeHandler(handler)
