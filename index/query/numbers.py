"""The other ways in which a page may write a query's numbers."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from seospider.core import numerals

_HIGHEST_ORDINAL = 199
_COUNTED = "[届次期批版轮号章节条]"
_TO_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")


@cache
def _in_digits() -> dict[str, str]:
    return {numerals.chinese(number): str(number) for number in range(1, _HIGHEST_ORDINAL + 1)}


_RULES: dict[str, Callable[[re.Match[str]], str]] = {
    r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)": lambda found: found[0].replace(",", ""),
    r"(?<![\da-z.,])[1-9]\d{3,14}(?![\da-z年届级])": lambda found: f"{int(found[0]):,}",
    r"(?<![\d.,第])[0-3]\d(?=[年届级])": lambda found: f"20{found[0]}",
    r"(?<![\d.,])(?:19|20)\d\d[年届级]度?": lambda found: numerals.chinese_digits(found[0]),
    "二[〇零][〇零一二三四五六七八九]{2}[年届级]度?": lambda found: found[0].translate(_TO_DIGITS),
    rf"第(\d{{1,3}})({_COUNTED})": lambda found: f"第{numerals.chinese(int(found[1]))}{found[2]}",
    f"第([一二三四五六七八九十百零]+)({_COUNTED})": lambda found: (
        f"第{_in_digits().get(found[1], found[1])}{found[2]}"
    ),
}


def respellings(folded: str) -> Iterator[tuple[str, str]]:
    """Each number with another way to write it: 35412 and 35,412, the 25 of 25年 and 2025, 第3届
    and 第三届."""
    for pattern, respell in _RULES.items():
        yield from ((found[0], respell(found)) for found in re.finditer(pattern, folded, re.ASCII))
