"""Long numbers that are known to be personal only by a label, such as 身份证号 or 卡号.

A label speaks for the numbers that follow it in its sentence. One in the header of a table speaks
for its column. The text may be plain, CSV or Markdown, with a row on each line. Plain text has lost
its empty cells, so where a number's column is in doubt, the number is taken to be personal.
"""

import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

LABELS = Path(__file__).with_suffix(".toml")
GAP, X = "[ \n\u3000\u2010-\u2015－-]", "[XxＸｘ×Ⅹⅹ]"  # between groups of digits; an ID's last
# Of 15 digits or more, as in an old ID number.
_SHAPES = (
    r"\d{14,29}",
    r"\.\d{1,14}[Ee]\+?1[4-9]",  # a numeric cell: 1.20101E+17
    r"\d{0,2}(?:,\d{3}){5,6}|\d\d(?:,\d{3}){4}",
    rf"\d{{3}}(?:{GAP}\d{{4}}){{2}}{GAP}(?:\d{{4}}(?:{GAP}\d{{1,3}})?|\d{{3}})",
    rf"\d{{5}}{GAP}(?:\d{{6}}|\d{{8}}){GAP}\d{{3,4}}|\d{{5}}{GAP}\d{{9,13}}",
    r"\d{8,13}\n\d{6,10}",  # wrapped in a narrow cell
    r"(?: \d){14,18}",  # with a box for each digit
)
# Each shape lacks its first digit, which lets the search skip quickly over other text.
LONG_NUMBER = re.compile(rf"\d(?<!\d\d)(?:{'|'.join(_SHAPES)})(?!\d)(?:{X}(?![A-Za-z]))?")
_CELL = re.compile(rf"(?:{LONG_NUMBER.pattern}|[^\s|,])+")
_SENTENCE_END = re.compile("[。！？]")
_BEFORE_A_NUMBER = re.compile(r"[号號码碼为是\W_]{0,8}")  # and after its own label
_PLACEHOLDER = re.compile(r"[\d*xX]{6,}|[-—/无]")  # in the cell of a personal number
_REACH = 50  # characters from a label to its number, or from one of its numbers to the next
_JOINED = 3  # characters between two labels of one number, as in 身份证号或学号
_LONGEST_HEADER = 30  # characters in a cell of one
_MOST_NOTES = 2  # lines of prose between two rows of a table


class _Patterns(NamedTuple):
    personal: re.Pattern[str]  # its group is named for the kind of number
    label: re.Pattern[str]  # the same, with a group for the labels of other numbers


