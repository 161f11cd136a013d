"""Keeping the index in step with records. It goes through the store, so it works during a crawl."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from seospider.admin.record_files import Row, rows_of
from seospider.admin.records import Record, fragment_of, record_of
from seospider.core import journal
from seospider.core.audience import Audience
from seospider.core.batches import batched
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.page import Page
from seospider.core.terminal import progress
from seospider.core.text import fingerprint, tidy
from seospider.core.text_files import read_bytes
from seospider.core.urls import key, readable, site_of
from seospider.index.query.request import check_type
from seospider.indexer import sync
from seospider.indexer.audiences import Audiences, last_good_rules
from seospider.indexer.opening import open_store
from seospider.indexer.takedowns import follow_takedowns, is_taken_down, withdraw
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.records import Overlay
from seospider.store.states import Reason
from seospider.store.urls import NO_PATH, Url

IMPORT_BATCH = 500  # rows a transaction, so that a running crawl never waits long
READER = "2"  # change it with what `record_of` makes of a row, so that every row is read again


@dataclass(slots=True)
class Imported:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int = 0
    fields: set[str] = field(default_factory=set)  # field names in the added and changed records
    problems: list[str] = field(default_factory=list)  # one for each row that was left out
    notes: list[str] = field(default_factory=list)  # what is worth knowing, and no failure


class RefusedImportError(InputError):
    """A replacement that has bad rows."""

    def __init__(self, problems: list[str]) -> None:
        more = f" Of its rows, {len(problems):,} are bad." if problems[1:] else ""
        super().__init__(f"Nothing was changed. {problems[0].rstrip('.')}.{more}")
        self.problems = problems


def import_records(
    records: str | os.PathLike[str] | Iterable[Mapping[str, object]],
    data: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    replace: bool = False,
    force: bool = False,
) -> Imported:
    """Import the good records of a file, or some dicts, and name the bad ones.

    With `replace`, the source is left with just these. Then nothing changes if one is bad or,
    without `force`, if most of the source would go.
    """
    check_type("records", records, os.PathLike | Iterable, "a file's path, or some dicts")
    check_type("source", source, str | None, "a name")
    report = Imported()
    importer = Importer(DataFolder.at(data), source or "", report)
    importer.run(_rows(records, report), replace=replace, force=force)
    return report


def _rows(
    records: str | os.PathLike[str] | Iterable[Mapping[str, object]], report: Imported
) -> Iterator[Row]:
    if not isinstance(records, str | os.PathLike):
        return (
            Row(f"record {n}", dict(one) if isinstance(one, Mapping) else one)
            for n, one in enumerate(records, start=1)
        )
    name = "standard input" if records == "-" else os.fspath(records)
    return rows_of_file(name, read_bytes(None if records == "-" else Path(records)), report)


def rows_of_file(name: str, content: bytes, report: Imported) -> Iterator[Row]:
    rows = rows_of(content, name, report.notes.append)
    return (Row(f"{name}, {place}", value) for place, value in rows)


class Importer:
    def __init__(
        self, folder: DataFolder, source: str, report: Imported, owns: Callable[[str], bool] = bool
    ) -> None:
        """`owns` says whether the user may change a site. Rows for other sites are refused."""
        self._folder, self._source, self._report, self._owns = folder, tidy(source), report, owns
        self._intranet: dict[str, bool] = {}  # by site
        self._sites: set[str] = set()  # the sites that the import has changed
        self._firsts: dict[str, tuple[str, int, str]] = {}  # by key: place, digest and fragment
        self._is_whole = False  # whether the rows are all that the source has

    def run(self, rows: Iterable[Row], *, replace: bool, force: bool) -> None:
        if replace and not self._source:
            raise InputError("To replace a source, name it: --source NAME.")
        if replace:
            self._replace([*rows], force=force)
        try:
            for batch in (
                () if replace else batched(progress(rows, "Importing records"), IMPORT_BATCH)
            ):
                self._add(batch)
        finally:
            self._record()
        # Even if nothing changed, since the last import may have been killed.
        if self._folder.store.exists():
            sync.sync_change(self._folder)

    def _record(self) -> None:
        report = self._report
        if report.added or report.changed or report.deleted:
            counts = (
                f"{report.added:,} added, {report.changed:,} changed, {report.deleted:,} deleted"
            )
            names = filter(None, [self._source])
            journal.record(self._folder, Action.IMPORT, names, counts, self._sites)

    @contextmanager
    def _writing(self) -> Iterator[Store]:
        with open_store(self._folder, create=True) as store, store.transaction():
            follow_takedowns(store, self._folder)
            self._store = store
            self._audiences = Audiences(store, last_good_rules(self._folder, store))
            yield store

    def _add(self, rows: Iterable[Row]) -> None:
        with self._writing():
            for row in rows:
                self._take(row)

    def _replace(self, rows: list[Row], *, force: bool) -> None:
        report, self._is_whole = self._report, True
        with self._writing() as store:
            had, held = store.records.count(self._source), store.records.of_source(self._source)
            if not all(map(self._owns, map(site_of, held))):
                raise InputError(f"The source {self._source} has records of other people's sites.")
            for row in progress(rows, "Importing records"):
                self._take(row)
            if report.problems:
                raise RefusedImportError(report.problems)
            for address in held:
                if address not in self._firsts and (url := store.urls.get(address)):
                    self._delete(url)
            if 2 * report.deleted > had and not force:
                raise InputError(
                    f"Nothing was changed, since {report.deleted:,} of the {had:,} records of "
                    f"{self._source} would go. If that is meant, add --force."
                )

    def _take(self, row: Row) -> None:
        try:
            if isinstance(row.value, InputError):
                raise row.value
            digest = fingerprint(READER, repr(row.value))
            if address := self._store.records.unchanged(self._source, digest):
                self._report.unchanged += self._is_first(address, row, digest)
            else:
                record = record_of(row.value)
                self._apply(
                    record, digest, is_first=self._is_first(key(record.address), row, digest)
                )
        except InputError as error:
            self._report.problems.append(f"{row.place}: {error}")

    def _is_first(self, address: str, row: Row, digest: int) -> bool:
        """Whether this is the first row for the address.

        A later row replaces an earlier one, as in a log, but raises if it looks like a mistake.
        """
        own = row.place, digest, (fragment := fragment_of(row.value))
        place, its_digest, its_fragment = first = self._firsts.setdefault(address, own)
        if fragment and its_fragment and fragment != its_fragment:
            raise InputError(f"it would replace {_within(place)}, since what follows # is ignored")
        if self._is_whole and digest != its_digest:
            raise InputError(f"it has the address of {_within(place)}. Each record needs its own")
        if digest != its_digest:
            self._report.notes.append(f"{row.place}: it replaces {_within(place)}, by its address.")
        return first is own

    def _apply(self, record: Record, digest: int, *, is_first: bool) -> None:
        store, report, shown = self._store, self._report, readable(record.address)
        if not self._owns(site_of(record.address)):
            raise InputError(f"{shown} is not on one of your sites")
        self._sites.add(site_of(record.address))
        url = store.urls.get(record.address)
        held = store.pages.get(url.id) if url else None
        owner = store.records.source_of(url.id) if url and held else None
        is_crawled = url and held and url.reason is not Reason.IMPORTED
        if self._source and owner and owner != self._source:
            raise InputError(f"{shown} is a record of the source {owner}")
        if (page := record.page) is None:
            if is_crawled and owner is None:
                raise InputError("it deletes a page that was crawled. For that, use `remove`")
            return self._delete(url) if url else None
        if is_taken_down(store, key(record.address), page):
            note = f"{shown} was removed, and stays out until `seospider remove --undo`."
            return report.notes.append(note)
        if url and is_crawled and not page.text and _has_own_text(store, url):
            self._add_to_crawled(url, Overlay(page, record.audience), owner or self._source, digest)
        else:
            if held and not (page.text or is_crawled) and not (owner and owner == self._source):
                page = replace(page, blocks=held.blocks)
            self._save(record._replace(page=page), owner or self._source, digest)
        is_new = held is None or bool(is_crawled and owner is None)
        report.added += is_first and is_new
        report.changed += is_first and not is_new
        report.fields |= {name for name, _ in page.fields}
        return None

    def _add_to_crawled(self, url: Url, overlay: Overlay, source: str, digest: int) -> None:
        store = self._store
        if (wider := self._audiences.of(url, store.pages.get(url.id)).audience) > overlay.audience:
            raise InputError(f"it is {overlay.audience}, but the crawled page there is {wider}")
        store.records.save(url.id, source, digest, overlay)
        store.pages.revise([url.id])

    def _save(self, record: Record, source: str, digest: int) -> None:
        store, page = self._store, record.page or Page()
        id_ = store.urls.put(record.address, Reason.IMPORTED, time.time())
        store.pages.drop_snapshot(id_)
        store.schedule.drop(id_)
        store.pages.save(id_, page)
        if (site := site_of(record.address)) not in self._intranet:
            self._intranet[site] = store.urls.is_on_intranet(site)
        if self._intranet[site]:  # it is open to the world only when its site's pages are
            store.urls.set_intranet(store.urls.by_id(id_), intranet=True)
        url, audience = store.urls.by_id(id_), record.audience
        # What this folder's own rules restrict as much is left to them, so that it follows them.
        # Such a row has no digest, so that the next import judges it again.
        is_left = Audience.PUBLIC > audience >= self._by_the_rules(url, page)
        if (ceiling := Audience.PUBLIC if is_left else audience) != url.ceiling:
            store.urls.set_ceiling(id_, ceiling)
        store.records.save(id_, source, None if is_left else digest, None)

    def _by_the_rules(self, url: Url, page: Page) -> Audience:
        return self._audiences.of(url._replace(ceiling=Audience.PUBLIC), page).audience

    def _delete(self, url: Url) -> None:
        """Delete the URL's record. A crawled page stays, and a replaced one is crawled again."""
        store = self._store
        is_an_overlay = store.records.overlay(url.id) is not None
        is_in_force = store.records.source_of(url.id) is not None or url.reason is Reason.IMPORTED
        if url.reason is Reason.IMPORTED:
            withdraw(store, url, is_attachment=url.depth >= NO_PATH)
            store.urls.delete_unlinked([url.id])
        elif is_an_overlay:
            store.pages.revise([url.id])
        elif url.reason is Reason.REMOVED and store.records.has(url.id):
            store.removals.take_kept(url.id)  # or undoing the takedown would bring it back
        store.records.forget(url.id)
        self._sites.add(site_of(url.url))
        self._report.deleted += is_in_force


def _has_own_text(store: Store, url: Url) -> bool:
    """Whether the page has text as `export` sees it, so that exports import unchanged."""
    return bool((page := OwnPages(store).get(url)) and page.text)


def _within(place: str) -> str:
    """A row's place, without the name of its file."""
    return place.rpartition(", ")[2]
