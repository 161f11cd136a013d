"""The report's long lists, packed for its script to filter, sort and page through.

A URL or a piece of evidence recurs in many rows, and so does the list of pages that share a
template. Each is kept once, and a row holds its number.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from seospider.audit.audit import Audit
from seospider.audit.findings import Finding
from seospider.audit.rows import Row
from seospider.audit.wording import Language


def _own_part(finding: Finding) -> Finding:
    return replace(finding, facts=tuple(one for one in finding.facts if one not in finding.cause))


class Listings:
    def __init__(self, audit: Audit, language: Language) -> None:
        self._language = language
        self._texts: dict[str, int] = defaultdict(count().__next__)
        self._lists: dict[tuple[int, ...], int] = defaultdict(count().__next__)
        self._kinds = [*dict.fromkeys(row.first.group for row in audit.rows)]
        self._rows = [*map(self._packed, audit.rows)]

        weights = audit.overview.site_weights
        self.weight_parts = list(next(iter(weights.values()), ()))
        # The heaviest first: a site, then its parts in hundredths of the greatest weight.
        self.sites = [
            (site, [round(100 * weights[site][part], 2) for part in self.weight_parts])
            for site in sorted(weights, key=lambda site: -sum(weights[site].values()))
        ]

    def _list(self, texts: Iterable[str]) -> int:
        return self._lists[tuple(self._texts[text] for text in texts)]

    def _packed(self, row: Row) -> list[object]:
        """In the order in which report.js unpacks it."""
        first, language = row.first, self._language
        particular = (
            row.is_shared
            and not first.subject
            and any(one.facts != one.cause for one in row.findings)
        )
        return [
            self._kinds.index(first.group),
            first.change or "",
            len(row.findings),
            self._texts[row.subject],
            self._texts[row.evidence(language)],
            self._list(row.pages),
            self._list(_own_part(one).evidence(language) for one in row.findings if particular),
            self._list(url for url in first.related if not row.is_shared and url not in row.pages),
            round(row.importance, 1),
        ]

    def as_dict(self) -> dict[str, Any]:
        return {
            "kinds": [(k.kind, k.wording(self._language).name, k.severity) for k in self._kinds],
            "texts": [*self._texts],
            "lists": [*self._lists],
            "rows": self._rows,
            "sites": self.sites,
        }
