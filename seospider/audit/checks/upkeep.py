"""Columns and home pages that are no longer added to."""

import re
from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from seospider.admin.warnings import pages_of_list
from seospider.audit.findings import Finding, FindingKind, Verdict, Well, fact
from seospider.audit.reading import Outline, Subject
from seospider.audit.survey import Survey
from seospider.core.page import PageType, Region
from seospider.core.urls import site_of
from seospider.pipelines.extract.html.dates import date_in, date_in_url
from seospider.store.states import Reason
from seospider.store.urls import Url

FEWEST_DATES = 2  # on a home page; one alone may be the day that the school was founded
_MONTH = re.compile(r"(?<!\d)(20\d\d) ?[-/.年] ?(0?[1-9]|1[0-2])(?!\d)")
_CLOCK = re.compile(r"今[天日]|现在|当前|星期|周[一二三四五六日]|\d:\d\d:\d\d|day\b")
_ARCHIVED = re.compile(
    r"已[归存]档|[（(\[【][归存]档|归档专题|停止更新|已停更|\barchived?\b", re.IGNORECASE
)
_YEARLESS = re.compile(r"(?<![\d\-/.:年])(?:0[1-9]|1[0-2])[-/.月](?:[0-2]\d|3[01])(?![\d\-/.:])")


class Rows(NamedTuple):
    """What a list or a home page shows of the age of its items."""

    dates: list[date]
    are_dated: bool  # each shows its year, so none can be newer than the newest of `dates`


def rows_of(subject: Subject) -> Rows:
    page, fetched = subject.page, _fetched_on(subject.url)
    lines = (page.text + ("\n" + page.aside) * (page.page_type is PageType.HOME)).split("\n")
    dates = [
        day
        for line in lines
        if (day := _date_of(line))
        and day <= fetched  # a later one may be a deadline
        and not (day == fetched and _CLOCK.search(line))
    ]
    has_yearless = any(_YEARLESS.search(line) and not _date_of(line) for line in lines)
    return Rows(dates, bool(dates) and not has_yearless)


def _date_of(line: str) -> date | None:
    """The latest that it has, since a headline may have one too. A month counts as its end."""
    days = [
        moment.date()
        if (moment := date_in(line[found.start() : found.end() + 5]))
        else date(int(found[1]), int(found[2]), monthrange(int(found[1]), int(found[2]))[1])
        for found in _MONTH.finditer(line)
    ]
    whole = None if days else date_in(line)
    return whole.date() if whole else max(days, default=None)


def _fetched_on(url: Url) -> date:
    return date.fromtimestamp(url.fetched_at or 0)


def stale_pages(
    survey: Survey, outlines: Sequence[Outline], rows: Mapping[int, Rows]
) -> Iterator[Verdict]:
    """A list's later pages are older, so all its pages are judged together."""
    published, told = {one.url.id: one.published for one in outlines}, set[object]()
    lists = (one for one in outlines if one.url.id in rows and not one.url.failure)
    for outline in sorted(lists, key=lambda one: (one.url.depth, len(one.url.url))):
        first, is_home = outline.url, outline.page_type is PageType.HOME
        if first.id in told or not (is_home or outline.column):
            continue
        column, paged = "" if is_home else outline.column, pages_of_list(survey.store, first)[0]
        kind = FindingKind.STALE_COLUMN if column else FindingKind.STALE_HOME
        urls = [url for url in paged if url.id in rows]
        told.update(url.id for url in urls)
        known = {url: _dates_of(survey, url, rows[url.id], published) for url in urls}
        dates = [day for each, _ in known.values() for day in each]
        days = (_fetched_on(first) - max(dates, default=date.min)).days
        limit = int(survey.settings["STALE_COLUMN_DAYS" if column else "STALE_HOME_DAYS"])
        if days <= limit or _ARCHIVED.search(f"{column} {outline.html_title}" * bool(column)):
            yield from (Well(kind, url.url) for url in urls)
        elif known[first][1] and len(dates) >= (1 if column else FEWEST_DATES):
            item = site_of(first.url), column, max(dates) if column else None  # lists have aliases
            if item not in told:
                told.add(item)
                yield Finding(kind, first.url, (fact("newest", max(dates), days, column),))


def _dates_of(survey: Survey, url: Url, rows: Rows, published: Mapping[int, date | None]) -> Rows:
    """With those of the pages that it links to, which settle what its own rows leave open."""
    links = survey.store.links.out_of(url.id)
    targets = {survey.by_id(e.target) for e in links if e.region is Region.CONTENT and not e.kind}
    dates = {one: published.get(one.id) or _day_in(one.url) for one in targets}
    unseen = [one for one, day in dates.items() if not day and one.reason is not Reason.INDEXED]
    linked = [day for day in dates.values() if day]
    are_known = not unseen and 2 * len(linked) >= len(targets) > 0
    return Rows([*rows.dates, *linked], rows.are_dated or are_known)


def _day_in(address: str) -> date | None:
    moment = date_in_url(address)
    return moment.date() if moment else None
