"""Crawling what has been queued, in the background."""

import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from seospider.core.folder import DataFolder


class Crawler:
    """If another program's crawl is running, that takes up the queue, and ours ends at once."""

    def __init__(self, folder: DataFolder) -> None:
        self._command = [sys.executable, "-P", "-m", "seospider", "--data", str(folder.path)]
        self._pool, self._lock, self._is_closed = ThreadPoolExecutor(1), threading.Lock(), False
        self._next: Future[None] | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """After the one that is running, which may be past looking at the queue."""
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
