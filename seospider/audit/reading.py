"""Going through the audited pages once, each with what only its snapshot shows."""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from zstandard import ZstdError

from seospider.audit.survey import Survey
from seospider.audit.tags import Tags, read_tags
from seospider.core.page import Origin, Page, PageType, Role, TextBlock
from seospider.core.terminal import progress
from seospider.core.text import fingerprint
from seospider.indexer.context import Context
from seospider.indexer.duplicates import defers
from seospider.pipelines.extract.reading import is_a_file, read, text_with_hidden
from seospider.pipelines.extract.sandbox import Sandbox
from seospider.store.pages import Snapshot
from seospider.store.states import Reason
from seospider.store.urls import Url

AHEAD = 16  # snapshots in hand, so that no reading process waits
LONG_BODY = 150  # characters
_AUDITED = (Reason.INDEXED, Reason.IMPORTED, Reason.NOINDEX)


class Subject(NamedTuple):
    """One page under audit."""

    url: Url
    page: Page  # as it is indexed: without its site's template, and with its column
    whole: Page  # as it was read, and for a file with a block whose origin is `WITH_HIDDEN`
    tags: Tags | None  # None for a file or an imported page, or if its snapshot cannot be read
    is_whole: bool = True  # all of it was read

    @property
    def is_html(self) -> bool:
        return self.page.filetype == "html" and self.url.reason is not Reason.IMPORTED


class Outline(NamedTuple):
    """What is kept of a page for the checks that compare it with others."""

    url: Url
    page_type: PageType | None  # None for a file
    html_title: str
    description: str
    site_name: str
    column: str
    published: date | None
    body: int  # a fingerprint of its text, if that is too long to agree with another by chance
    defers: bool  # it names another page as canonical
    tags: Tags | None


class _Reading(NamedTuple):
    subject: Subject
    tags: Future[Tags | None] | None
    text: Future[str] | None  # of a file, with its hidden parts


@contextmanager
def sandbox_for(survey: Survey) -> Iterator[Sandbox]:
    sandbox = Sandbox.for_reading(survey.settings)
    try:
        yield sandbox
    finally:
        sandbox.stop()


def subjects(survey: Survey, sandbox: Sandbox) -> Iterator[Subject]:
    store, reading = survey.store, deque[_Reading]()
    context = Context(store, survey.pages)
    try:
        for url in progress(survey.having(*_AUDITED), "Reading pages"):
            if whole := store.pages.get(url.id):
                page = context.of(url, survey.pages.own(url, whole)).page
                reading.append(_start(survey, sandbox, Subject(url, page, whole, None)))
            elif whole := _unindexed(survey, sandbox, url):
                reading.append(_start(survey, sandbox, Subject(url, whole, whole, None)))
            if len(reading) > AHEAD:
                yield _finished(reading.popleft())
        yield from map(_finished, reading)
    finally:
        for job in (job for each in reading for job in (each.tags, each.text) if job):
            job.cancel()


def _snapshot_of(survey: Survey, url: Url) -> Snapshot | None:
    with suppress(ZstdError):
        return survey.store.pages.snapshot(url.id)
    return None


def _unindexed(survey: Survey, sandbox: Sandbox, url: Url) -> Page | None:
    snapshot = _snapshot_of(survey, url)
    job = snapshot and sandbox.submit(read, snapshot.body, url.address, snapshot.content_type)
    return job.result() if job and not job.exception() else None


def tags_of(survey: Survey, sandbox: Sandbox, url: Url) -> Tags | None:
    """Of a page on any site."""
    snapshot = _snapshot_of(survey, url)
    job = snapshot and sandbox.submit(read_tags, url.address, snapshot, survey.folder.checks)
    return job.result() if job and not job.exception() else None


def _start(survey: Survey, sandbox: Sandbox, subject: Subject) -> _Reading:
    url, whole, tags, text = subject.url, subject.whole, None, None
    if snapshot := _snapshot_of(survey, url):
        if subject.is_html:
            tags = sandbox.submit(read_tags, url.address, snapshot, survey.folder.checks)
        file = snapshot.body, url.address, snapshot.content_type
        if whole.filetype != "txt" and is_a_file(whole, *file):
            text = sandbox.submit(text_with_hidden, *file)
    awaits_ocr = whole.scans and all(block.origin is not Origin.OCR for block in whole.blocks)
    is_whole = (snapshot or url.reason is Reason.IMPORTED) and not (whole.cut or awaits_ocr)
    return _Reading(subject._replace(is_whole=bool(is_whole)), tags, text)


def _finished(reading: _Reading) -> Subject:
    """A snapshot that is over a limit, or that meets a parser's bug, costs only what it holds."""
    subject, tags, text = reading
    if any(job and job.exception() for job in (tags, text)):
        subject = subject._replace(is_whole=False)
    if tags and not tags.exception():
        subject = subject._replace(tags=tags.result())
    if text and not text.exception():
        block = TextBlock(text.result(), Role.ASIDE, origin=Origin.WITH_HIDDEN)
        whole = replace(subject.whole, blocks=(*subject.whole.blocks, block))
        subject = subject._replace(whole=whole)
    return subject


def outline_of(subject: Subject) -> Outline:
    url, page, _, tags, _ = subject
    if tags:  # a site's pages load much the same files
        resources = {sys.intern(address): use for address, use in tags.resources.items()}
        tags = tags._replace(
            resources=resources,
            media=frozenset(map(sys.intern, tags.media)),
            without_alt=[],
            hidden_links=[],
            shown_domains=frozenset(),
            prose=[],
        )
    body = page.text.removeprefix(page.title).strip()
    is_an_article = page.page_type is PageType.CONTENT and len(body) >= LONG_BODY
    return Outline(
        url,
        page.page_type if page.filetype == "html" else None,
        page.html_title,
        page.description,
        sys.intern(page.site_name),
        sys.intern(page.column),
        page.published.date() if page.published else None,
        fingerprint(body, *(image.url for image in page.images)) if is_an_article else 0,
        defers(url, page),
        tags,
    )
