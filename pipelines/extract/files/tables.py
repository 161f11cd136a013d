"""A table's row is one block, so that a name is found beside its number."""

from collections.abc import Iterable, Iterator

from seospider.core.page import TextBlock


def row(cells: Iterable[TextBlock]) -> Iterator[TextBlock]:
    """Nothing for an empty row."""
    if blocks := [block for block in cells if block.text]:
        emphasis = tuple(run for block in blocks for run in block.emphasis)
        yield TextBlock(" ".join(block.text for block in blocks), emphasis=emphasis)
