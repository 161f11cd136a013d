"""OCR of the scans that a crawl has fetched, a sheet at a time in a child process.

Each sheet is committed as soon as it is read, so a kill loses one at most.
"""

import asyncio
import time
from collections.abc import Callable

from seospider.core.errors import SeospiderError
from seospider.pipelines.extract import ocr
from seospider.pipelines.extract.files.paragraphs import paragraphs
from seospider.pipelines.extract.sandbox import ChildError, Sandbox
from seospider.store import Store
from seospider.store.scans import Unread

SHEET_SECONDS = 300  # a dense page takes about 10
MEMORY = 3 * 2**30  # bytes: the models at work take about one gigabyte
MOST_SHEETS = 1_000  # of one file


class Transcriber:
    """`publish` is given the digest of a file whose transcript has grown."""

    def __init__(self, store: Store, seconds: float, publish: Callable[[bytes], None]) -> None:
        self.seconds_left = seconds
        self.sheets_read = 0
        self._store, self._publish = store, publish
        self._child = Sandbox(seconds=SHEET_SECONDS, memory=MEMORY)

    def has_work(self) -> bool:
        return self.seconds_left > 0 and self._store.scans.has_unread()

    async def run(self) -> None:
        """Run OCR until all is read or the time is spent. The current sheet is finished first."""
        try:
            await self._check_engine()
            while self.seconds_left > 0 and (file := self._store.scans.next_unread()):
                await self._transcribe(file)
        finally:
            await asyncio.shield(self._child.close())

    async def _check_engine(self) -> None:
        """Fail early if OCR is broken, which would otherwise look like many damaged files."""
        try:
            await self._child.call(ocr.check)
        except Exception as error:  # noqa: BLE001 - whatever a native library raises
            raise SeospiderError(
                f"OCR does not work here ({error!r}). Install the ocr extra again, "
                "or set OCR_SECONDS = 0."
            ) from None

    async def _transcribe(self, file: Unread) -> None:
        done = False
        while not done and self.seconds_left > 0:
            began = time.monotonic()
            try:
                lines = await self._child.call(ocr.read_sheet, file.body, len(file.sheets))
            except ChildError:  # after two failures in a row, give the file up
                lines = None if file.sheets[-1:] == [[]] else []
            self.seconds_left -= time.monotonic() - began
            if lines is not None:
                file.sheets.append(lines)
                self.sheets_read += 1
            done = lines is None or len(file.sheets) >= MOST_SHEETS
            text = "\n".join(block.text for block in paragraphs(file.sheets))
            with self._store.transaction():
                self._store.scans.save(file.digest, file.sheets, text, done=done)
                self._publish(file.digest)
