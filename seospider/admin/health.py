"""All that needs a person: the crawl's warnings, and what only time or the machine can show."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from seospider.admin.index_state import IndexState
from seospider.admin.warnings import OF_ONE_PAGE, CrawlWarning, WarningKind, find_warnings
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.core.terminal import counted
from seospider.core.urls import bare, key, site_of, typed_address
from seospider.index.analysis.dictionaries import mistakes_in_synonyms
from seospider.search.owners_lists import OwnersLists
from seospider.store import Store

OVERDUE = 86400  # seconds without a finished crawl
FALL, FEWEST_LOST = 0.3, 5  # the share and the number of its pages that a site must lose
# Bytes that should be free besides the size of the store, which is more than a new index takes.
SPARE_ROOM = 2 * 2**30
FULLEST = 0.9  # a small disk need not have that much
_TOLD = "troubles told"  # a note: the troubles that cron has printed and that persist


def find_troubles(
    folder: DataFolder, store: Store, index: IndexState, now: float
) -> list[CrawlWarning]:
    """All current warnings, the gravest first, less those that the owner ignores."""
    found = [
        *index.warnings,
        *_full_disk(folder),
        *_index_behind(folder, store, index),
        *_no_crawl(store, now),
        *_falls(store),
        *_file_mistakes(folder),
        *find_warnings(folder, store),
    ]
    order = list(WarningKind)
    return sorted(unignored(folder, found), key=lambda warning: order.index(warning.kind))


def unignored(folder: DataFolder, warnings: Iterable[CrawlWarning]) -> list[CrawlWarning]:
    """Drop what IGNORED_WARNINGS names. A URL there silences one page, never a whole site."""
    given = folder.settings().get("IGNORED_WARNINGS", [])
    if not isinstance(given, list):
        raise _not_to_be_ignored(given)
    ignored = set(map(_ignored_by, given))
    return [
        one
        for one in warnings
        if ignored.isdisjoint((one.kind, bare(one.site)))
        and not (one.kind in OF_ONE_PAGE and bare(one.url) in ignored)
    ]


def _ignored_by(entry: object) -> str:
    """A kind, a bare site, or a bare URL."""
    if isinstance(entry, str) and entry in set(WarningKind):
        return entry
    if isinstance(entry, str) and re.search(r"\w[.:]\w|localhost", entry):
        with suppress(InputError):
            address = key(typed_address(entry))
            return bare(address if re.search(r"[^:：/／][/／]", entry) else site_of(address))
    raise _not_to_be_ignored(entry)


def _not_to_be_ignored(given: object) -> InputError:
    return InputError(
        'IGNORED_WARNINGS must list kinds, sites or URLs, as ["site-down", "example.cn"], '
        f"and has {given!r}."
    )


def untold(store: Store, troubles: list[str]) -> list[str]:
    """Record the current troubles' names, and return those absent at the previous call."""
    with store.transaction():
        told = set(json.loads(store.note(_TOLD) or "[]"))
        store.write_note(_TOLD, json.dumps(sorted(troubles)))
    return [name for name in troubles if name not in told]


def _full_disk(folder: DataFolder) -> Iterator[CrawlWarning]:
    total, _, free = shutil.disk_usage(folder.path)
    if free < min((1 - FULLEST) * total, SPARE_ROOM + folder.store.stat().st_size):
        message = (
            f"The disk that holds {folder.path} is nearly full, with {free / 2**20:,.0f} MB free. "
            "Make room, or crawls will stop."
        )
        yield CrawlWarning(WarningKind.DISK_NEARLY_FULL, "", str(free), message)


def _index_behind(folder: DataFolder, store: Store, index: IndexState) -> Iterator[CrawlWarning]:
    """Warn if the index lags. A running crawl always lags, and stops if indexing fails."""
    if index.revision is None or not (behind := store.pages.count_revisions(index.revision)):
        return
    if is_crawling(folder):
        return
    state = f"behind by {counted(behind, 'page')}" if index.pages else "missing, damaged or empty"
    message = f"The index is {state}. Run a crawl, or `seospider reindex`."
    yield CrawlWarning(WarningKind.INDEX_BEHIND, "", str(behind), message)


def is_crawling(folder: DataFolder) -> bool:
    try:
        with locked(folder.crawl_lock, wait=False, shared=True):
            return False
    except BlockingIOError:
        return True


def _no_crawl(store: Store, now: float) -> Iterator[CrawlWarning]:
    since = store.runs.last_finished() or store.runs.first_start()
    if since and now - since > OVERDUE and store.seeds.typed():
        message = (
            f"No crawl has finished since {datetime.fromtimestamp(since):%Y-%m-%d %H:%M}. "
            "Check the crontab line or the timer, and the last runs in `seospider status`."
        )
        yield CrawlWarning(WarningKind.NO_RECENT_CRAWL, "", "", message)


def _file_mistakes(folder: DataFolder) -> Iterator[CrawlWarning]:
    for message in (*OwnersLists.read(folder, log=False).mistakes, *mistakes_in_synonyms(folder)):
        yield CrawlWarning(WarningKind.FILE_MISTAKE, "", message.partition(": ")[0], message)


def _falls(store: Store) -> Iterator[CrawlWarning]:
    for site, peak, pages in store.sites.below_their_peaks():
        if peak - pages >= max(FEWEST_LOST, FALL * peak) and not _has_moved(store, site, peak):
            message = (
                f"{site} has fallen from {peak:,} to {counted(pages, 'page')}. See what became of "
                f"them with `seospider audit {site}`. This warning ends in a week."
            )
            yield CrawlWarning(
                WarningKind.PAGES_FELL, f"http://{site}/", f"{pages}/{peak}", message
            )


def _has_moved(store: Store, site: str, pages: int) -> bool:
    """Whether the site's root redirects to another site that has about as many pages."""
    heirs = {site_of(end.url) for end in store.urls.root_ends(site)} - {site}
    return any(store.sites.record(heir).searchable > (1 - FALL) * pages for heir in heirs)
