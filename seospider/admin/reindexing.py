"""Rebuilding the index from the snapshots, which pass through the same stages as in a crawl."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from seospider.core.configuration import DEFAULTS, check_numbers
from seospider.core.fetching import FetchResult, HttpResponse, Purpose, Task
from seospider.core.folder import DataFolder
from seospider.core.page import Page
from seospider.core.urls import readable
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.analysis.words import segmenter_for
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.ingest.verdict import judge_visit
from seospider.pipelines.extract.unreadable import UnreadableError
from seospider.pipelines.segment import SegmentWords
from seospider.pipelines.stopwords import RemoveStopWords
from seospider.pipelines.strip import StripNoise
from seospider.store import Store
from seospider.store.pages import Snapshot
from seospider.store.states import Reason
from seospider.store.urls import Url

AHEAD = 2  # snapshots in hand for each reading process, so that none waits while we write


def reindex(folder: DataFolder) -> list[str]:
    """Read every snapshot again and rebuild the index, with no network.

    Returns a message for each snapshot that failed, whose page keeps its last reading.
    """
    with open_store(folder) as store:
        problems = asyncio.run(_Rereading(folder, store).run())
    sync.rebuild(folder)
    return problems


class _Rereading:
    def __init__(self, folder: DataFolder, store: Store) -> None:
        settings = DEFAULTS | folder.settings()
        check_numbers(settings)
        self.segmenter = segmenter_for(read_user_words(folder))
        self._strip, self._segment = StripNoise.configured_by(settings), SegmentWords(self)
        self._at_once = AHEAD * int(settings["READ_PROCESSES"])
        self._store = store
        self._problems: list[str] = []

    async def run(self) -> list[str]:
        ids = iter(self._store.pages.with_snapshots())
        try:
            await asyncio.gather(*(self._work_through(ids) for _ in range(self._at_once)))
        finally:
            await self._strip.close_spider()
        return sorted(self._problems)

    async def _work_through(self, ids: Iterator[int]) -> None:
        for id_ in ids:
            if snapshot := self._store.pages.snapshot(id_):  # unless it has gone meanwhile
                url = self._store.urls.by_id(id_)
                try:
                    self._save(url, snapshot, await self._read(url, snapshot))
                except UnreadableError as error:
                    self._problems.append(f"{readable(url.url)} keeps its last reading ({error})")

    async def _read(self, url: Url, snapshot: Snapshot) -> Page:
        task = Task(Purpose.PAGE, url.url, url.address)
        response = HttpResponse(200, snapshot.body, snapshot.content_type)
        try:
            result = await self._strip.process_item(FetchResult(task, response), links=False)
        except Exception as error:  # as in a crawl, a parser's bug costs only that page
            raise UnreadableError(f"damaged: {error!r}"[:200]) from error
        verdict = judge_visit(result, attempts=0)
        if verdict.reason is not Reason.INDEXED:
            raise UnreadableError(result.detail or f"its snapshot now reads as {verdict.reason}")
        page = RemoveStopWords().process_item(await self._segment.process_item(result)).page
        assert page
        return page

    def _save(self, url: Url, snapshot: Snapshot, page: Page) -> None:
        pages = self._store.pages
        with self._store.transaction():
            # Unless a crawl has a newer snapshot by now, or the page has been removed.
            if pages.snapshot(url.id) == snapshot and (before := pages.get(url.id)):
                # A snapshot holds neither X-Robots-Tag nor a sign that it came from the browser.
                robots = page.robots | before.robots
                pages.save(url.id, replace(page, robots=robots, rendered=before.rendered))
