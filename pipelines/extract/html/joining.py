"""Making one line of the last few in a layout: the cells of a row, or the parts of a headline."""

import re
from collections import Counter
from itertools import takewhile

from seospider.core.titles import letters
from seospider.pipelines.extract.html.layout import Box, Layout, Line

_HEADLINE_LINES = 3  # into which a headline may be broken
_SHORTEST_PART = 4  # letters in one of them
_NO_HEADLINE = re.compile(r"[。:：]|\d[-/.月]\d")  # a sentence, a field or a date
_BETWEEN_CHINESE = re.compile(r"(?<=[^\0-\x7f])\n|\n(?=[^\0-\x7f])")
_CELL = 1_000  # bytes: a longer cell is a column of the page, not part of a row of data


def join_headline(layout: Layout, box: Box, title: str) -> None:
    """Rejoin a headline that <br> has broken. `title` has been through `letters`."""
    if not _is_one_headline(lines := layout.lines[box.start :], title):
        return
    text = _BETWEEN_CHINESE.sub("", "\n".join(line.text for line in lines)).replace("\n", " ")
    runs = (text,) if all(line.emphasis for line in lines) else ()
    prose = sum(line.prose for line in lines)
    layout.lines[box.start :] = [Line(text, len(text.encode()), 0, prose, box, runs)]
    for each in (layout.anchors, layout.images):
        for placed in takewhile(lambda placed: placed.box is box, reversed(each)):
            placed.line = placed.line and box.start


def join_row(layout: Layout, row: Box, boxes: int, anchors: int, images: int) -> None:
    """Make one line of a row of data. A row that lays out the page stays as it is.

    `boxes`, `anchors` and `images` count those that the layout had when the row opened.
    """
    if len(layout.lines) - row.start < 2:
        return
    for number in range(boxes, len(layout.boxes)):
        box = layout.boxes[number]
        if box.stop - box.start > 1 or box.tag == "tr" or box in layout.bodies[-1:]:
            return
    cells = layout.lines[row.start :]
    if any(cell.size > _CELL for cell in cells):
        return
    size, linked = sum(cell.size for cell in cells), sum(cell.linked for cell in cells)
    # Each empty cell leaves an extra space, so that a value's column can still be told.
    empty = Counter(
        box.start for box in layout.boxes[boxes:] if box.tag == "td" and box.start == box.stop
    )
    texts = (" " * empty[n] + cell.text for n, cell in enumerate(cells, row.start))
    line = Line(
        " ".join(texts).lstrip(),
        size,
        linked,
        sum(cell.prose for cell in cells),
        row,
        tuple(run for cell in cells for run in cell.emphasis),
        is_link=linked * 2 > size,
        cells=tuple(
            text
            for n, cell in enumerate(cells, row.start)
            for text in (*[""] * empty[n], cell.text)
        ),
    )
    layout.lines[row.start :] = [line]
    del layout.boxes[boxes:]
    for placed in (*layout.anchors[anchors:], *layout.images[images:]):
        placed.line, placed.box = placed.line and row.start, row


def _is_one_headline(lines: list[Line], title: str) -> bool:
    if not 1 < len(lines) <= _HEADLINE_LINES:
        return False
    box = lines[0].box
    if any(line.linked or line.is_alt for line in lines):
        return False
    parts = [letters(line.text) for line in lines]
    if all(parts) and "".join(parts) in title:
        return True
    # Otherwise a line that the title has is the whole headline, and the other is its subtitle.
    return (box.tag in ("h1", "h2") or "tit" in box.classes.lower()) and not any(
        part in title
        or part.isascii()
        or len(part) < _SHORTEST_PART
        or _NO_HEADLINE.search(line.text)
        for part, line in zip(parts, lines, strict=True)
    )
