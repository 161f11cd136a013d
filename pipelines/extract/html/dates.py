"""Dates, as they are written on the mainland, in Taiwan, in Hong Kong and in English."""

import re
from datetime import datetime

ROC = 1911  # the year before the first of the Republic, by which Taiwan counts
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)"
_MONTH_AND_DAY = rf" ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}(?: ?[日號号])?"
_TIME = (
    r"(?:[T\s,]{0,3}(?P<noon>[上下]午)? ?(?P<hour>\d\d?)[:：时時](?P<minute>\d\d)"
    r"(?::(?P<second>\d\d))?(?P<half> ?[ap]m)?)?"
)


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern + _TIME, re.IGNORECASE) for pattern in patterns]


_PLAIN = _compiled(
    rf"(?<!\d){_YEAR}{_MONTH_AND_DAY}",
    rf"\b{_MONTH} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
    rf"\b{_MONTH} {_DAY} \d\d:\d\d:\d\d [a-z]{{3}} {_YEAR}",  # as Java prints one
    rf"\b{_DAY}(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]{_YEAR}",
    rf"(?<![\d.])(?P<day>\d\d?)[-/.](?P<either>\d\d?)[-/.]{_YEAR}(?!\d)",
    rf"民[國国] ?(?P<year>\d{{2,3}}){_MONTH_AND_DAY}",
    rf"(?<![\d.-])(?P<year>1[0-3]\d)(?= ?年|[-/.]\d\d[-/.]\d\d(?![\d.])){_MONTH_AND_DAY}",
)
# These could be any number, so only a label or a meta tag makes them dates.
_BARE = _compiled(
    rf"(?<!\d){_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
    rf"(?<![\d.])(?P<year>1[0-3]\d){_MONTH_AND_DAY}",
    r"(?<![\d.])(?P<year>1[0-3]\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",
)
_IN_URL = re.compile(rf"[/_t-]{_YEAR}[-/_]?(?P<month>[01]\d)[-/_]?(?P<day>[0-3]\d)(?!\d)")
_DIGITS = str.maketrans("〇○零OＯoΟ一二三四五六七八九", "0000000123456789")
_NUMERAL = re.compile(r"[〇○零OＯoΟ一二三四五六七八九十廿卅百]{1,5}(?= ?[年月日])")
_NARROW = str.maketrans("０１２３４５６７８９－‐‑–／．：", "0123456789----/.:")
MAY_HOLD_A_DATE = re.compile(r"\d\d|年")


def date_in(text: str, *, labelled: bool = False, day_first: bool | None = None) -> datetime | None:
    """A date in the text, if any. Without `day_first`, one such as 03/05/2024 is ignored."""
    text = _NUMERAL.sub(_arabic, text).translate(_NARROW)
    patterns = (*_PLAIN, *_BARE) if labelled else _PLAIN
    return next(filter(None, (_moment(one.search(text), day_first) for one in patterns)), None)


def date_in_url(url: str) -> datetime | None:
    return _moment(_IN_URL.search(url))


def _arabic(numeral: re.Match[str]) -> str:
    """二〇二四 is read digit by digit, and 二十五 or 一百一十三 by its places."""
    text = numeral[0].replace("廿", "二十").replace("卅", "三十").translate(_DIGITS)
    places = re.fullmatch(r"(?:(\d)百0?)?(?:(\d?)(十))?(\d?)", text)
    if places is None:
        return text
    hundreds, tens, has_tens, units = places.groups()
    return str(100 * int(hundreds or 0) + 10 * int(tens or bool(has_tens)) + int(units or 0))


def _moment(found: re.Match[str] | None, day_first: bool | None = None) -> datetime | None:
    if found is None:
        return None
    fields = found.groupdict()
    year, day, name = (
        int(fields["year"]),
        int(fields["day"]),
        fields.get("month") or fields["either"],
    )
    month = int(name) if name.isdecimal() else _MONTHS.index(name.lower()) + 1
    if "either" in fields:
        if max(day, month) <= 12 and day != month and day_first is None:
            return None
        if month > 12 or (day <= 12 and not day_first):
            day, month = month, day
    hour, minute, second = (int(fields.get(unit) or 0) for unit in ("hour", "minute", "second"))
    if half := (fields.get("half") or fields.get("noon") or "").lower():
        hour = hour % 12 + 12 * ("p" in half or "下" in half)
    try:
        return datetime(year + ROC * (year < 1000), month, day, hour, minute, second)
    except ValueError:
        return None