@cache
def _patterns() -> _Patterns:
    def spaced(label: str) -> str:
        pattern = r"[^\S\n]?".join(map(re.escape, label.replace(" ", "")))
        return rf"(?<![a-z]){pattern}(?![a-z])" if label.isascii() else pattern

    listed = tomllib.loads(LABELS.read_text("utf-8"))
    groups = {kind: f"(?P<{kind}>{'|'.join(map(spaced, listed[kind]))})" for kind in listed}
    personal = rf"(?:{groups['id']}|{groups['card']})(?: ?[件字编]? ?[号號])?(?: ?[码碼])?"
    patterns = personal, f"{personal}|{groups['other']}"
    return _Patterns(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


def digits_of(written: str) -> str:
    """In ASCII, with no separators, and with an ID's X in lower case."""
    if written.isascii() and written.isdecimal():
        return written
    if re.fullmatch(r"\d\.\d+[Ee]\+?\d\d", written):
        return str(int(Decimal(written)))
    return "".join(str(int(c)) if c.isdecimal() else "x" for c in re.findall(rf"\d|{X}", written))


def has_a_personal_label(text: str) -> bool:
    return bool(_patterns().personal.search(text))


def names_another_number(name: str) -> bool:
    """Whether a field's name says that its numbers are not personal, as 订单号 does."""
    return bool(_patterns().label.search(name)) and not has_a_personal_label(name)


def labelled_numbers(text: str) -> dict[str, str]:
    """The digits of each, with its kind: "id" or "card"."""
    if not (LONG_NUMBER.search(text) and has_a_personal_label(text)):
        return {}
    kinds = dict(_in_columns(text)) | dict(_after_labels(text))
    found = ((LONG_NUMBER.match(text, start), kind) for start, kind in kinds.items())
    return {digits_of(number[0]): kind for number, kind in found if number and kind != "other"}


def _after_labels(text: str) -> Iterator[tuple[int, str]]:
    """Where each number starts that has a label before it on its line, and the label's kind."""
    kind, reach_from, done = "", 0, 0
    for number in LONG_NUMBER.finditer(text):
        start, is_other = number.start(), False
        line_start = text.rfind("\n", max(done - 1, 0), start) + 1
        if line_start:
            kind = ""
        for label in _patterns().label.finditer(text, max(done, line_start, start - _REACH), start):
            if label.lastgroup != "other":
                kind, reach_from, is_other = label.lastgroup or "", label.end(), False
            elif kind and done <= reach_from and label.start() - reach_from <= _JOINED:
                is_other = bool(re.search("[:：,，;；]", text[reach_from : label.start()]))
            else:
                is_other = bool(_BEFORE_A_NUMBER.fullmatch(text, label.end(), start))
        if start - reach_from > _REACH or _SENTENCE_END.search(text, reach_from, start):
            kind = ""
        if is_other:
            yield start, "other"
        elif kind:
            yield start, kind
        reach_from = done = number.end()


def _in_columns(text: str) -> Iterator[tuple[int, str]]:
    """Where each number starts that may be in a column of personal numbers, and their kind."""
    columns, width, notes, has_rows = dict[int, str](), 0, 0, False
    for line in re.finditer(".+", text):
        if not (columns or has_a_personal_label(line[0])):
            continue
        cells = [*_CELL.finditer(text, *line.span())]
        if LONG_NUMBER.search(line[0]):
            notes, has_rows = 0, True
            yield from _of_row(cells, columns, width) if columns else ()
        elif found := _personal_columns(header := _header_cells(line[0])):
            columns, width, notes, has_rows = found, len(header), 0, False
        elif _SENTENCE_END.search(line[0]) and len(cells) < max(width, 2):
            if (notes := notes + 1) > _MOST_NOTES:
                columns = {}
        elif re.search(r"\d", line[0]):
            has_rows = True
        elif has_rows and any(names_another_number(cell[0]) for cell in cells):
            columns = {}  # it is the header of another table


def _header_cells(line: str) -> list[str]:
    """A label that is spaced out, as 身 份 证 号 may be, is one cell."""
    return _CELL.findall(_patterns().personal.sub(lambda label: "".join(label[0].split()), line))


def _personal_columns(cells: list[str]) -> dict[int, str]:
    return {
        place: label.lastgroup or ""
        for place, cell in enumerate(cells)
        if len(cell) <= _LONGEST_HEADER
        and not _SENTENCE_END.search(cell)
        and (label := _patterns().personal.search(cell))
    }


def _of_row(
    cells: list[re.Match[str]], columns: dict[int, str], width: int
) -> Iterator[tuple[int, str]]:
    """Empty cells move a number to the left of its header, and spaces in cells to the right."""
    shift, kinds = len(cells) - width, dict[int, str]()
    numbers = {
        place: found
        for place, cell in enumerate(cells)
        # A cell may have a little more in it, such as the name of a bank.
        if not _SENTENCE_END.search(cell[0])
        and (found := [*LONG_NUMBER.finditer(cell.string, *cell.span())])
    }
    for column, kind in columns.items():
        near = [at for at in numbers if min(shift, 0) <= at - column <= max(shift, 0)]
        if near:
            kinds |= {at: kind for at in near if at not in kinds or at == column}
        elif shift or not _PLACEHOLDER.fullmatch(cells[column][0].replace("\\", "")):
            # The row does not fit its header. Groups of digits may then be cells of their own.
            kinds = {at: kind for at in numbers if " " not in cells[at][0]} | kinds
    yield from ((number.start(), kinds[place]) for place in kinds for number in numbers[place])
