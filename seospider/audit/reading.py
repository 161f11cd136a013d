"""Going through the audited pages once, each with the tags of its snapshot."""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from zstandard import ZstdError

from seospider.audit.survey import Survey
from seospider.audit.tags import Tags, read_tags
from seospider.core.page import Page, PageType
from seospider.core.terminal import progress
from seospider.indexer.context import Context
from seospider.indexer.duplicates import defers
from seospider.pipelines.extract.sandbox import Sandbox
from seospider.store.states import Reason
from seospider.store.urls import Url

AHEAD = 16  # snapshots in hand, so that no reading process waits


class Subject(NamedTuple):
    """One page under audit."""

    url: Url
    page: Page  # as it is indexed: without its site's template, and with its column
    whole: Page  # as it was read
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


def subjects(survey: Survey) -> Iterator[Subject]:
    store, sandbox = survey.store, Sandbox.for_reading(survey.settings)
    context, reading = (
        Context(store, survey.pages),
        deque[tuple[Subject, Future[Tags | None] | None]](),
    )
    try:
        for url in progress(survey.having(Reason.INDEXED, Reason.IMPORTED), "Reading pages"):
            if whole := store.pages.get(url.id):
                page = context.added_to(
                    url, survey.pages.own(url, whole), store.links.anchors(url.id)
                )
                subject = Subject(url, page, whole, None)
                reading.append((subject, _start(survey, sandbox, subject)))
            if len(reading) > AHEAD:
                yield _with_tags(*reading.popleft())
        yield from (_with_tags(*each) for each in reading)
    finally:
        for _, job in reading:
            if job:
                job.cancel()
        sandbox.stop()


def _start(survey: Survey, sandbox: Sandbox, subject: Subject) -> Future[Tags | None] | None:
    with suppress(ZstdError):
        if subject.is_html and (snapshot := survey.store.pages.snapshot(subject.url.id)):
            return sandbox.submit(read_tags, subject.url.address, snapshot, survey.folder.checks)
    return None


def _with_tags(subject: Subject, job: Future[Tags | None] | None) -> Subject:
    """A snapshot that is over a limit, or that meets a parser's bug, costs only its own tags."""
    return subject._replace(tags=job.result()) if job and not job.exception() else subject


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
