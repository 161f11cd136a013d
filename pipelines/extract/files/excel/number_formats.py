"""A cell's number as Excel shows it in China."""

import re
from contextlib import suppress
from functools import lru_cache

from seospider.core import numerals
from seospider.pipelines.extract.files.excel.format_codes import apply, in_general_format

GENERAL = "General"
LONG_DATE = 'yyyy"年"m"月"d"日"'
# The formats that a file names by number only: ECMA-376 part 1, 18.8.30, for zh-CN.
_BUILT_IN = {
    "0": [1],
    "0.00": [2],
    "#,##0": [3, 37, 38, 41],
    "#,##0.00": [4, 39, 40, 43],
    '"¥"#,##0': [5, 6, 42],
    '"¥"#,##0.00': [7, 8, 44],
    "0%": [9],
    "0.00%": [10],
    "0.00E+00": [11],
    "# ?/?": [12],
    "# ??/??": [13],
    "yyyy/m/d": [14],
    "d-mmm-yy": [15],
    "d-mmm": [16],
    "mmm-yy": [17],
    "h:mm AM/PM": [18],
    "h:mm:ss AM/PM": [19],
    "h:mm": [20],
    "h:mm:ss": [21],
    "yyyy/m/d h:mm": [22],
    'yyyy"年"m"月"': [27, 36, 50, 52, 57],
    'm"月"d"日"': [28, 29, 51, 53, 54, 58],
    "m-d-yy": [30],
    LONG_DATE: [31],
    'h"时"mm"分"': [32],
    'h"时"mm"分"ss"秒"': [33],
    '上午/下午h"时"mm"分"': [34, 55],
    '上午/下午h"时"mm"分"ss"秒"': [35, 56],
    "mm:ss": [45],
    "[h]:mm:ss": [46],
    "mm:ss.0": [47],
    "##0.0E+0": [48],
}
BUILT_IN = {number: code for code, numbers in _BUILT_IN.items() for number in numbers}

_OF_THE_SYSTEM = {  # the reader's own long date and time, whatever follows
    re.compile(r"\[\$-(?:F800|x-sysdate)\]", re.IGNORECASE): LONG_DATE,
    re.compile(r"\[\$-(?:F400|x-systime)\]", re.IGNORECASE): "h:mm:ss",
}
_NUMERALS = {
    "[dbnum1]": (numerals.chinese, numerals.chinese_digits),
    "[dbnum2]": (numerals.financial, numerals.financial_digits),
}
_DIGITS = re.compile(r"(?P<one_by_one>\d{4}(?=年)|(?<=\.)\d+)|\d+")


def shown(number: float, code: str, from_1904: bool = False) -> str:
    """`from_1904` is a workbook's setting for the day that its dates are counted from."""
    return in_general_format(number) if code == GENERAL else _formatted(number, code, from_1904)


@lru_cache(maxsize=256)
def hides(code: str, *, is_text: bool) -> bool:
    """Whether a format such as ;;; shows nothing. Its fourth section is the one for text."""
    sections = [section.strip('" ') for section in code.split(";")]
    return sections[3:] == [""] if is_text else len(sections) > 1 and not any(sections[:3])


@lru_cache(maxsize=2**14)  # a column repeats its dates and marks
def _formatted(number: float, code: str, from_1904: bool) -> str:
    text = in_general_format(number)
    own = next((one for pattern, one in _OF_THE_SYSTEM.items() if pattern.search(code)), code)
    with suppress(ArithmeticError, ValueError):  # as is a date that is out of range
        text = apply(own, number, from_1904=from_1904)
    if spellings := _NUMERALS.get(code[:8].lower()):
        whole, one_by_one = spellings
        return _DIGITS.sub(lambda n: one_by_one(n[0]) if n.lastgroup else whole(int(n[0])), text)
    return text
