"""What a sheet looks like as text, whichever format it came in."""

from collections.abc import Iterable, Iterator
from itertools import chain

from seospider.core.file_titles import useful
from seospider.core.page import Form, Role, TextBlock
from seospider.core.text import tidy

LAST_COLUMN = 2**14  # the most columns that a sheet can have


class Columns(set[int]):
    """The hidden columns of a sheet, counted from 0."""

    def hide(self, first: int, count: int) -> None:
        self.update(range(first, min(first + count, LAST_COLUMN)))

    def cover(self, first: int, count: int) -> bool:
        """Whether a cell of this width is wholly hidden."""
        return all(column in self for column in range(first, first + count))


def is_zero(size: str | None) -> bool:
    """Whether a row's height or a column's width is given, and leaves it no room."""
    return bool(size and not size.strip("0."))


def sheet(
    number: int,
    name: str,
    rows: Iterable[Iterable[tuple[int, str]]],
    floating: Iterable[TextBlock] = (),
) -> Iterator[TextBlock]:
    """A sheet's heading and rows. Each of `rows` gives the column and the text of its cells.

    `floating` is what lies over the cells, such as text boxes. An empty sheet gives nothing.
    """
    blocks = chain(filter(None, (_row(cells, number) for cells in rows)), floating)
    if first := next(blocks, None):
        if heading := useful(name):
            yield TextBlock(heading, Role.HEADING)
        yield first
        yield from blocks


def _row(cells: Iterable[tuple[int, str]], table: int) -> TextBlock | None:
    texts = {column: text for column, given in cells if given and (text := tidy(given))}
    return TextBlock(" ".join(texts.values()), form=Form.row(texts, table)) if texts else None
