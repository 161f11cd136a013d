"""A table's row is one block, so that a name is found beside its number."""

from collections.abc import Iterable, Iterator

from seospider.core.page import Form, TextBlock


def row(cells: Iterable[Iterable[TextBlock]], table: int) -> Iterator[TextBlock]:
    """One block for a row, or none if it is empty. `table` tells one table from the next."""
    columns = {at: found for at, cell in enumerate(cells) if (found := [b for b in cell if b.text])}
    if columns:
        texts = {at: " ".join(block.text for block in blocks) for at, blocks in columns.items()}
        emphasis = tuple(run for blocks in columns.values() for b in blocks for run in b.emphasis)
        yield TextBlock(" ".join(texts.values()), emphasis=emphasis, form=Form.row(texts, table))
