"""The other ways in which a page may write a query's numbers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from seospider.core import numerals
from seospider.core.personal_data import find_numbers
from seospider.index.analysis.words import STANDARD, Segmenter

_HIGHEST_SPELT = 199
_DIGITS, _SPELT = r"\d{1,3}", "[一二三四五六七八九十百零]+"
_NUMERAL = re.compile(rf"\d|{_SPELT}")
_RANKED, _MEASURED = "[届次期批版轮章节条个中小]", "(?:号|周?岁|周年|年级)"
_TO_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")


@cache
def _in_digits() -> dict[str, str]:
    return {numerals.chinese(number): str(number) for number in range(1, _HIGHEST_SPELT + 1)}


def _phone_numbers(found: re.Match[str]) -> Iterator[str]:
    """A phone number whole and in the usual groups, and also without its area code."""
    digits = re.sub(r"\D", "", found[0])
    if digits[0] == "0":
        yield digits
        digits = digits[3 if digits[1] in "12" else 4 :]
    groups = [digits[:-8], digits[-8:-4], digits[-4:]]
    yield from (gap.join(filter(None, groups)) for gap in ("", " ", "-"))


def _dates(found: re.Match[str]) -> Iterator[str]:
    year, month, day = found["year"], int(found["month"]), int(found["day"])
    for width in (1, 2):
        yield f"{year + '年' if year else ''}{month:0{width}}月{day:0{width}}日"
        yield from (f"{year}{mark}{month:0{width}}{mark}{day:0{width}}" for mark in "-./" if year)
    if not year:
        yield f"-{month:02}-{day:02}"


# Both patterns stop before the number's last four digits.
_MOBILE, _LAND_LINE = r"1[3-9]\d[ -]?\d{4}", r"(?:0\d{2,3}[ -]?)?(?!20[0-3]\d[ -])[2-9]\d{2,3}"
_MONTH_AND_DAY = r"(?P<month>0?[1-9]|1[0-2]){}(?P<day>[12]\d|3[01]|0?[1-9])"
_RULES: dict[str, Callable[[re.Match[str]], Iterable[str]]] = {
    r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)": lambda found: [found[0].replace(",", "")],
    r"(?<![\da-z.,])(?!20[0-3]\d(?!\d))[1-9]\d{3,14}(?![\da-z年届级])": lambda found: [
        f"{int(found[0]):,}"
    ],
    rf"(?<![\d.,-])(?:{_MOBILE}|{_LAND_LINE})[ -]?\d{{4}}(?![\d-])": _phone_numbers,
    rf"(?<!\d)(?:(?P<year>(?:19|20)\d\d)年)?{_MONTH_AND_DAY.format('月')}[日号]": _dates,
    rf"(?<!\d)(?P<year>(?:19|20)\d\d)[-./]{_MONTH_AND_DAY.format('[-./]')}(?!\d)": _dates,
    r"(?<![\d.,第])[0-3]\d(?=[年届级]|(?:-\d\d)?学年)": lambda found: [f"20{found[0]}"],
    r"(?<![\d.,])(?:19|20)\d\d[年届级]度?": lambda found: [numerals.chinese_digits(found[0])],
    "二[〇零][〇零一二三四五六七八九]{2}[年届级]度?": lambda found: [
        found[0].translate(_TO_DIGITS)
    ],
    rf"(?<![\d.,])(?:第{_DIGITS}{_RANKED}|{_DIGITS}{_MEASURED})": lambda found: [
        re.sub(_DIGITS, lambda digits: numerals.chinese(int(digits[0])), found[0])
    ],
    rf"第{_SPELT}{_RANKED}|{_SPELT}{_MEASURED}": lambda found: [
        re.sub(_SPELT, lambda spelt: _in_digits().get(spelt[0], spelt[0]), found[0])
    ],
}


def respellings(folded: str, segmenter: Segmenter = STANDARD) -> Iterator[tuple[str, str]]:
    """The words of each number, with another way to write them: 35412 and 35,412, 25年 and 2025年,
    3月8日 and 03月08日. An ID or a card number that is typed in groups is indexed whole."""
    if not _NUMERAL.search(folded):
        return
    for number in find_numbers(folded):
        if (typed := folded[number.start : number.end]) != number.digits:
            yield typed, number.digits
    for pattern, respell in _RULES.items():
        for found in re.finditer(pattern, folded, re.ASCII):
            first, last = found.span()
            words = [span for span in segmenter.spans(folded) if span[0] < last and span[1] > first]
            start, end = words[0][0], words[-1][1]
            for other in respell(found):
                yield folded[start:end], folded[start:first] + other + folded[last:end]
