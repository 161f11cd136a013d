"""CSV that Excel opens correctly, and in which no cell can run as a formula."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import TextIO

from seospider.audit.audit import Audit
from seospider.audit.wording import Language
from seospider.core.spreadsheets import LONGEST_CELL, cell

_COLUMNS = ("kind", "severity", "url", "evidence", "related", "advice", "page_count", "pages")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    file.write("\ufeff")  # without it, Excel reads Chinese in the system's own encoding
    # All quoted, or an Excel that splits at semicolons would start a new cell inside one.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([cell(row[column]) for column in columns] for row in rows)


def write_findings(file: TextIO, audit: Audit, language: Language) -> None:
    rows = (one.as_dict(language) | {"pages": _fitted(one.pages)} for one in audit.findings)
    write_csv(file, (*_COLUMNS, "change") if audit.comparison else _COLUMNS, rows)


def _fitted(urls: Sequence[str]) -> Sequence[str]:
    """As many whole ones as a cell holds, and then the number of the rest."""
    room = LONGEST_CELL - 100
    fitting = sum(end < room for end in accumulate(len(url) + 1 for url in urls))
    rest = len(urls) - fitting
    return [*urls[:fitting], f"… +{rest} (--json, --html)"] if rest else urls
