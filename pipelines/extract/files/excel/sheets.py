"""What a sheet looks like as text, whichever format it came in."""

from collections.abc import Iterable, Iterator
from itertools import chain

from seospider.core.page import Form, Role, TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.titles import useful


def sheet(
    number: int,
    name: str,
    rows: Iterable[Iterable[tuple[int, str]]],
    floating: Iterable[TextBlock] = (),
) -> Iterator[TextBlock]:
    """A row has the column and the text of each cell.

    `floating` is what lies over the cells, such as text boxes. An empty sheet gives nothing.
    """
    blocks = chain(filter(None, (_row(cells, number) for cells in rows)), floating)
    if first := next(blocks, None):
        if heading := useful(name):
            yield TextBlock(heading, Role.HEADING)
        yield first
        yield from blocks


def _row(cells: Iterable[tuple[int, str]], table: int) -> TextBlock | None:
    texts, last = dict[int, str](), -1
    for column, given in cells:
        last = max(column, last + 1)
        if given and (text := tidy(given)):
            texts[last] = text
    return TextBlock(" ".join(texts.values()), form=Form.row(texts, table)) if texts else None
