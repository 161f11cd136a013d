"""An audit's findings as CSV."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TextIO

from seospider.audit.audit import Audit
from seospider.audit.wording import Language
from seospider.core.spreadsheets import LONGEST_CELL, write_csv

_COLUMNS = ("kind", "severity", "url", "evidence", "related", "advice", "page_count", "pages")


def write_findings(file: TextIO, audit: Audit, language: Language) -> None:
    rows = (one.as_dict(language) | {"pages": _fitted(one.pages)} for one in audit.findings)
    write_csv(file, (*_COLUMNS, "change") if audit.comparison else _COLUMNS, rows)


def _fitted(urls: Sequence[str]) -> Sequence[str]:
    """As many whole ones as a cell holds, and then the number of the rest."""
    room = LONGEST_CELL - 100
    fitting = sum(end < room for end in accumulate(len(url) + 1 for url in urls))
    rest = len(urls) - fitting
    return [*urls[:fitting], f"… +{rest} (--json, --html)"] if rest else urls
