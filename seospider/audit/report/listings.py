"""The report's long lists, packed for its script to page through.

A URL or a piece of evidence recurs in many findings, so each text is kept once and a row holds
its number. That also lets the filter test each text once.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from seospider.audit.audit import Audit
from seospider.audit.findings import FindingKind, Language
from seospider.core.urls import readable

PAGE_SIZE = 10  # rows; keeps all the kinds together to a few thousand elements


class Listings:
    def __init__(self, audit: Audit, language: Language, states: Mapping[str, str]) -> None:
        """`states` translates what a canonical conflict says of the canonical page."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = defaultdict(list)
        for finding in audit.findings:
            if finding.kind is FindingKind.CANONICAL_CONFLICT:
                finding = replace(finding, value=states.get(finding.value, finding.value))
            texts = (finding.url, finding.evidence(language), *finding.related)
            rows[finding.kind].append([numbers[text] for text in texts])
        self.texts = [readable(text) for text in numbers]
        # A row is the URL, the evidence, then the related URLs.
        self.findings = {kind: rows[kind] for kind in FindingKind if kind in rows}

        weights = audit.overview.site_weights
        self.weight_parts = list(next(iter(weights.values()), ()))
        # The heaviest first: a site, then its parts in hundredths of the greatest weight.
        self.sites = [
            (site, [round(100 * weights[site][part], 2) for part in self.weight_parts])
            for site in sorted(weights, key=lambda site: -sum(weights[site].values()))
        ]

    def texts_of(self, row: list[int]) -> list[str]:
        return [self.texts[number] for number in row]
