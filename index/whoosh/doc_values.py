"""Doc values: a fixed-width row for each page, which gives numpy a field of all pages at once.

The row has every exact field that holds a single value. A string is kept as its fingerprint.
"""

from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seospider.core.text import fingerprint
from seospider.index.analysis.documents import Analysed
from seospider.index.document import SINGLE_VALUED, Document, TermField, seconds_of

Columns = dict[str, NDArray[Any]]

MISSING = -(2**62)  # below every date, and safe to negate
ROW = np.dtype(
    [
        *((field.name, "?" if field.type is bool else "<i8") for field in SINGLE_VALUED),
        ("digest", "<i8"),
        *((field.value, "<i4") for field in TermField),  # the page's length in each
    ]
)


def row_of(document: Document, analysed: Analysed) -> tuple[int, ...]:
    values = (encode(getattr(document, field.name)) for field in SINGLE_VALUED)
    return (*values, document.digest(), *map(analysed.length, TermField))


def encode(value: str | int | datetime | None) -> int:
    if isinstance(value, str):
        return fingerprint(value)
    if isinstance(value, datetime):
        return seconds_of(value)
    return MISSING if value is None else value
