"""A passage with the rows of its tables as Markdown, which assistants read best."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from seospider.core.markdown import table_of
from seospider.core.page import Form, Shape
from seospider.index.document import Document, Line
from seospider.index.passages import Passages

_NOT_ROWS = ("", Line.PARAGRAPH, Line.HEADING)


class _Row(NamedTuple):
    form: Form
    is_header: bool


def as_markdown(
    document: Document, passages: Passages, spans: Sequence[tuple[int, int]], texts: Sequence[str]
) -> str:
    """Given the text of each span. All that is not in a table stays as it is."""
    lines = [
        line
        for (start, _), text in zip(spans, texts, strict=True)
        for line in _lines(document, passages, start, text)
    ]
    runs = ([*run] for _, run in groupby(lines, lambda line: isinstance(line, str)))
    return "\n\n".join(
        "\n".join(map(str, run))
        if isinstance(run[0], str)
        else _table([line for line in run if isinstance(line, _Row)])
        for run in runs
    )


def _table(rows: list[_Row]) -> str:
    """Markdown needs a header, which is left empty if the table has none."""
    return table_of(
        [Form(Shape.ROW, cells=("",))] * (not rows[0].is_header) + [row.form for row in rows]
    )


def _lines(document: Document, passages: Passages, start: int, text: str) -> Iterator[_Row | str]:
    first = passages.folded(passages.text_start, start).count("\n")
    outline = document.outline
    row = sum(kind not in _NOT_ROWS for kind in outline[:first])
    for number, line in enumerate(text.split("\n"), first):
        if (kind := outline[number : number + 1]) in _NOT_ROWS:
            yield line
            continue
        shape = Shape.MORE_OF_ROW if kind == Line.MORE_OF_ROW and number > first else Shape.ROW
        counts, row = document.cells[row], row + 1
        words = line.split()
        if sum(counts) != len(words):  # masking joins a number's groups, or it is part of a row
            counts = (1,) * len(words)
        bounds = pairwise([*accumulate(counts[:-1], initial=0), len(words)])
        cells = tuple(" ".join(words[begin:end]) for begin, end in bounds)
        yield _Row(Form(shape, cells=cells), kind == Line.HEADER)
