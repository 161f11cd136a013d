"""The parts of a text that change by themselves: dates, clocks, counters and page numbers."""

import re

_TIME = r"\d{1,2}[:：]\d{2}"
_DAY = r"\d{4} ?[-/.年] ?\d{1,2}(?: ?[-/.月] ?\d{1,2} ?日?)?"
_WEEKDAY = "(?:星期|周)[一二三四五六日天]"
_COUNTED = (
    "浏览|瀏覽|访问|訪問|点击|點擊|阅读|閱讀|查看|人气|热度|评论|点赞|在线|下载|views?|hits|visits"
)
_NOW = "今天是|今日|当前时间|现在时间|现在是|服务器时间|北京时间|生成时间"
# What ticks by itself. A bare date or time does not: moving a meeting is news.
_TICKING = (
    rf"(?:{_NOW})(?:[ :：]|{_DAY}|{_TIME}|{_WEEKDAY}|[\d.])+",
    rf"(?:{_DAY}[ T]?)?(?:{_WEEKDAY} ?)?(?:{_TIME}[:：]\d\d(?:\.\d+)?|\d\d?时\d\d?分\d\d?秒)",
    r"\d{1,9} ?(?:(?:秒|分钟|小时|天)前|(?:second|minute|hour|day)s? ago)",
    rf"(?:{_COUNTED})[量数數次人率]{{0,2}} ?[:：(（\[【]? ?\d[\d,.]*",
    rf"\d[\d,.]{{0,12}} ?万? ?(?:人次?|次)?(?:{_COUNTED})|第 ?\d+ ?位访[客问]",
)
_DATED = (
    rf"{_DAY}|{_TIME}|{_WEEKDAY}|\d{{1,9}} ?[年月日号]|[〇零一二三四五六七八九十]{{1,4}}[年月日]",
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b|第 ?\d+ ?[页頁]|\bpage ?\d+",
)
_TICKING_PATTERN = re.compile("|".join(_TICKING), re.IGNORECASE)
_VOLATILE_PATTERN = re.compile("|".join(_TICKING + _DATED), re.IGNORECASE)


def without_ticking(text: str) -> str:
    """Less its clocks and counters."""
    return _TICKING_PATTERN.sub(" ", text)


def without_volatile(text: str) -> str:
    """Less its dates and page numbers too."""
    return _VOLATILE_PATTERN.sub(" ", text)
