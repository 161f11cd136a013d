"""The table at the head of a government document: 索引号, 发文字号 and the like."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from seospider.core.page import label
from seospider.pipelines.extract.html.layout import Line

GAP = 3  # the most lines between two labels of the table
LONGEST_VALUE = 200  # characters
# One of the _OFFICIAL labels marks such a table. A byline has only the _OTHER ones.
_OFFICIAL = "索引号 发文字号 文号 文件编号 发文编号 发文机关 发文机构 发布机构 成文日期 主题分类"
_OTHER = (
    "标题 名称 信息名称 发布日期 发文日期 公开日期 发布时间 生成日期 实施日期 废止日期 失效日期 "
    "有效性 效力状态 文件状态 时效 主题词 关键词 体裁 体裁分类 组配分类 信息分类 分类 公开方式 "
    "公开范围 发布单位 发文单位 来源 统一编号 内容概述"
)
_LABELS = frozenset(f"{_OFFICIAL} {_OTHER}".split())


def _spaced(words: str) -> str:
    return "|".join(r"\s*".join(word) for word in sorted(words.split(), key=len, reverse=True))


_SIGN = re.compile(rf"(?:^|\s)(?:{_spaced(_OFFICIAL)})\s*(?:[:：]|$|(?<=\s))")
_LABELLED = re.compile(rf"({_spaced(' '.join(_LABELS))}|(?<!\S)[一-龥]{{2,6}})\s*[:：]")


class Head(NamedTuple):
    lines: range = range(0)
    fields: tuple[tuple[str, str], ...] = ()


def read_head(lines: list[Line]) -> Head:
    signed = [n for n, line in enumerate(lines) if _has_sign(line)]
    first = next((n for n in signed if not _is_header_row(lines[n])), None)
    if first is None:
        return _two_rows(lines, signed[0]) if signed else Head()
    start = stop = first
    while found := [n for n in range(max(start - GAP, 0), start) if _has_label(lines[n])]:
        start = found[0]
    while found := [
        n for n in range(stop + 1, min(stop + GAP + 1, len(lines))) if _has_label(lines[n])
    ]:
        stop = found[-1]
    pieces = [piece for line in lines[start : stop + 1] for piece in _pieces(line)]
    if (
        pieces[-1].is_label
        and lines[stop + 1 :]
        and lines[stop + 1].box.parent is lines[stop].box.parent
    ):
        stop += 1
        pieces.append(_Piece(lines[stop].text))
    fields = {
        name.text: label(value.text)
        for name, value in pairwise(pieces)
        if name.is_label and not value.is_label and 0 < len(value.text) <= LONGEST_VALUE
    }
    return Head(range(start, stop + 1), tuple(fields.items())) if fields else Head()


class _Piece(NamedTuple):
    text: str
    is_label: bool = False


def _has_sign(line: Line) -> bool:
    text = line.text
    if line.is_link or "。" in text or not ("号" in text or "机" in text or "成文" in text):
        return False
    return bool(_SIGN.search(text)) and _has_label(line)


def _two_rows(lines: list[Line], top: int) -> Head:
    """Labels over one row of values. With more rows, or a link, it is a table of documents."""
    names, *below = lines[top : top + 3]
    rows = [line for line in below if line.box.parent is names.box.parent]
    if len(rows) != 1 or rows[0].linked or not _LABELS.issuperset(map(_name, names.cells)):
        return Head()
    pairs = zip(map(_name, names.cells), map(label, rows[0].cells), strict=False)
    return Head(range(top, top + 2), tuple((name, value) for name, value in pairs if value))


def _is_header_row(line: Line) -> bool:
    names = [_name(cell) for cell in line.cells]
    has_colon = re.search("[:：]", line.text)
    return not has_colon and any(name in _LABELS for name in names[1::2])


def _has_label(line: Line) -> bool:
    first = next(_pieces(line), _Piece(""))
    return first.is_label and first.text in _LABELS and len(line.text) < 2 * LONGEST_VALUE


def _name(text: str) -> str:
    return re.sub(r"[\s:：]", "", text)


def _pieces(line: Line) -> Iterator[_Piece]:
    for place, cell in enumerate(line.cells or [line.text]):
        name = _name(cell)
        if name in _LABELS or (
            line.cells and place % 2 == 0 and re.fullmatch("[一-龥]{2,6}", name)
        ):
            yield _Piece(name, is_label=True)
            continue
        value, *rest = _LABELLED.split(cell)
        if value.strip() or not rest:
            yield _Piece(value.strip())
        for name, value in zip(rest[::2], rest[1::2], strict=True):
            yield _Piece(_name(name), is_label=True)
            yield from [_Piece(value.strip())] if value.strip() else []
