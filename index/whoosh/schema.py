"""The Whoosh schema. It names only Whoosh's own classes, so `open_dir` needs nothing else."""

from datetime import datetime, timedelta
from urllib.parse import urlsplit

import numpy as np
from whoosh import analysis, columns, fields

from seospider.core.page import PageType
from seospider.core.text import TOKEN, fingerprint
from seospider.index.document import STORED, Document, Field, Zone

# What ranking needs of every page at once: a fixed-width column that numpy reads in place.
DOC_VALUES = np.dtype(
    [
        ("id", "<i8"),
        ("digest", "<i8"),
        ("url", "<i8"),
        ("site", "<i8"),
        ("published", "<i8"),
        ("size", "<i4"),
        ("chars", "<i4"),
        ("words", "<i4"),
        ("filetype", "S4"),
        ("home", "?"),
        ("pictured", "?"),
        ("listing", "?"),
        ("address_only", "?"),
        ("forbidden", "?"),
    ]
)
UNDATED = -(2**62)


def seconds(moment: datetime) -> int:
    """A local date and time as a number. Pages state their own time, so zones play no part."""
    return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) // timedelta(seconds=1)


def doc_values_of(
    document: Document, terms: dict[Field, dict[Zone, list[str]]]
) -> tuple[object, ...]:
    def length(field: Field) -> int:
        return sum(len(terms[field].get(zone, ())) for zone in (Zone.TITLE, Zone.CONTENT))

    return (
        document.id,
        document.digest(),
        fingerprint(document.url),
        fingerprint(urlsplit(document.url).netloc),
        seconds(document.published) if document.published else UNDATED,
        document.size(),
        length(Field.CHARS),
        length(Field.WORDS),
        document.filetype,
        document.page_type == PageType.HOME,
        bool(document.images),
        document.page_type == PageType.LIST,
        document.address_only,
        document.forbidden,
    )


def make_schema() -> fields.Schema:
    return fields.Schema(
        chars=fields.TEXT(analysis.RegexTokenizer(TOKEN) | analysis.LowercaseFilter()),
        facets=fields.TEXT(analysis.SpaceSeparatedTokenizer()),
        words=fields.TEXT(analysis.SpaceSeparatedTokenizer()),
        doc_values=fields.COLUMN(columns.FixedBytesColumn(DOC_VALUES.itemsize)),
        **dict.fromkeys(STORED, fields.STORED),
    )
