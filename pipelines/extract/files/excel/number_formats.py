"""A cell's number as Excel shows it in China. xlfmt applies the format, but knows no Chinese."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial

from xlfmt import format_value

from seospider.core import numerals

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

# A format is rewritten for xlfmt by these rules, which leave quoted text alone. Between \0 and \1
# it will write an English word, which is then translated.
_REWRITES = [
    (re.compile(rf'(?P<quoted>"[^"]*")|{pattern}', re.IGNORECASE), replacement)
    for pattern, replacement in {
        r"\[\$-(?:F800|x-sysdate)\].*": LONG_DATE,  # the formats of the reader's system
        r"\[\$-(?:F400|x-systime)\].*": "h:mm:ss",
        r"\[\$-[^]]*\]|\[DBNum\d\]": "",
        r"G/通用格式|General": GENERAL,
        r"aaaa": '"星期"aaa',
        r"aaa": '"\0"ddd"\1"',
        r"上午/下午": '"\0"AM/PM"\1"',
        r"(?<=[ymd])\.": '"."',  # it would drop the points of 2024.3.5
    }.items()
]
_ENGLISH_WORD = re.compile("\0(.*?)\1")
_IN_CHINESE = dict(
    zip(
        "Mon Tue Wed Thu Fri Sat Sun AM PM".split(),
        "一 二 三 四 五 六 日 上午 下午".split(),
        strict=True,
    )
)
_NUMERALS = {
    "[dbnum1]": (numerals.chinese, numerals.chinese_digits),
    "[dbnum2]": (numerals.financial, numerals.financial_digits),
}
_DIGITS = re.compile(r"(?P<one_by_one>\d{4}(?=年)|(?<=\.)\d+)|\d+")


def shown(number: float, code: str, from_1904: bool = False) -> str:
    """`from_1904` is a workbook's setting for the day that its dates are counted from."""
    return _in_general_format(number) if code == GENERAL else _formatted(number, code, from_1904)


def _in_general_format(number: float) -> str:
    """All the 15 digits that Excel keeps, so that a student's number is not 2.02401E+11."""
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if 1e15 <= abs(number) < 1e21 else text


@lru_cache(maxsize=256)
def hides(code: str, *, is_text: bool) -> bool:
    """Whether a format such as ;;; shows nothing. Its fourth section is the one for text."""
    sections = [section.strip('" ') for section in code.split(";")]
    return sections[3:] == [""] if is_text else len(sections) > 1 and not any(sections[:3])


@lru_cache(maxsize=2**14)  # a column repeats its dates and marks, and xlfmt takes 30 µs for each
def _formatted(number: float, code: str, from_1904: bool) -> str:
    text = _in_general_format(number)
    if (rewritten := _for_xlfmt(code)) not in (GENERAL, "@"):
        with suppress(ArithmeticError, LookupError, ValueError):
            formatted = str(format_value(number, rewritten, from_1904))
            if not formatted.startswith("##"):  # as is a date that is out of range
                text = _ENGLISH_WORD.sub(lambda word: _IN_CHINESE[word[1]], formatted)
    if spellings := _NUMERALS.get(code[:8].lower()):
        whole, one_by_one = spellings
        return _DIGITS.sub(lambda n: one_by_one(n[0]) if n.lastgroup else whole(int(n[0])), text)
    return text


@lru_cache(maxsize=256)  # as many formats as Excel allows in a workbook
def _for_xlfmt(code: str) -> str:
    for pattern, replacement in _REWRITES:
        code = pattern.sub(partial(_unless_quoted, replacement), code)
    return code


def _unless_quoted(replacement: str, match: re.Match[str]) -> str:
    return match["quoted"] or replacement
