"""Indexing in a child process while the crawl goes on."""

import asyncio
import time
from contextlib import suppress

from seospider.core.errors import DataFolderError, IndexUnavailableError
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain
from seospider.crawl.logfile import logger
from seospider.indexer import sync
from seospider.pipelines.extract.sandbox import ChildError, Sandbox

SLOWEST = 10  # times the first interval between commits
FULL_SYNC_EVERY = 600  # seconds between the passes that bring link text and authority up to date
WORTH_A_HELPER = 2_000  # revisions; fewer are compared in the time that a process takes to start
LAST_PAUSES = (0, 1, 3)  # seconds before each try of the last pass


async def keep_indexing(folder: DataFolder, interval: float, finished: asyncio.Event) -> None:
    """Commit what is new, every `interval` seconds at first, and after `finished` is set.

    While a cluster that has the index is away, the pages wait in the store.
    """
    child = Sandbox()
    started = fully_synced = time.monotonic()
    try:
        while not finished.is_set():
            with suppress(IndexUnavailableError):
                if time.monotonic() - fully_synced > FULL_SYNC_EVERY:
                    fully_synced = time.monotonic()
                    await child.call(sync.sync_all, folder)
                    fully_synced = time.monotonic()
                await child.call(sync.catch_up, folder)
            # Larger batches cost less for each page, and mean fewer merges.
            pause = min(max(interval, (time.monotonic() - started) / 2), SLOWEST * interval)
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), pause)
        await _finish_patiently(child, folder)
    except ChildError as error:
        raise DataFolderError(f"Indexing {error}. Run the same command again.") from None
    finally:
        await child.close()


async def _finish_patiently(child: Sandbox, folder: DataFolder) -> None:
    """A cluster that has lost a node is back in a few seconds."""
    for pause in LAST_PAUSES:
        await asyncio.sleep(pause)
        try:
            return await _finish(child, folder)
        except IndexUnavailableError as error:
            why = error
    message = f"{why} The pages are in the store, and the next crawl will index them."
    logger.warning(message)
    complain(message)
    return None


async def _finish(child: Sandbox, folder: DataFolder) -> None:
    """`sync_all`, on two cores if there is much to do, since the crawl no longer needs one."""
    backlog = await child.call(sync.run_step, sync.revise_dependents, folder)
    helper = Sandbox() if backlog >= WORTH_A_HELPER else child
    try:
        grouping = asyncio.ensure_future(helper.call(sync.run_step, sync.group_duplicates, folder))
        try:
            await child.call(sync.run_step, sync.index_pages, folder)
        finally:
            await grouping
    finally:
        if helper is not child:
            await helper.close()
    await child.call(sync.run_step, sync.publish_signals, folder)
