"""Long numbers that are known to be personal only by a label, such as 身份证号 or 卡号.

A label applies to the numbers that follow it in its sentence, and a header to its column. The
tables of a page say which cell is in which column. A PDF or an imported text has only lines, which
have lost their empty cells, so where a number's column is in doubt it is taken to be personal.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from seospider.core.long_numbers import ANY_NUMBER, LONG_NUMBER, digits_of, has_a_long_number
from seospider.core.page import Origin, Page, Role, Shape, TextBlock

LABELS = Path(__file__).with_suffix(".toml")
_CELL = re.compile(rf"(?:{LONG_NUMBER.pattern}|[^\s|,])+")
_SENTENCE_END = re.compile("[。！？]")
_BEFORE_A_NUMBER = re.compile(r"[号號码碼为是\W_]{0,8}")  # between a label and its number
_AFTER_A_HEADER = re.compile(r"[号號码碼]*(?:如下)?\W*(?:[(（].*[)）]\W*)?")
_SAYS_NUMBER = re.compile(
    "[号號码碼a-zA-Z]"
)  # as 身份证号 does, while 身份证 may be the card itself
_WITHHELD = re.compile(
    r"[\d*xX\\]{6,14}|\d*[*xX\\]{4,}[\dxX]*|[-—/无]"
)  # in place of a personal number
_LAST_DIGITS = re.compile("[后後末尾].位")
# A bare 账号 may be a login or an institution's account. Beside a bank and a person it is a card.
_ACCOUNT = re.compile(r"[账帐賬帳](?=\s?[号號])")
_BANK = re.compile(r"[开開]\s?[户戶]|[银銀]\s?行")
_PERSON = re.compile(r"姓\s?名|持卡人|(?:收款人|[户戶]名)\W++(?:[开開]|(?!\w{4}))")
_REACH = 50  # characters from a label to its number, or from one of its numbers to the next
_JOINED = 3  # characters between two labels of one number, as in 身份证号或学号
_LONGEST_HEADER = 30  # characters in a header cell
_MOST_NOTES = 2  # lines of prose between two rows of a table
_OTHER = "other"  # the kind of a number that anyone may see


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


def may_be_a_label(block: TextBlock) -> bool:
    """Whether the page's numbers might be judged differently without this block."""
    text = block.text
    return _is_of_a_row(block) or bool(_patterns().personal.search(text) or _ACCOUNT.search(text))


def names_another_number(name: str) -> bool:
    """Whether a field's name says that its numbers are not personal, as 订单号 does."""
    return bool(_patterns().label.search(name)) and not _patterns().personal.search(name)


def labelled_on(page: Page) -> dict[str, str]:
    """The kind, "id" or "card", of each labelled number on the page, by its digits."""
    texts = [page.title, page.html_title, page.keywords, page.description, page.site_name]
    texts += page.column, *(image.label for image in page.images)
    texts += (f"{name}：{value}" for name, value in page.fields)
    blocks = [block for block in page.blocks if block.origin is not Origin.WITH_HIDDEN]
    if not has_a_long_number("\n".join([*texts, *(block.text for block in blocks)])):
        return {}
    texts.append("\n".join(block.text for block in blocks if block.role is Role.ASIDE))
    found = _in_content(block for block in blocks if block.role is not Role.ASIDE)
    return found | {one: kind for text in texts for one, kind in labelled_numbers(text).items()}


def labelled_numbers(text: str) -> dict[str, str]:
    """As `labelled_on`, for text that has no structure: plain, CSV or Markdown."""
    if not has_a_long_number(text):
        return {}
    text = _accounts_as_cards(text)
    if not _patterns().personal.search(text):
        return {}
    kinds = dict(_under_header_lines(text)) | dict(_after_labels(text))
    found = ((ANY_NUMBER.match(text, start), kind) for start, kind in kinds.items())
    return {digits_of(number[0]): kind for number, kind in found if number and kind != _OTHER}


