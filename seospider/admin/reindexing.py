"""Reading the snapshots again, which pass through the same stages as in a crawl."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from zstandard import ZstdError

from seospider.core.configuration import DEFAULTS, check_values
from seospider.core.fetching import FetchResult, HttpResponse, Purpose, Task
from seospider.core.folder import DataFolder
from seospider.core.page import READERS, Origin, Page
from seospider.core.site_config import READING_SETTINGS
from seospider.core.terminal import progress
from seospider.core.text import fingerprint
from seospider.core.urls import readable
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.analysis.words import segmenter_for
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.ingest.verdict import judge_result
from seospider.pipelines.extract.sandbox import Sandbox
from seospider.pipelines.extract.unreadable import UnreadableError
from seospider.pipelines.item import keeping_changes
from seospider.pipelines.segment import segment
from seospider.pipelines.stopwords import remove_stop_words
from seospider.pipelines.strip import StripNoise
from seospider.store import Store
from seospider.store.pages import Snapshot
from seospider.store.states import Reason
from seospider.store.urls import Url

_READ_UNDER = "read under"  # a note: a fingerprint of the selectors that all pages have had
_READ_BY = "read by"  # a note: the `READERS` that all pages have had
AHEAD = 2  # snapshots in hand for each reading process, so that none waits while we write


def reindex(folder: DataFolder) -> list[str]:
    """Read every snapshot again and rebuild the index, with no network.

    Returns a message for each snapshot that failed, whose page keeps its stored text.
    """
    with open_store(folder) as store:
        settings = DEFAULTS | folder.settings()
        check_values(settings)
        problems = asyncio.run(Rereading(folder, store, settings).of_all())
    sync.rebuild(folder)
    return problems


class Rereading:
    def __init__(self, folder: DataFolder, store: Store, settings: Mapping[str, Any]) -> None:
        self._configs = folder.site_configs()
        self._segmenter = segmenter_for(read_user_words(folder))
        self._strip = StripNoise(Sandbox.for_reading(settings))
        self._at_once = AHEAD * int(settings["READ_PROCESSES"])
        self._store = store
        self._problems: list[str] = []

    async def of_all(self) -> list[str]:
        return await self._run(progress(self._store.pages.with_snapshots(), "Reading snapshots"))

    def is_due(self) -> bool:
        """Whether the selectors in `sites.toml`, or the readers, have changed since
        pages were last read again."""
        return self._has_new_readers() or self._rules() != (self._store.note(_READ_UNDER) or 0)

    async def of_stale(self) -> None:
        """Reread only the pages that were read by older readers or with other selectors."""
        pages = self._store.pages.rules_read_with()
        stale = [n for n, url, rules in pages if rules != self._configs.for_url(url).rules]
        others = self._store.pages.with_snapshots() if self._has_new_readers() else []
        others = sorted({*others} - {*stale})
        older = map(self._if_read_by_older_readers, others)
        await self._run(chain(stale, older))

    def _has_new_readers(self) -> bool:
        return bool(self._store.note(_READ_BY) != READERS)

    def _if_read_by_older_readers(self, id_: int) -> int | None:
        with suppress(ZstdError):
            if (page := self._store.pages.get(id_)) and page.readers != READERS:
                return id_
        return None

    def _rules(self) -> int:
        given = [list(self._configs.given(name)) for name in READING_SETTINGS]
        return fingerprint(repr(given)) if any(given) else 0

    async def _run(self, ids: Iterator[int | None]) -> list[str]:
        try:
            await asyncio.gather(*(self._work_through(ids) for _ in range(self._at_once)))
        finally:
            await self._strip.close_spider()
        self._store.write_note(_READ_UNDER, self._rules())
        self._store.write_note(_READ_BY, READERS)
        return sorted(self._problems)

    async def _work_through(self, ids: Iterator[int | None]) -> None:
        for id_ in ids:
            if id_ is None:  # a page that is passed over; a long row of them must not stall a crawl
                await asyncio.sleep(0)
                continue
            try:
                if snapshot := self._store.pages.snapshot(id_):  # unless it has gone meanwhile
                    url = self._store.urls.by_id(id_)
                    self._save(url, snapshot, await self._read(url, snapshot))
            except (UnreadableError, ZstdError) as error:
                address = readable(self._store.urls.by_id(id_).url)
                self._problems.append(f"{address} keeps its last reading ({error})")

    async def _read(self, url: Url, snapshot: Snapshot) -> Page:
        task = Task(Purpose.PAGE, url.url, url.address, config=self._configs.for_url(url.url))
        response = HttpResponse(200, snapshot.body, snapshot.content_type)
        result = await self._strip.strip(FetchResult(task, response))
        # It may have no text but what OCR has found, or be a file that hides all of its text.
        if result.page and (result.page.scans or result.page.filetype != "html"):
            return replace(result.page, readers=READERS)
        verdict = judge_result(result, attempts=0)
        if verdict.reason is not Reason.INDEXED or result.page is None:
            raise UnreadableError(result.detail or f"its snapshot now reads as {verdict.reason}")
        return result.page

    def _save(self, url: Url, snapshot: Snapshot, page: Page) -> None:
        pages = self._store.pages
        if before := pages.get(url.id):
            # The stored words may have been segmented with another dictionary.
            before = replace(before, blocks=tuple(b._replace(words=None) for b in before.blocks))
            page = _with_what_no_snapshot_holds(page, before)
            if page.filetype != "html" and before.readers != READERS:
                before = _without_lines_now_hidden(before, page)
            page = remove_stop_words(segment(keeping_changes(page, before), self._segmenter))
            with self._store.transaction():
                if pages.snapshot(url.id) == snapshot:  # or else a crawl has a newer one by now
                    self._store.save_page(url.id, page)


def _without_lines_now_hidden(before: Page, page: Page) -> Page:
    """Drop the snapshot lines that are no longer read, which `keeping_changes` might keep."""
    shown = {block.text for block in page.blocks}
    kept = (one for one in before.blocks if one.origin is not Origin.SNAPSHOT or one.text in shown)
    return replace(before, blocks=tuple(kept))


def _with_what_no_snapshot_holds(page: Page, before: Page) -> Page:
    """Carry over from `before` what came from headers, the browser and OCR."""
    added = (block for block in before.blocks if block.origin in (Origin.LATER_PAGE, Origin.OCR))
    return replace(
        page,
        robots=page.robots | before.robots,
        file_name=before.file_name,
        rendered=before.rendered,
        paging=before.paging,
        blocks=(*page.blocks, *added),
    )
