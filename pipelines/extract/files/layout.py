"""From pieces of text at known places to the lines of a page, in reading order.

Positions decide what makes a line, since a PDF or OFD may draw single characters in any order.
The order of drawing only tells columns from tables: a line stays with the one above it if it was
drawn straight after it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from seospider.pipelines.extract.files.paragraphs import WIDE

# Distances are in ems.
GUTTER = 1.5  # between cells or columns; justified text is never spread so far
_SPACE = 0.2  # between words: a little under the space of Times
_SAME_ROW = 0.5  # between baselines: a superscript is raised by less
_OVERPRINT = 0.15  # between the copies of a text that is drawn twice to look bold
# Character widths, roughly those of Times, for judging gaps without opening the font.
_WIDTHS = dict.fromkeys(" fijlrtI.,:;!'|()", 0.33) | dict.fromkeys("mwMW%@", 0.9)


class Run(NamedTuple):
    """Text on one baseline, in coordinates that are turned so that it reads from left to right."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int  # of rotation, in degrees


@dataclass(slots=True)
class _Span:
    """The part of a row that lies between two gutters."""

    text: str
    left: float
    right: float
    row: int
    drawn: int  # the place of its first run in the order of drawing


@cache
def width(character: str) -> float:
    if WIDE.match(character):
        return 1
    return _WIDTHS.get(character, 0.7 if character.isupper() else 0.5)


def lines(runs: Iterable[Run]) -> Iterator[str]:
    """The lines of `runs`, which are in drawing order. Slanting text (a watermark) is last."""
    by_angle = defaultdict(list)
    for run in runs:
        by_angle[run.angle].append(run)
    for angle in sorted(by_angle, key=abs):
        rows = [_spans(number, row) for number, row in enumerate(_rows(by_angle[angle]))]
        for _, row in groupby(_in_reading_order(rows), key=lambda span: span.row):
            yield " ".join(span.text for span in row)


def _rows(runs: list[Run]) -> Iterator[list[tuple[int, Run]]]:
    row: list[tuple[int, Run]] = []
    for drawn, run in sorted(enumerate(runs), key=lambda pair: pair[1].baseline):
        if row:
            _, above = row[-1]
            if run.baseline - above.baseline > _SAME_ROW * min(run.size, above.size):
                yield row
                row = []
        row.append((drawn, run))
    yield row


def _spans(number: int, row: list[tuple[int, Run]]) -> list[_Span]:
    spans: list[_Span] = []
    last = None
    for drawn, run in sorted(row, key=lambda pair: pair[1].left):
        if last is None or run.left - spans[-1].right > GUTTER * run.size:
            spans.append(_Span(run.text, run.left, run.right, number, drawn))
        elif run.text != last.text or run.left - last.left > _OVERPRINT * run.size:
            span = spans[-1]
            span.text += _separator(last, run) + run.text
            span.right, span.drawn = max(span.right, run.right), min(span.drawn, drawn)
        last = run
    return spans


def _separator(before: Run, after: Run) -> str:
    """A space or nothing. Chinese has no spaces, so beside it only a full-width gap is one."""
    chinese = WIDE.match(before.text[-1]) or WIDE.match(after.text)
    return " " if after.left - before.right > (0.9 if chinese else _SPACE) * after.size else ""


def _in_reading_order(rows: list[list[_Span]]) -> Iterator[_Span]:
    spans = sorted(chain.from_iterable(rows), key=lambda span: span.drawn)
    columns = [spans[:1]]
    for above, span in pairwise(spans):
        if span is _beneath(above, rows):
            columns[-1].append(span)
        else:
            columns.append([span])
    for column in sorted(columns, key=lambda column: (column[0].row, column[0].left)):
        yield from column


def _beneath(above: _Span, rows: list[list[_Span]]) -> _Span | None:
    lower = chain.from_iterable(islice(rows, above.row + 1, None))
    return next(
        (span for span in lower if span.left < above.right and above.left < span.right), None
    )