def _accounts_as_cards(text: str, before: str = "") -> str:
    """The text with 卡号 for each 账号 that is a person's. `before` is the preceding text."""

    def named(account: re.Match[str]) -> str:
        around = account.string[max(account.start() - _REACH, 0) : account.end() + _REACH]
        return "卡" if _BANK.search(around) and _PERSON.search(around) else account[0]

    return _ACCOUNT.sub(named, before + text)[len(before) :]


def _is_of_a_row(block: TextBlock) -> bool:
    return block.form is not None and block.form.shape in (Shape.ROW, Shape.MORE_OF_ROW)


def _rows(blocks: Iterable[TextBlock]) -> list[tuple[int | None, list[str]]]:
    """The table and the cells of each row. Any other block is one cell in no table."""
    rows: list[tuple[int | None, list[str]]] = []
    for block in blocks:
        if not (block.form and _is_of_a_row(block)):
            rows.append((None, [block.text]))
            continue
        table, cells = block.form.number, [*block.form.cells]
        if block.form.shape is Shape.MORE_OF_ROW and rows and rows[-1][0] == table:
            cells = ["\n".join(filter(None, lines)) for lines in zip_longest(rows.pop()[1], cells)]
        rows.append((table, cells))
    return rows


def _in_content(blocks: Iterable[TextBlock]) -> dict[str, str]:
    """The labelled numbers in content. Rows under a header go by column, the rest as text."""
    found, lines, columns = dict[str, str](), list[str](), dict[int, str]()
    last_table, before = None, ""
    for table, cells in _rows(blocks):
        if table is None:
            lines += cells
            continue
        row = "\0".join(cells)
        cells, before = _accounts_as_cards(row, before).split("\0"), f"{before}{row}\0"[-_REACH:]
        if not any(map(has_a_long_number, cells)):
            # A table that opens with numbers continues the last one, and keeps its header.
            columns = _with_headers(columns if table == last_table else {}, cells)
            lines.append(" ".join(cell.replace("\n", "") for cell in cells if cell))
        else:
            found |= _in_row(cells, columns)
            lines += [] if columns else [" ".join(filter(None, cells))]
        last_table = table
    return labelled_numbers("\n".join(lines)) | found


def _label_of(cell: str) -> re.Match[str] | None:
    """The label in a cell that is short enough to be a header, even if it is wrapped."""
    cell = " ".join(cell.split())
    if len(cell) > _LONGEST_HEADER or _SENTENCE_END.search(cell):
        return None
    return _patterns().personal.search(cell) or _last_label(cell)


def _last_label(cell: str) -> re.Match[str] | None:
    """The label that ends the cell, so 学号 has one and 学号待定 has none."""
    labels = _patterns().label.finditer(cell)
    return next((one for one in labels if _AFTER_A_HEADER.fullmatch(cell, one.end())), None)


def _with_headers(columns: dict[int, str], cells: list[str]) -> dict[int, str]:
    """The kind of each column after this row, which is "" if its header is no label."""
    filled = {at: cell for at, cell in enumerate(cells) if cell}
    is_a_header = len(filled) > 1 and not any(map(str.isdecimal, cells))
    kinds = {at: label.lastgroup or "" for at in filled if (label := _label_of(cells[at]))}
    kinds = {at: kind for at, kind in kinds.items() if is_a_header or kind != _OTHER}
    return dict.fromkeys(filled, "") | columns | kinds


def _in_row(cells: list[str], columns: dict[int, str]) -> dict[str, str]:
    found, above, left = dict[str, str](), "", None
    for at, cell in enumerate(cells):
        above = columns.get(at, above)  # a header may span several columns
        if not has_a_long_number(cell):
            left = _label_of(cell) or left  # as in a form, where the label is beside its number
            continue
        kind = above
        if left and left.lastgroup != _OTHER and (not above or _SAYS_NUMBER.search(left[0])):
            kind = left.lastgroup or ""
        if kind not in ("", _OTHER):
            numbers = [*LONG_NUMBER.finditer(cell)] or ANY_NUMBER.finditer(cell)
            found |= {digits_of(number[0]): kind for number in numbers}
        found, left = found | labelled_numbers(cell), None
    return found


