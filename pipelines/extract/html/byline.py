"""When a page was published, and whom it credits."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain

from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.layout import Layout, Line
from seospider.pipelines.extract.html.parsing import Tree, first
from seospider.pipelines.extract.html.vocabulary import Part

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)"
_TIME = (
    r"(?:[T\s,]{0,3}(?P<hour>\d\d?)[:：时](?P<minute>\d\d)"
    r"(?::(?P<second>\d\d))?(?P<half> ?[ap]m)?)?"
)
_DATES = [
    re.compile(pattern + _TIME, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}(?: ?日)?",
        rf"\b{_MONTH} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
        rf"\b{_DAY}(?:st|nd|rd|th)? {_MONTH},? {_YEAR}",
    )
]
_ANY_YEAR = re.compile(_YEAR)
_IN_URL = re.compile(rf"[/_t-]{_YEAR}[-/_]?(?P<month>[01]\d)[-/_]?(?P<day>[0-3]\d)(?!\d)")
_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_META = (
    "pubdate publishdate article:published_time datepublished publish_date pub_date "
    "og:published_time og:release_date firstpublishedtime dc.date.issued citation_date"
).split()
_LABELLED = re.compile(
    r"(?:[发發][布佈表稿]|成文|录入|添加)(?:[时時][间間]|日期|于)|published|posted", re.IGNORECASE
)
_NOT_PUBLICATION = re.compile(r"今天|今日|现在|当前时间|农历|欢迎|截止|注册|today", re.IGNORECASE)
_WEEKDAY = re.compile("星期")
_SOURCE = re.compile(
    r"(?<![数据金费])[来來]\s?源于?\s?[:：]\s?([^\s|｜:：)）\]】,，。;；]{2,40})(?![^\s|｜)）\]】,，。;；])"
)
_NEXT_LABEL = re.compile(
    r"(?:作者|(?:责任)?编辑|(?:发布|更新)?(?:时间|日期)|(?:浏览|点击|阅读)(?:次数|量|数)?|字[号体])\s?[:：]"
)
_BYLINE = 240  # bytes
_NEAR = 12  # lines between a byline and the headline or the content


def _moment(found: re.Match[str] | None) -> datetime | None:
    if found is None:
        return None
    fields = found.groupdict()
    name = fields["month"].lower()
    month = _MONTHS.index(name) + 1 if name in _MONTHS else int(name) if name.isdecimal() else 0
    hour, minute, second = (int(fields.get(unit) or 0) for unit in ("hour", "minute", "second"))
    if half := fields.get("half"):
        hour = hour % 12 + 12 * ("p" in half.lower())
    try:
        return datetime(int(fields["year"]), month, int(fields["day"]), hour, minute, second)
    except ValueError:
        return None


def date_in(text: str) -> datetime | None:
    return next(filter(None, (_moment(pattern.search(text)) for pattern in _DATES)), None)


def bylines(layout: Layout, content: Content, headline: int | None) -> list[tuple[Line, bool]]:
    """The short lines near the content, likeliest first, and whether each is under the headline."""
    start, stop = (content.lines[0], content.lines[-1]) if content.lines else (0, 0)
    top = start if headline is None else headline
    numbers = (
        *range(top, top + _NEAR),
        *range(max(start - 4, top), start + 3),
        *range(top - 1, top - 4, -1),
        *range(max(stop - 2, top), stop + _NEAR // 2),
    )
    lines = ((n, layout.lines[n]) for n in dict.fromkeys(numbers) if 0 <= n < len(layout.lines))
    return [(line, n >= top) for n, line in lines if line.size < _BYLINE and line.box.tag != "pre"]


def _dates(
    tree: Tree, meta: dict[str, list[str]], near: list[tuple[Line, bool]], content: Content
) -> Iterator[datetime | None]:
    lines = [
        (line, under)
        for line, under in near
        if _ANY_YEAR.search(line.text) and not _NOT_PUBLICATION.search(line.text)
    ]
    for line, _ in lines:
        if label := _LABELLED.search(line.text):
            yield date_in(line.text[label.end() :])
    yield from (date_in(first(meta, name)) for name in _META if name in meta)
    for script in tree.all("script"):
        if "ld+json" in script.get("type", "") and (found := _IN_JSON.search(script.text or "")):
            yield date_in(found[1])
    for line, under in lines:
        clock = not under and (
            _WEEKDAY.search(line.text) or content.parts[line.box] is Part.NAVIGATION
        )
        event = re.search("[。，]|时间[:：].*(?:星期|[上下]午)", line.text)
        if not (clock or event or line.is_link):
            yield date_in(line.text)
    yield from (
        date_in(tag.get("datetime", "")) for tag in tree.all("time") if "pubdate" in tag.attrib
    )


def published(
    tree: Tree,
    meta: dict[str, list[str]],
    near: list[tuple[Line, bool]],
    content: Content,
    url: str | None,
) -> datetime | None:
    dates = filter(None, _dates(tree, meta, near, content))
    if (likeliest := next(dates, None)) is None:
        return _moment(_IN_URL.search(url or ""))
    same_day = (date for date in chain([likeliest], dates) if date.date() == likeliest.date())
    return next((date for date in same_day if date.time() != time.min), likeliest)


def source(meta: dict[str, list[str]], near: list[tuple[Line, bool]]) -> str:
    named = (
        _SOURCE.search(_NEXT_LABEL.sub("|", line.text)) for line, _ in near if "源" in line.text
    )
    return next((found[1] for found in named if found), first(meta, "contentsource"))
