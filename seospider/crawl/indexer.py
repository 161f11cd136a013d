"""Indexing in a child process while the crawl goes on."""

import asyncio
import time
from contextlib import suppress

from seospider.core.errors import DataFolderError, IndexUnavailableError, RemoteIndexError
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain
from seospider.crawl.logfile import logger
from seospider.indexer import sync
from seospider.indexer.templates import Stage
from seospider.pipelines.extract.sandbox import ChildError, Sandbox

SLOWEST = 10  # a page waits at most this many times the first interval between commits
FULL_SYNC_EVERY = 600  # seconds between the passes that bring link text and authority up to date
PATIENCE = 4  # seconds in which the last pass is tried again, once a second


async def keep_indexing(folder: DataFolder, interval: float, finished: asyncio.Event) -> None:
    """Commit what is new, every `interval` seconds at first, and after `finished` is set.

    While the OpenSearch cluster is unavailable, the pages wait in the store.
    """
    child = Sandbox()
    started = fully_synced = complete = time.monotonic()
    # A wrong setting stops a crawl at its start. Later, only the last pass reports a refusal.
    tolerated: type[Exception] = IndexUnavailableError
    try:
        while not finished.is_set():
            with suppress(tolerated):
                if time.monotonic() - fully_synced > FULL_SYNC_EVERY:
                    try:
                        await child.call(sync.sync_all, folder, Stage.MIDWAY)
                    finally:
                        fully_synced = time.monotonic()
                now = time.monotonic()
                may_postpone = now - complete < (SLOWEST - 1) * interval
                if not await child.call(sync.catch_up, folder, may_postpone=may_postpone):
                    complete = now
            tolerated = RemoteIndexError
            # Larger batches cost less for each page, and mean fewer merges.
            now = time.monotonic()
            pause = max(interval, min((now - started) / 2, complete + SLOWEST * interval - now))
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), pause)
        await _finish_patiently(child, folder)
    except ChildError as error:
        raise DataFolderError(f"Indexing {error}. Run the same command again.") from None
    finally:
        await child.close()


async def _finish_patiently(child: Sandbox, folder: DataFolder) -> None:
    """Retry the last sync, since a cluster that has lost a node is back in a few seconds."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return await child.call(sync.sync_all, folder)
        except IndexUnavailableError as error:
            if time.monotonic() > deadline:
                message = f"{error} The pages are in the store, and the next crawl will index them."
                logger.warning(message)
                return complain(message)
        await asyncio.sleep(1)
