"""When a page was published, and whom it credits."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from seospider.core.page import Source
from seospider.core.urls import host_of, site_of
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.boilerplate import CREDITS
from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.dates import MAY_HOLD_A_DATE, date_in, date_in_url
from seospider.pipelines.extract.html.layout import NEAR, Layout, Line
from seospider.pipelines.extract.html.parsing import Tree, first
from seospider.pipelines.extract.html.parts import Part

DateReader = Callable[..., datetime | None]
_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_META = (
    "publishdate article:published_time datepublished publish_date pub_date og:published_time "
    "og:release_date firstpublishedtime dc.date.issued dcterms.issued citation_date "
    "citation_publication_date dc.date dcterms.date dc.date.created dcterms.created date"
).split()
_LABELLED, _DATED, _NOT_PUBLICATION, _COMMENTS = (
    pattern(name, re.IGNORECASE)
    for name in ("publication", "any_date_field", "not_publication", "comments_heading")
)
_SOURCE, _NEXT_LABEL = pattern("source_value"), pattern("field_after_source")
_STAMP = re.compile(r"\W*(?:(?:时间|日期|date)\W+)?\d{4}[-/.]\d\d?[-/.]\d\d?\b", re.IGNORECASE)
_TRADITIONAL = re.compile("[發佈時間為學會務們這資訊]")
_BYLINE = 240  # bytes


class Byline(NamedTuple):
    line: Line
    under: bool  # it is not above the headline
    after: bool  # it is below the content
    is_field: bool  # it has a date label, such as 时间：, but no credit


def bylines(layout: Layout, content: Content, headline: int | None, head: range) -> list[Byline]:
    """The short lines near the content, the likeliest first. `head` is a table of fields."""
    lines, parts = layout.lines, content.parts
    top = (content.lines or [0])[0] if headline is None else headline
    start, stop = (content.lines[0], content.lines[-1]) if content.lines else (top, top + NEAR)
    beyond = range(stop + 1, min(stop + NEAR, len(lines)))
    end = next((n for n in beyond if _COMMENTS.search(lines[n].text[:12])), len(lines))
    numbers = (
        *range(top, top + NEAR),
        *head,
        *range(max(start - 4, top), start + 3),
        *range(top - 1, top - 4, -1),
        *range(max(stop - 2, top), stop + NEAR // 2),
    )
    return [
        Byline(line, n >= top, n > stop, not line.label and bool(_DATED.search(line.text)))
        for n in dict.fromkeys(numbers)
        if 0 <= n < min(end, len(lines)) and (line := lines[n]).size < _BYLINE
        if line.box.tag != "pre" and parts[line.box] is not Part.COMMENTS
    ]


def _dates(
    tree: Tree, meta: dict[str, list[str]], near: list[Byline], content: Content, read: DateReader
) -> Iterator[tuple[datetime | None, Source]]:
    lines = [
        byline
        for byline in near
        if MAY_HOLD_A_DATE.search(byline.line.text)
        and not _NOT_PUBLICATION.search(byline.line.text)
    ]
    # The standard for government sites asks for this one.
    yield read(first(meta, "pubdate"), labelled=True), Source.META
    labels = [(b, label) for b in lines for label in _LABELLED.finditer(b.line.text)]
    labels.sort(key=lambda pair: "成文" in pair[1][0])  # when it was signed, not when it came out
    labelled = [(b.after, read(label.string[label.end() :], labelled=True)) for b, label in labels]
    yield from ((date, Source.BYLINE) for after, date in labelled if not after)
    yield from ((read(meta[name][0], labelled=True), Source.META) for name in _META if name in meta)
    for script in tree.all("script"):
        if "ld+json" in script.get("type", "") and (found := _IN_JSON.search(script.text or "")):
            yield read(found[1]), Source.DATA
    # A mere 时间： may be that of an event, so any date of publication comes before it.
    plain = [
        (is_field, after, read(line.text, labelled=bool(_DATED.search(line.text))))
        for line, under, after, is_field in lines
        if _stands_alone(line) and (under or not _is_clock(line, content))
    ]
    yield from ((date, Source.BYLINE) for is_field, after, date in plain if not (is_field or after))
    yield from ((date, Source.BYLINE) for after, date in labelled if after)
    yield from ((date, Source.BYLINE) for *_, date in sorted(plain, key=itemgetter(0)))
    for tag in tree.all("time"):
        if "pubdate" in tag.attrib or tag.get("itemprop") == "datePublished":
            yield read(tag.get("datetime", "")), Source.DATA


def _stands_alone(line: Line) -> bool:
    """Whether a line is no sentence, no link, and not the time of an event."""
    return not (line.is_link or re.search("[。，]|时间[:：].*(?:星期|[上下]午)", line.text))


def _is_clock(line: Line, content: Content) -> bool:
    return bool(pattern("weekday").search(line.text)) or content.parts[line.box] is Part.NAVIGATION


def date_reader(tree: Tree, title: str, url: str | None) -> DateReader:
    """A date parser for this page. Hong Kong and Macao write the day before the month."""
    language = tree.root.get("lang", "").lower()
    local = url and host_of(site_of(url)).endswith((".hk", ".mo"))
    day_first = local or language.endswith(("-hk", "-mo", "-gb")) or _TRADITIONAL.search(title)
    return partial(date_in, day_first=True if day_first else None)


def published(
    tree: Tree,
    meta: dict[str, list[str]],
    near: list[Byline],
    content: Content,
    url: str | None,
    read: DateReader,
) -> tuple[datetime | None, Source]:
    dates = ((date, whence) for date, whence in _dates(tree, meta, near, content, read) if date)
    likeliest, whence = next(dates, (None, Source.NONE))
    if likeliest is None:
        in_url = date_in_url(url or "")
        return in_url, Source.ADDRESS if in_url else Source.NONE
    same_day = (
        date for date, _ in chain([(likeliest, whence)], dates) if date.date() == likeliest.date()
    )
    return next((date for date in same_day if date.time() != time.min), likeliest), whence


def source(meta: dict[str, list[str]], near: list[Byline]) -> str:
    texts = (byline.line.text for byline in near)
    named = (_SOURCE.search(_NEXT_LABEL.sub("|", text)) for text in texts if "源" in text)
    return first(meta, "contentsource") or next((found[1] for found in named if found), "")


def is_byline(line: Line) -> bool:
    if line.size > _BYLINE or line.is_link or "。" in line.text:
        return False
    return line.label in CREDITS or bool(_STAMP.match(line.text))


def is_bare_date(line: Line) -> bool:
    return bool(pattern("bare_date").fullmatch(line.text) and date_in(line.text))
