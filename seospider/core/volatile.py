"""The parts of a text that change by themselves: clocks, counters, adverts and request ids."""

import re
from datetime import date, timedelta
from functools import lru_cache

from seospider.core.vocabulary import expanded, pattern

_TIME, _WEEKDAY = expanded("$time"), expanded("$weekday")
_DAY = r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2}) ?日?"
_TICKING = pattern("ticking", re.IGNORECASE | re.MULTILINE)
_COUNT, _COUNT_CUE = pattern("clock_or_count", re.IGNORECASE), pattern("count_cue")
_READING = re.compile(rf"\d[\d,.]*|{_WEEKDAY}")
_DIGIT = re.compile(r"\d")
_LONGEST_LINE = 300  # characters; a longer one is prose, whose numbers do not tick
_STAMP = re.compile(rf"{_DAY}[ T]?(?:{_WEEKDAY} ?)?\d\d?[:：]\d\d[:：]\d\d(?:\.\d+)?")
_TOKEN = re.compile(
    r"(?<![a-z\d])(?:(?=[a-z]*+\d)(?:[a-z\d]{12,}|[a-f\d]{8,}(?:-[a-f\d]{4,})*)|\d*\.\d{4,})(?![a-z\d])",
    re.IGNORECASE,
)
_DATED = re.compile(
    rf"\d{{4}} ?[-/.年] ?\d{{1,2}}(?: ?[-/.月] ?\d{{1,2}})?|{_TIME}|\d{{1,9}} ?[年月日号天周页頁]"
    r"|(?:page|day|week) ?\d+",
    re.IGNORECASE,
)


def without_ticking(text: str, today: date) -> str:
    """The text less clocks, counters and adverts. Other dates stay: a moved meeting is news."""
    days = (today + timedelta(shift) for shift in (-1, 0, 1))  # the site may be in another zone
    current = {(day.year, day.month, day.day) for day in days}
    text = _STAMP.sub(
        lambda stamp: " " if tuple(map(int, stamp.groups())) in current else stamp[0], text
    )
    return _TICKING.sub(" ", text)


def with_counts_zeroed(line: str) -> str:
    """The line with each counter and labelled clock set to 0: 第1007位访客 becomes 第0位访客."""
    return _zeroed(line) if len(line) <= _LONGEST_LINE else line


@lru_cache(maxsize=10_000)  # a site repeats its menus and its footer
def _zeroed(line: str) -> str:
    if _DIGIT.search(line) and _COUNT_CUE.search(line.lower()):
        return _COUNT.sub(lambda count: _READING.sub("0", count[0]), line)
    return line


def counts_in(line: str) -> list[str]:
    """The counters and labelled clocks in a line, each with its label."""
    return [count[0] for count in _COUNT.finditer(line)]


def without_tokens(text: str) -> str:
    """The text less its session ids, request ids and timings."""
    return _TOKEN.sub(" ", text)


def without_dates(text: str) -> str:
    """The text less its dates, times and page numbers."""
    return _DATED.sub(" ", text)
