"""Going through the audited pages once, each with what only its snapshot shows."""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from zstandard import ZstdError

from seospider.audit.survey import Survey
from seospider.audit.tags import Tags, read_tags
from seospider.core.page import Origin, Page, PageType, Role, TextBlock
from seospider.core.terminal import progress
from seospider.indexer.context import Context
from seospider.indexer.duplicates import defers
from seospider.pipelines.extract.reading import is_a_file, text_with_hidden
from seospider.pipelines.extract.sandbox import Sandbox
from seospider.store.states import Reason
from seospider.store.urls import Url

AHEAD = 16  # snapshots in hand, so that no reading process waits


class Subject(NamedTuple):
    """One page under audit."""

    url: Url
    page: Page  # as it is indexed: without its site's template, and with its column
    whole: Page  # as it was read, and for a file with a block whose origin is `WITH_HIDDEN`
    tags: Tags | None  # None for a file or an imported page, or if its snapshot cannot be read

    @property
    def is_html(self) -> bool:
        return self.page.filetype == "html" and self.url.reason is Reason.INDEXED


class Outline(NamedTuple):
    """What is kept of a page for the checks that compare it with others."""

    url: Url
    page_type: PageType | None  # None for a file
    html_title: str
    description: str
    site_name: str
    column: str
    published: date | None
    defers: bool  # it names another page as canonical
    tags: Tags | None


class _Reading(NamedTuple):
    subject: Subject
    tags: Future[Tags | None] | None
    text: Future[str] | None  # of a file, with its hidden parts


def subjects(survey: Survey) -> Iterator[Subject]:
    store, sandbox = survey.store, Sandbox.for_reading(survey.settings)
    context, reading = Context(store, survey.pages), deque[_Reading]()
    try:
        for url in progress(survey.having(Reason.INDEXED, Reason.IMPORTED), "Reading pages"):
            if whole := store.pages.get(url.id):
                page = context.of(url, survey.pages.own(url, whole)).page
                reading.append(_start(survey, sandbox, Subject(url, page, whole, None)))
            if len(reading) > AHEAD:
                yield _finished(reading.popleft())
        yield from map(_finished, reading)
    finally:
        for job in (job for each in reading for job in (each.tags, each.text) if job):
            job.cancel()
        sandbox.stop()


def _start(survey: Survey, sandbox: Sandbox, subject: Subject) -> _Reading:
    url, tags, text = subject.url, None, None
    with suppress(ZstdError):
        if snapshot := survey.store.pages.snapshot(url.id):
            if subject.is_html:
                tags = sandbox.submit(read_tags, url.address, snapshot, survey.folder.checks)
            file = snapshot.body, url.address, snapshot.content_type
            if subject.whole.filetype != "txt" and is_a_file(subject.whole, *file):
                text = sandbox.submit(text_with_hidden, *file)
    return _Reading(subject, tags, text)


def _finished(reading: _Reading) -> Subject:
    """A snapshot that is over a limit, or that meets a parser's bug, costs only what it holds."""
    subject, tags, text = reading
    if tags and not tags.exception():
        subject = subject._replace(tags=tags.result())
    if text and not text.exception():
        block = TextBlock(text.result(), Role.ASIDE, origin=Origin.WITH_HIDDEN)
        whole = replace(subject.whole, blocks=(*subject.whole.blocks, block))
        subject = subject._replace(whole=whole)
    return subject


def outline_of(subject: Subject) -> Outline:
    url, page, _, tags = subject
    if tags:  # a site's pages load much the same files
        resources = {sys.intern(address): use for address, use in tags.resources.items()}
        tags = tags._replace(resources=resources, without_alt=[], planted=[], hidden=[])
    return Outline(
        url,
        page.page_type if page.filetype == "html" else None,
        page.html_title,
        page.description,
        sys.intern(page.site_name),
        sys.intern(page.column),
        page.published.date() if page.published else None,
        defers(url, page),
        tags,
    )
