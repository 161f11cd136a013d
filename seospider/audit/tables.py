"""An audit's findings as CSV."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TextIO

from seospider.audit.audit import Audit
from seospider.audit.findings import Finding
from seospider.audit.wording import Language, words
from seospider.core.spreadsheets import LONGEST_CELL, write_csv

_COLUMNS = ("kind", "severity", "url", "evidence", "related", "advice", "page_count", "pages")


def write_findings(file: TextIO, audit: Audit, language: Language) -> None:
    wording = words(language)
    columns = {
        name: wording["csv"][name] for name in (*_COLUMNS, *["change"] * bool(audit.comparison))
    }

    def row(finding: Finding) -> dict[str, object]:
        cells = finding.as_dict(language) | {"pages": _fitted(finding.pages)}
        if language != "en":
            cells["kind"] = finding.group.wording(language).name
            cells |= {
                name: wording[name].get(str(cells.get(name))) for name in ("severity", "change")
            }
        return {heading: cells[name] for name, heading in columns.items()}

    write_csv(file, [*columns.values()], map(row, audit.listed))


def _fitted(urls: Sequence[str]) -> Sequence[str]:
    """As many whole ones as a cell holds, and then the number of the rest."""
    room = LONGEST_CELL - 100
    fitting = sum(end < room for end in accumulate(len(url) + 1 for url in urls))
    rest = len(urls) - fitting
    return [*urls[:fitting], f"… +{rest} (--json, --html)"] if rest else urls