def _after_labels(text: str) -> Iterator[tuple[int, str]]:
    """Where each number starts that has a label before it on its line, and the label's kind."""
    for label in _patterns().personal.finditer(text):
        gap = _BEFORE_A_NUMBER.match(text, label.end())
        if gap and ANY_NUMBER.match(text, gap.end()):
            yield gap.end(), label.lastgroup or ""
    kind, reach_from, done = "", 0, 0
    for number in LONG_NUMBER.finditer(text):
        start, is_other = number.start(), False
        line_start = text.rfind("\n", max(done - 1, 0), start) + 1
        if line_start:
            kind = ""
        for label in _patterns().label.finditer(text, max(done, line_start, start - _REACH), start):
            if label.lastgroup != _OTHER:
                kind, reach_from, is_other = label.lastgroup or "", label.end(), False
            elif kind and done <= reach_from and label.start() - reach_from <= _JOINED:
                is_other = bool(re.search("[:：,，;；]", text[reach_from : label.start()]))
            else:
                is_other = bool(_BEFORE_A_NUMBER.fullmatch(text, label.end(), start))
        if start - reach_from > _REACH or _SENTENCE_END.search(text, reach_from, start):
            kind = ""
        if is_other:
            yield start, _OTHER
        elif kind:
            yield start, kind
        reach_from = done = number.end()


def _under_header_lines(text: str) -> Iterator[tuple[int, str]]:
    """Where each number starts that may be in a column of personal numbers, and their kind."""
    columns, width, notes, has_rows = dict[int, str](), 0, 0, False
    for line in re.finditer(".+", text):
        if not (columns or _patterns().personal.search(line[0])):
            continue
        if LONG_NUMBER.search(line[0]):
            notes, has_rows = 0, True
            yield from _in_line(line, columns, width) if columns else ()
            continue
        # A label that is spaced out, as 身 份 证 号 may be, is one cell.
        cells = _CELL.findall(_patterns().personal.sub(lambda m: "".join(m[0].split()), line[0]))
        if found := _personal_columns(cells):
            columns, width, notes, has_rows = found, len(cells), 0, False
        elif _SENTENCE_END.search(line[0]) and len(cells) < max(width, 2):
            if (notes := notes + 1) > _MOST_NOTES:
                columns = {}
        elif re.search(r"\d", line[0]):
            has_rows = True
        elif has_rows and any(map(_last_label, cells)):
            columns = {}  # it is the header of another table


def _personal_columns(cells: list[str]) -> dict[int, str]:
    """The kind of each personal column in a header. A mention (考生凭身份证入场) is no header."""
    columns = {}
    for at, cell in enumerate(cells):
        if (label := _label_of(cell)) and label.lastgroup != _OTHER:
            is_named = _SAYS_NUMBER.search(label[0]) and (cells[1:] or _last_label(cell))
            is_alone = not label.start() or cell[: label.start()] in ("居民", "本人", "学生")
            if (is_named or (is_alone and _last_label(cell))) and not _LAST_DIGITS.search(cell):
                columns[at] = label.lastgroup or ""
    return columns


def _in_line(line: re.Match[str], columns: dict[int, str], width: int) -> Iterator[tuple[int, str]]:
    """The start and kind of a line's personal numbers.

    Empty cells move a number to the left of its header, and spaces in cells to the right.
    """
    cells = [*_CELL.finditer(line.string, *line.span())]
    numbers = {
        at: found
        for at, cell in enumerate(cells)
        if not _SENTENCE_END.search(cell[0])
        and (found := [*LONG_NUMBER.finditer(cell.string, *cell.span())])
    }
    shift, kinds = len(cells) - width, dict[int, str]()
    for column, kind in columns.items():
        near = range(max(column + min(shift, 0), 0), min(column + max(shift, 0) + 1, len(cells)))
        if not shift and _WITHHELD.fullmatch(cells[column][0]):
            continue
        doubted = [at for at in near if at in numbers]
        if not (doubted or any("**" in cells[at][0] for at in near)):
            # The line does not fit its header. Groups of digits may then be cells of their own.
            doubted = [at for at in numbers if " " not in cells[at][0]]
        kinds |= {at: kind for at in doubted if at not in kinds or at == column}
    yield from ((number.start(), kinds[at]) for at in kinds for number in numbers[at])
