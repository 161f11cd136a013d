"""Adding pages from a file. It goes through the store, so it works during a crawl."""

import json
import time
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from seospider import indexing
from seospider.admin.outcome import Outcome
from seospider.files import read_lines
from seospider.folder import DataFolder
from seospider.index.errors import InputError
from seospider.index.text import tidy
from seospider.pipelines.page import MAX_LABEL, MAX_TEXT, Block, Page
from seospider.pipelines.urls import key, typed_address
from seospider.store.states import Reason

IMPORT_BATCH = 500  # pages a transaction, so that a running crawl never waits long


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
