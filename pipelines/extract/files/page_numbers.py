"""Page numbers, and the headers and footers that they stand in."""

import re
from collections.abc import Iterable, Iterator

from seospider.core.page import TextBlock
from seospider.core.text import tidy

_BARE = re.compile(r"[-—–－· ]*\d{1,4}(?: ?/ ?\d+)?[-—–－· ]*")
# A field that Word has yet to fill in leaves the words without the number.
_LABELLED = re.compile(
    r"(?:[第共] ?\d* ?[页頁][,，/ ]*){1,2}|\bpage \d+(?: of \d+)?|(?<!\S)[-—] ?\d{0,4} ?[-—](?!\S)",
    re.IGNORECASE,
)


def without_page_number(line: str) -> str:
    """A line of a header or a footer, less its page number."""
    return "" if _BARE.fullmatch(line) else tidy(_LABELLED.sub(" ", line))


def margin_text(blocks: Iterable[TextBlock]) -> Iterator[TextBlock]:
    """The distinct lines of some headers or footers, which every section may repeat."""
    lines = dict.fromkeys(without_page_number(block.text) for block in blocks)
    return map(TextBlock, filter(None, lines))
