"""Dates as people and spreadsheets write them. One that could mean two days is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time

from seospider.core.errors import InputError

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<day>\d\d?)"
_NAMED_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:\(?(?:星期|周)[一二三四五六日天]\)?|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?)?"
_TIME = r"""
    (?: [t,]? \s* (?P<before>上午|下午)? \s*
        (?<!\d) (?P<hour>\d\d?) (?: [时時点點] | :(?=\d) | (?=\s*[ap]m) )
        (?: (?P<minute>\d\d?) (?: [:分] (?: (?P<second>\d\d?) (?:\.\d+)? 秒? )? )? )?
        \s* (?P<after>[ap]m)? \s* (?:z|utc|gmt)? (?:[+-]\d\d?(?::?\d\d)?)? )?
"""
_DATES = [
    re.compile(rf"{_WEEKDAY} \s* {day} \s* {_WEEKDAY} {_TIME}", re.VERBOSE)
    for day in (
        rf"{_YEAR} \s*[-/.年]\s* (?P<month>\d\d?) \s*[-/.月]\s* {_DAY} \s* [日号號.]?",
        rf"{_YEAR} (?P<month>\d\d) (?P<day>\d\d)",
        rf"{_NAMED_MONTH} \s+ {_DAY} (?:st|nd|rd|th)? ,? \s+ {_YEAR}",
        rf"{_DAY} (?:st|nd|rd|th)? [-\s] {_NAMED_MONTH} ,? [-\s] {_YEAR}",
    )
]
_REFUSALS = {
    r"\d\d?[-/.]\d\d?[-/.]\d{4}.*": "is ambiguous, since its day or its month may come first",
    r"\d\d?[-/.年]\w+[-/.月]\d\d?(?!\d).*": "is ambiguous, since its year has only two digits",
    r"\d{4}(?:[-/.年]\d\d?)?[年月]?": "names no day",
    r"[\d.]+": "is ambiguous, since a number may count days, seconds or milliseconds",
}


def parse_date(typed: str) -> datetime:
    """The time as it is written: a time zone is dropped, and not applied."""
    text = unicodedata.normalize("NFKC", typed).strip().lower()
    if found := next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None):
        try:
            return _moment(found)
        except ValueError as error:
            raise InputError(f"{typed!r} is not a real date: {error}") from None
    if not text.isdecimal():  # Python would take the digits of a timestamp for a date and a time
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper()).replace(tzinfo=None)
    causes = (cause for pattern, cause in _REFUSALS.items() if re.fullmatch(pattern, text))
    cause = next(causes, "is not a date")
    raise InputError(f"{typed[:50]!r} {cause}. Write it as 2024-03-05 or 2024-03-05 09:30")


def _moment(found: re.Match[str]) -> datetime:
    name = found["month"]
    month = _MONTHS.index(name) + 1 if name in _MONTHS else int(name)
    hour, minute, second = (int(found[unit] or 0) for unit in ("hour", "minute", "second"))
    if (half := found["before"] or found["after"]) and hour <= 12:
        hour = hour % 12 + 12 * (half in ("下午", "pm"))
    return datetime(int(found["year"]), month, int(found["day"]), hour, minute, second)


def parse_instant(given: str | date) -> float:
    """Seconds since 1970. With no time zone, it is this machine's time."""
    if isinstance(given, str):
        is_zoned = re.fullmatch(r"\S+[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)", typed := given.strip())
        given = parse_date(typed)  # which names any mistake
        with suppress(ValueError):
            given = datetime.fromisoformat(typed) if is_zoned else given
    moment = given if isinstance(given, datetime) else datetime.combine(given, time())
    return max(moment.timestamp(), 0) if moment.year > 1 else 0
