"""Indexing in a child process while the crawl goes on."""

import asyncio
import time
from contextlib import suppress

from seospider.core.errors import DataFolderError
from seospider.core.folder import DataFolder
from seospider.indexer import sync
from seospider.pipelines.extract.sandbox import ChildError, Sandbox

SLOWEST = 10  # times the first interval between commits
FULL_SYNC_EVERY = 600  # seconds between the passes that bring link text and authority up to date


async def keep_indexing(folder: DataFolder, interval: float, finished: asyncio.Event) -> None:
    """Commit what is new, every `interval` seconds at first, and after `finished` is set."""
    child = Sandbox()
    started = fully_synced = time.monotonic()
    try:
        while not finished.is_set():
            if time.monotonic() - fully_synced > FULL_SYNC_EVERY:
                await child.call(sync.sync_all, folder)
                fully_synced = time.monotonic()
            await child.call(sync.catch_up, folder)
            # Larger batches cost less for each page, and mean fewer merges.
            pause = min(max(interval, (time.monotonic() - started) / 2), SLOWEST * interval)
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), pause)
        await child.call(sync.sync_all, folder)
    except ChildError as error:
        raise DataFolderError(f"Indexing {error}. Run the same command again.") from None
    finally:
        await child.close()
