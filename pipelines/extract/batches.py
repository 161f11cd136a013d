"""Sending a sandbox many small jobs at once.

A process that reads pages back to back keeps the processor's caches warm, and so does the event
loop when their results come together. In a busy crawl that saves about a tenth of all CPU. Nothing
waits for a batch to fill: a batch is whatever came while the children were busy.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from seospider.pipelines.extract.sandbox import Sandbox

LARGEST = 16  # jobs: a quarter of the requests in flight, so that downloads go on meanwhile

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class Batches(Generic[_In, _Out]):
    def __init__(self, sandbox: Sandbox, function: Callable[[Sequence[_In]], list[_Out]]) -> None:
        self._sandbox, self._function = sandbox, function
        self._waiting: list[tuple[_In, asyncio.Future[list[_Out]]]] = []
        self._senders: set[asyncio.Task[None]] = set()

    async def call(self, job: _In) -> _Out:
        """Run a job in a batch. If that fails, run it alone, so only a faulty job is blamed."""
        outcome = asyncio.Future[list[_Out]]()
        self._waiting.append((job, outcome))
        self._senders = {sender for sender in self._senders if not sender.done()}
        if len(self._senders) < self._sandbox.size:
            self._senders.add(asyncio.create_task(self._send_all()))
        [value] = await outcome or [await self.call_alone(job)]
        return value

    async def call_alone(self, job: _In) -> _Out:
        """Run a job outside any batch, because it may be slow and should hold up no other."""
        [value] = await self._sandbox.call(self._function, [job])
        return value

    async def _send_all(self) -> None:
        while batch := self._waiting[:LARGEST]:
            del self._waiting[:LARGEST]
            jobs, outcomes = zip(*batch, strict=True)
            try:
                values = await self._sandbox.call(self._function, jobs)
            except Exception as error:  # noqa: BLE001 - raised again for the job that caused it
                values = []
                if len(batch) == 1 and not outcomes[0].done():
                    outcomes[0].set_exception(error)
            for place, outcome in enumerate(outcomes):
                if not outcome.done():
                    outcome.set_result(values[place : place + 1])

    async def close(self) -> None:
        for sender in self._senders:
            sender.cancel()
        await asyncio.gather(*self._senders, return_exceptions=True)
        await self._sandbox.close()
