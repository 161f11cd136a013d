"""The ways in which people write a number as long as an ID's or a bank card's."""

import re
from collections.abc import Container, Iterator
from decimal import Decimal

GAP, X = "[ \n\u3000\u2010-\u2015－-]", "[XxＸｘ×Ⅹⅹ]"  # a gap between digits; an ID's final X
# The shapes of numbers with 15 digits or more, the length of an old ID number.
_SHAPES = (
    r"\d{14,29}",
    r"\.\d{1,14}[Ee]\+?1[4-9]",  # a numeric cell: 1.20101E+17
    r"\d{0,2}(?:,\d{3}){5,6}|\d\d(?:,\d{3}){4}",
    rf"\d{{3}}(?:{GAP}\d{{4}}){{2}}{GAP}(?:\d{{4}}(?:{GAP}\d{{1,3}})?|\d{{3}})",
    rf"\d{{5}}{GAP}(?:\d{{6}}|\d{{8}}){GAP}\d{{3,4}}|\d{{5}}{GAP}\d{{9,13}}",
    r"\d{8,13}\n\d{6,10}",  # wrapped in a narrow cell
    r"(?: \d){14,18}",  # with a box for each digit
)
_END = rf"(?!\d)(?:{X}(?![A-Za-z]))?"
# Each shape lacks its first digit, which lets the search skip quickly over other text.
LONG_NUMBER = re.compile(rf"\d(?<!\d\d)(?:{'|'.join(_SHAPES)}){_END}")
# Other groups of digits may be a row of figures. They are one number only in a cell of their own
# or straight after a label.
_ANY_GROUPS = rf"\d\d(?:\d|{GAP}\d(?=\d\d)){{12,16}}"
ANY_NUMBER = re.compile(rf"\d(?<!\d\d)(?:{'|'.join(_SHAPES)}|{_ANY_GROUPS}){_END}")
_DIGITS_AHEAD = re.compile(rf"(?<!\d)(?=(\d(?:{GAP}?\d){{14,29}}{X}?|{LONG_NUMBER.pattern}))")
_GROUP = re.compile(rf"\d+(?:\.\d+[Ee]\+?\d+)?{_END}")


def digits_of(written: str) -> str:
    """A number's digits in ASCII, with no separators, and with an ID's X in lower case."""
    if written.isascii() and written.isdecimal():
        return written
    if re.fullmatch(r"\d\.\d+[Ee]\+?\d\d", written):
        return str(int(Decimal(written)))
    return "".join(str(int(c)) if c.isdecimal() else "x" for c in re.findall(rf"\d|{X}", written))


def has_a_long_number(text: str) -> bool:
    return bool(ANY_NUMBER.search(text))


def occurrences(numbers: Container[str], text: str) -> Iterator[tuple[str, int, int]]:
    """The digits, start and end of each of `numbers` in the text, however grouped or adjoined."""
    done = 0
    for ahead in _DIGITS_AHEAD.finditer(text):
        if (start := ahead.start()) < done:
            continue
        for group in reversed([*_GROUP.finditer(text, start, ahead.end(1) + 1)]):
            if (digits := digits_of(text[start : group.end()])) in numbers:
                done = group.end()
                yield digits, start, done
                break
