"""Crawling what has been queued, in the background."""

import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from seospider.core.folder import DataFolder


class Crawler:
    """Runs batch crawls one at a time. Ours ends at once if another crawl holds the lock."""

    def __init__(self, folder: DataFolder) -> None:
        self._command = [sys.executable, "-P", "-m", "seospider", "--data", str(folder.path)]
        self._pool, self._lock, self._is_closed = ThreadPoolExecutor(1), threading.Lock(), False
        self._next: Future[None] | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Schedule a crawl, even if one is running, since that may not see the new URLs."""
        with self._lock:
            if self._next is None or self._next.running() or self._next.done():
                self._next = self._pool.submit(self._crawl)

    def _crawl(self) -> None:
        with self._lock:
            if self._is_closed:
                return
            self._process = process = subprocess.Popen(
                [*self._command, "crawl", "batch"], cwd="/", stdin=subprocess.DEVNULL, stdout=2
            )
        process.wait()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.terminate()  # the next crawl carries on
        self._pool.shutdown()
