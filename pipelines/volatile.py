"""The parts of a text that change by themselves: dates, clocks, counters and page numbers."""

import re

_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b"
_CLOCK = (
    r"\d{1,2}[:：]\d{2}(?:[:：]\d{2}(?:\.\d+)?)?|\d{1,2}时\d{1,2}分\d{1,2}秒|(?:星期|周)[一二三四五六日天]"
    r"|\d+\s*(?:秒|分钟|小时|天)前|\d+\s*(?:second|minute|hour|day)s? ago"
)
_DATE = (
    rf"\d{{4}}\s*[-/.年]\s*\d{{1,2}}(?:\s*[-/.月]\s*\d{{1,2}}\s*日?)?|\d+\s*[年月日号]|{_MONTH}"
    r"|[〇零一二三四五六七八九十]+[年月日]"
)
_COUNTED = (
    "浏览|瀏覽|访问|訪問|点击|點擊|阅读|閱讀|查看|人气|热度|评论|点赞|在线|下载|views?|hits|visits"
)
_COUNTER = (
    rf"(?:{_COUNTED})[量数數次人率]{{0,2}}\s*[:：(（\[【]?\s*\d[\d,.]*"
    rf"|\d[\d,.]*\s*万?\s*(?:人次?|次)?(?:{_COUNTED})|第\s*\d+\s*位访[客问]"
)
_PAGE_NUMBER = r"第\s*\d+\s*[页頁]|\bpage\s*\d+"
_VOLATILE = re.compile("|".join((_CLOCK, _DATE, _COUNTER, _PAGE_NUMBER)), re.IGNORECASE)


def without_volatile(text: str) -> str:
    return _VOLATILE.sub(" ", text)
