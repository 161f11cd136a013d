"""Doc values: a fixed-width row for each page, which gives numpy a field of all pages at once.

The row has every exact field that holds a single value. A string is kept as its fingerprint.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seospider.core.text import fingerprint
from seospider.index.document import SINGLE_VALUED, Document, TermField, seconds_of

DocValues = dict[str, NDArray[Any]]
Rows = NDArray[np.void]

MISSING = -(2**62)  # below every date, and safe to negate
TITLE = "title"  # the title zone of `chars` again, because Whoosh's own searcher knows no zones
INDEXED = tuple(sorted([*map(str, TermField), TITLE]))  # Whoosh's fields, which it wants sorted
DIGESTS = ["metadata digest", "text digest"]
WHOLE_LENGTHS = {field: f"{field} in all zones" for field in INDEXED}  # for Whoosh's own scoring
_OF_DOCUMENT = np.dtype(
    [
        *((field.name, "?" if field.type is bool else "<i8") for field in SINGLE_VALUED),
        *((name, "<i8") for name in DIGESTS),
    ]
)
# Then the page's length in each field: that of its title and content, and the whole.
_LENGTHS = [(name, "<i4") for name in (*map(str, TermField), *WHOLE_LENGTHS.values())]
ROW = np.dtype([*_OF_DOCUMENT.descr, *_LENGTHS])


def describe(rows: Rows, numbers: Sequence[int], documents: Sequence[Document]) -> None:
    """Fill in some rows, but for their lengths."""
    described = [
        (*(encode(getattr(document, field.name)) for field in SINGLE_VALUED), *document.digests())
        for document in documents
    ]
    rows[list(_OF_DOCUMENT.names or ())][numbers] = np.array(described, _OF_DOCUMENT)


def encode(value: str | int | datetime | None) -> int:
    if isinstance(value, str):
        return fingerprint(value)
    if isinstance(value, datetime):
        return seconds_of(value)
    return MISSING if value is None else value
