"""What a sheet looks like as text, whichever format it came in."""

from collections.abc import Iterable, Iterator
from itertools import chain

from seospider.core.page import Role, TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.titles import useful


def sheet(
    name: str, rows: Iterable[Iterable[str]], floating: Iterable[TextBlock] = ()
) -> Iterator[TextBlock]:
    """`floating` is what lies over the cells, such as text boxes. An empty sheet gives nothing."""
    lines = (tidy(" ".join(cells)) for cells in rows)
    blocks = chain(map(TextBlock, filter(None, lines)), floating)
    if first := next(blocks, None):
        if heading := useful(name):
            yield TextBlock(heading, Role.HEADING)
        yield first
        yield from blocks
