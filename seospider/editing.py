"""What users change by hand. It all goes through the store, so it works during a crawl."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from seospider import indexing
from seospider.files import read_lines
from seospider.folder import DataFolder
from seospider.frontier.scope import Scope
from seospider.frontier.seeds import parse_seed
from seospider.index.errors import InputError
from seospider.index.text import tidy
from seospider.pipelines.page import MAX_LABEL, MAX_TEXT, Block, Page
from seospider.pipelines.reading import read
from seospider.pipelines.unreadable import NotADocumentError, UnreadableError
from seospider.pipelines.urls import key, site_of, typed_address
from seospider.store import Store
from seospider.store.seeds import Rules
from seospider.store.states import Reason
from seospider.store.urls import Url

IMPORT_BATCH = 500  # pages a transaction, so that a running crawl never waits long


@dataclass(frozen=True, slots=True)
class Outcome:
    done: int
    problems: list[str]


def find_url(store: Store, typed: str) -> Url:
    """The known URL that a person means, who may have left out its scheme."""
    seed = parse_seed(typed, Rules())
    url = store.urls.get(seed.url)
    if url is None and seed.scheme_guessed:
        url = store.urls.get(seed.url.replace("http:", "https:", 1))
    if url is None:
        raise InputError(f"{seed.url} is not known. To have it fetched, use `seospider submit`.")
    return url


def submit(folder: DataFolder, typed: Sequence[str]) -> Outcome:
    """Queue entry points. One on a known site keeps that site's rules."""
    seeds, problems = [], []
    for entry in typed:
        try:
            seeds.append(parse_seed(entry, Rules()))
        except InputError as error:
            problems.append(str(error))
    if seeds:
        with folder.open_store(create=True) as store, store.transaction():
            scope = Scope(store.seeds.all())
            for seed in seeds:
                rules = min(scope.own_rules(site_of(seed.url)), key=repr, default=Rules())
                store.seeds.remember(replace(seed, rules=rules, submitted=True))
                store.urls.put(seed.url, Reason.NEW, time.time())
    return Outcome(len(seeds), problems)


def remove(folder: DataFolder, typed: Sequence[str]) -> Outcome:
    """Take pages out of the index for good, or until they are submitted or imported."""
    problems = []
    with folder.open_store() as store, store.transaction():
        for entry in typed:
            try:
                url = find_url(store, entry)
            except InputError as error:
                problems.append(str(error))
                continue
            store.withdraw(url.id, Reason.REMOVED)
    indexing.settle(folder)
    return Outcome(len(typed) - len(problems), problems)


def drop(folder: DataFolder, typed: str) -> int:
    """Forget a site's seeds and pages, until it is given as a seed again. Returns the pages."""
    wanted = site_of(parse_seed(typed, Rules()).url).removeprefix("www.")
    with folder.open_store() as store, store.transaction():
        sites = [site for site in store.sites.names() if site.removeprefix("www.") == wanted]
        if not sites:
            raise InputError(f"{wanted} is not a known site. `seospider status` lists them.")
        pages = sum(store.sites.record(site).searchable for site in sites)
        for seed in store.seeds.all():
            if site_of(seed.url) in sites or site_of(seed.redirected_from or seed.url) in sites:
                store.seeds.forget(seed.url)
        for site in sites:
            store.sites.set_dropped(site, dropped=True)
            store.feeds.drop(site)
            for url in store.urls.of_site(site, set(Reason) - {Reason.REMOVED}):
                store.withdraw(url.id, Reason.DROPPED)
    indexing.settle(folder)
    return pages


def import_pages(folder: DataFolder, path: Path) -> Outcome:
    """Import the good lines of a JSON Lines file, and name the bad ones."""
    problems: list[str] = []
    lines = read_lines(path)
    if lines[0].strip() in ("[", "{", "[{"):
        raise InputError(f"{path} is one JSON document. Write one object a line (JSON Lines).")
    pages = _parse_lines(path, lines, problems)
    done: set[int] = set()
    while batch := list(islice(pages, IMPORT_BATCH)):
        with folder.open_store(create=True) as store, store.transaction():
            for address, page in batch:
                id_ = store.urls.put(address, Reason.IMPORTED, time.time())
                store.pages.drop_snapshot(id_)
                store.schedule.drop(id_)
                store.pages.save(id_, page)
                done.add(id_)
    if done:
        indexing.settle(folder)
    return Outcome(len(done), problems)


def _parse_lines(path: Path, lines: list[str], problems: list[str]) -> Iterator[tuple[str, Page]]:
    firsts: dict[str, tuple[int, str]] = {}  # by key: the line, and the fragment that it had
    for number, line in enumerate(lines, start=1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                typed, page = _parse_record(line)
                address, fragment = typed_address(typed), typed.partition("#")[2]
                first, its_fragment = firsts.setdefault(key(address), (number, fragment))
                if fragment and its_fragment and fragment != its_fragment:
                    raise InputError(
                        f"it would replace line {first}, since what follows # is ignored"
                    )
                yield address, page
            except InputError as error:
                problems.append(f"{path}, line {number}: {error}")


def _parse_record(line: str) -> tuple[str, Page]:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not one JSON object on one line ({error})") from None
    if not isinstance(record, dict):
        raise InputError('expected one object a line: {"url": …, "title": …, "text": …}')
    record = {name.strip().lower(): value for name, value in record.items() if value is not None}

    def text_of(name: str) -> str:
        if not isinstance(value := record.get(name, ""), str):
            raise InputError(f'"{name}" must be a string')
        return value

    if not text_of("url") or not record.keys() & {"title", "text"}:
        raise InputError('it needs a "url", and a "title" or a "text"')
    if len(text_of("text")) > MAX_TEXT:
        raise InputError(f'"text" is longer than {MAX_TEXT:,} characters')
    try:
        published = datetime.fromisoformat(text_of("published")) if text_of("published") else None
    except ValueError:
        raise InputError('"published" must look like 2024-03-05 or 2024-03-05T09:30') from None
    return text_of("url"), Page(
        title=tidy(text_of("title"))[:MAX_LABEL],
        blocks=tuple(map(Block, filter(None, map(tidy, text_of("text").splitlines())))),
        keywords=tidy(text_of("keywords"))[:MAX_LABEL],
        description=tidy(text_of("description"))[:MAX_LABEL],
        published=published and published.replace(tzinfo=None),
    )


def reindex(folder: DataFolder) -> None:
    """Read every snapshot again and rebuild the index, with no network."""
    with folder.open_store() as store:
        for id_ in store.pages.with_snapshots():
            with suppress(UnreadableError, NotADocumentError):  # it keeps its last reading
                _read_again(store, id_)
    indexing.rebuild(folder)


def _read_again(store: Store, id_: int) -> None:
    snapshot, before = store.pages.snapshot(id_), store.pages.get(id_)
    if snapshot and before:
        page = read(snapshot.body, store.urls.by_id(id_).address, snapshot.content_type)
        with store.transaction():
            if store.pages.snapshot(id_) == snapshot:  # or a crawl has a newer one
                store.pages.save(id_, replace(page, robots=before.robots, rendered=before.rendered))
