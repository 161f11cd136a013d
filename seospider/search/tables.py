"""A passage with the rows of its tables as Markdown, which assistants read best."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from seospider.core.markdown import table_of
from seospider.core.page import Form, Shape
from seospider.index.document import Document, Line
from seospider.index.passages import Passages

_NOT_ROWS = ("", Line.PARAGRAPH, Line.HEADING)


def as_markdown(
    document: Document, passages: Passages, spans: Sequence[tuple[int, int]], texts: Sequence[str]
) -> str:
    """Given the text of each span. All that is not in a table stays as it is."""
    lines = [
        line
        for (start, _), text in zip(spans, texts, strict=True)
        for line in _lines(document, passages, start, text)
    ]
    runs = ([*run] for _, run in groupby(lines, type))
    return "\n\n".join(
        table_of([line for line in run if isinstance(line, Form)])
        if isinstance(run[0], Form)
        else "\n".join(map(str, run))
        for run in runs
    )


def _lines(document: Document, passages: Passages, start: int, text: str) -> Iterator[Form | str]:
    first = passages.folded(passages.text_start, start).count("\n")
    outline = document.outline
    row = sum(kind not in _NOT_ROWS for kind in outline[:first])
    for number, line in enumerate(text.split("\n"), first):
        if (kind := outline[number : number + 1]) in _NOT_ROWS:
            yield line
            continue
        shape = Shape.MORE_OF_ROW if kind == Line.MORE_OF_ROW else Shape.ROW
        counts, row = document.cells[row], row + 1
        words = line.split()
        if sum(counts) != len(words):  # masking joins a number's groups, or it is part of a row
            counts = (1,) * len(words)
        bounds = pairwise([*accumulate(counts[:-1], initial=0), len(words)])
        yield Form(shape, cells=tuple(" ".join(words[begin:end]) for begin, end in bounds))
