"""The parts of a text that change by themselves: clocks, counters, adverts and request ids."""

import re
from datetime import date, timedelta
from functools import lru_cache

_TIME = r"\d{1,2}[:：]\d{2}(?:[:：]\d{2}(?:\.\d+)?)?|\d\d?时\d\d?分(?:\d\d?秒)?"
_DAY = r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2}) ?日?"
_WEEKDAY = "(?:星期|周)[一二三四五六日天]"
_COUNTED = "浏览|瀏覽|访问|訪問|点击|點擊|阅读|閱讀|查看|人气|热度|评论|点赞|在线|下载"
_NOW = "今天是|现在是|(?:当前|现在|服务器|系统|生成)时间|生成于|generated(?: at| on)?|current time"
_CLOCKS_AND_COUNTERS = (
    rf"(?:{_NOW})(?:[ :：T]|{_DAY}|{_TIME}|{_WEEKDAY}|[\d.])+",
    r"(?<![^\W于])\d{1,9} ?(?:(?:秒|分钟|小时|天)前|(?:second|minute|hour|day)s? ago)",
    # A count needs its label or its unit: 访问6个月 is a stay abroad.
    rf"(?:{_COUNTED}|views?|hits|visits)(?:[量数數次人率]{{1,2}}[ :：]*| ?[:：(（\[【] ?)\d[\d,.]*",
    rf"(?:{_COUNTED}|views?|hits|visits) ?\d[\d,.]*+ ?(?:万|次|人|(?!\w))",
    r"第 ?\d+ ?位(?:访客|访问者|读者|用户)",
    rf"\d[\d,.]{{0,12}} ?万? ?(?:人次?|次)?(?:{_COUNTED}|views|hits)(?!\w)",
)
_ADVERT = r"^[\[【]?(?:广告|廣告|推广|赞助)[\]】:： ].{0,100}$"
_BARE_CLOCK = r"^(?:北京时间)?[-\d/.年月日 T]*+(?:星期. ?)?[:：]\d\d[:：]\d\d$"
_TICKING = re.compile(
    "|".join((*_CLOCKS_AND_COUNTERS, _ADVERT, _BARE_CLOCK)), re.IGNORECASE | re.MULTILINE
)
_COUNT = re.compile("|".join(_CLOCKS_AND_COUNTERS), re.IGNORECASE)
_READING = re.compile(rf"\d[\d,.]*|{_WEEKDAY}")
_DIGIT = re.compile(r"\d")
# Every match of `_COUNT` has one of these words, which are much quicker to look for.
_COUNT_HINT = re.compile(f"{_COUNTED}|是|时间|生成|前|位|view|hits|visits|ago|generated|current")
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
    """Less its clocks, counters and adverts. Any other date stays: moving a meeting is news."""
    days = (today + timedelta(shift) for shift in (-1, 0, 1))  # the site may be in another zone
    current = {(day.year, day.month, day.day) for day in days}
    text = _STAMP.sub(
        lambda stamp: " " if tuple(map(int, stamp.groups())) in current else stamp[0], text
    )
    return _TICKING.sub(" ", text)


def with_counts_zeroed(line: str) -> str:
    """With 0 for the reading of each counter and labelled clock: 第1007位访客 becomes 第0位访客."""
    return _zeroed(line) if len(line) <= _LONGEST_LINE else line


@lru_cache(maxsize=10_000)  # a site repeats its menus and its footer
def _zeroed(line: str) -> str:
    if _DIGIT.search(line) and _COUNT_HINT.search(line.lower()):
        return _COUNT.sub(lambda count: _READING.sub("0", count[0]), line)
    return line


def counts_in(line: str) -> list[str]:
    """Its counters and labelled clocks, each with its label."""
    return [count[0] for count in _COUNT.finditer(line)]


def without_tokens(text: str) -> str:
    """Less its session ids, request ids and timings."""
    return _TOKEN.sub(" ", text)


def without_dates(text: str) -> str:
    """Less its dates, times and page numbers."""
    return _DATED.sub(" ", text)
