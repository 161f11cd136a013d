"""A passage with the rows of its tables in cells: as Markdown for assistants, or as HTML."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise, zip_longest
from typing import NamedTuple

from seospider.core.markdown import table_of
from seospider.core.page import Form, Shape
from seospider.index.document import Document, Line
from seospider.index.passages import Passages
from seospider.search.marking import Marker, Span

_NOT_ROWS = ("", Line.PARAGRAPH, Line.HEADING)


class _Row(NamedTuple):
    cells: list[str]  # each may have several lines
    is_header: bool


class Laid:
    """A passage with its table rows cut into cells, and its other text unchanged. `texts` has the
    text of each span."""

    def __init__(
        self, document: Document, passages: Passages, spans: Sequence[Span], texts: Sequence[str]
    ) -> None:
        lines = [
            line
            for (start, _), text in zip(spans, texts, strict=True)
            for line in _lines(document, passages, start, text)
        ]
        self._parts: list[str | list[_Row]] = []
        for run in ([*run] for _, run in groupby(lines, type)):
            rows = [one for one in run if isinstance(one, _Row)]
            self._parts.append(rows or "\n".join(map(str, run)))

    def markdown(self) -> str:
        """Markdown needs a header, which is left empty if the table has none."""

        def table(rows: list[_Row]) -> str:
            cells = [[""]] * (not rows[0].is_header) + [row.cells for row in rows]
            lines = (tuple(" ".join(cell.split()) for cell in row) for row in cells)
            return table_of([Form(Shape.ROW, cells=line) for line in lines])

        return "\n\n".join(one if isinstance(one, str) else table(one) for one in self._parts)

    def html(self, marker: Marker) -> str:
        def row_of(row: _Row) -> str:
            tag = "th" if row.is_header and all(row.cells) else "td"
            return "".join(f"<{tag}>{marker.whole(cell).html()}</{tag}>" for cell in row.cells)

        return "".join(
            marker.whole(one).html()
            if isinstance(one, str)
            else f"<table>{''.join(f'<tr>{row_of(row)}</tr>' for row in one)}</table>"
            for one in self._parts
        )


def _lines(document: Document, passages: Passages, start: int, text: str) -> Iterator[_Row | str]:
    first, outline = passages.folded(passages.text_start, start).count("\n"), document.outline
    number, row = sum(kind not in _NOT_ROWS for kind in outline[:first]), None
    for place, line in enumerate(text.split("\n"), first):
        if (kind := outline[place : place + 1]) in _NOT_ROWS:
            yield line
            continue
        counts, number, words = document.cells[number], number + 1, line.split()
        if sum(counts) != len(words):  # masking joins a number's groups, or it is part of a row
            counts = (1,) * len(words)
        bounds = pairwise([*accumulate(counts[:-1], initial=0), len(words)])
        cells = [" ".join(words[begin:end]) for begin, end in bounds]
        if row and kind == Line.MORE_OF_ROW:
            row.cells[:] = ("\n".join(filter(None, both)) for both in zip_longest(row.cells, cells))
        else:
            yield (row := _Row(cells, kind == Line.HEADER))
