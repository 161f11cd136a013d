"""Adding pages from a file. It goes through the store, so it works during a crawl."""

import time
from pathlib import Path

from seospider.admin.outcome import Outcome
from seospider.admin.records import Place, Record, read_records
from seospider.core.audience import Audience
from seospider.core.batches import batched
from seospider.core.folder import DataFolder
from seospider.core.terminal import progress
from seospider.core.urls import key, readable
from seospider.indexer import sync
from seospider.indexer.audiences import Audiences, last_good_rules
from seospider.indexer.opening import open_store
from seospider.indexer.takedowns import follow_takedowns, is_taken_down
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.states import Reason

IMPORT_BATCH = 500  # pages a transaction, so that a running crawl never waits long
_WOULD_ERASE = 'it has no "text", and would erase that of the page. Add it, or `remove` the page'


def import_pages(folder: DataFolder, path: Path) -> Outcome:
    """Import the good records of a file, and name the bad ones. A removed page stays out."""
    problems: dict[Place, str] = {}
    records = read_records(path, problems)
    done: set[int] = set()
    removed: list[str] = []
    for batch in batched(progress(records, "Importing pages"), IMPORT_BATCH):
        with open_store(folder, create=True) as store, store.transaction():
            follow_takedowns(store, folder)
            audiences = Audiences(store, last_good_rules(folder, store))
            for record in batch:
                if is_taken_down(store, key(record.address), record.page):
                    removed.append(readable(record.address))
                elif not record.page.text and _has_text(store, record.address):
                    problems[record.place] = _WOULD_ERASE
                else:
                    done.add(_save(store, audiences, record))
    if done:
        sync.sync_change(folder)
    return Outcome(
        len(done),
        [f"{path}, {at}: {why}" for at, why in sorted(problems.items())],
        [f"{url} was removed, and stays out until `seospider remove --undo`." for url in removed],
    )


def _has_text(store: Store, address: str) -> bool:
    """As `export` sees it, so that a page that is exported with no text can be imported back."""
    url = store.urls.get(address)
    page = url and OwnPages(store).get(url)
    return bool(page and page.text)


def _save(store: Store, audiences: Audiences, record: Record) -> int:
    id_ = store.urls.put(record.address, Reason.IMPORTED, time.time())
    store.pages.drop_snapshot(id_)
    store.schedule.drop(id_)
    store.pages.save(id_, record.page)
    url = store.urls.by_id(id_)
    # What this folder's own rules restrict as much is left to them, so that it follows them.
    here = audiences.of(url._replace(ceiling=Audience.PUBLIC), record.page).audience
    if (ceiling := record.audience if record.audience < here else Audience.PUBLIC) != url.ceiling:
        store.urls.set_ceiling(id_, ceiling)
    return id_
