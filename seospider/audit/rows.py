"""Putting findings in order, and making one row of those that one template causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from seospider.audit.findings import Change, Finding, FindingKind
from seospider.audit.wording import Language
from seospider.core.urls import site_of

EXAMPLES = 3  # rows of each kind in a summary


@dataclass(frozen=True, slots=True)
class Row:
    findings: tuple[Finding, ...]  # of one kind, site, cause and change; the most important first

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def is_shared(self) -> bool:
        return len(self.findings) > 1

    @property
    def pages(self) -> tuple[str, ...]:
        return tuple(one.url for one in self.findings) if self.is_shared else self.first.pages

    @property
    def importance(self) -> float:
        return sum(one.importance for one in self.findings)

    def evidence(self, language: Language) -> str:
        first = self.first
        return (replace(first, facts=first.cause) if self.is_shared else first).evidence(language)


def in_rows(findings: Iterable[Finding]) -> list[Row]:
    """The most urgent kinds first. Among equals, what touches the most pages and PageRank."""
    groups = defaultdict(list)
    for one in sorted(findings, key=lambda one: (-one.importance, one.url)):
        groups[one.kind, one.change, site_of(one.url), one.cause or one.url].append(one)
    rows, touched = [Row(tuple(group)) for group in groups.values()], Counter[FindingKind]()
    for row in rows:
        touched[row.first.kind] += 0 if row.first.change is Change.FIXED else round(row.importance)

    def place(row: Row) -> tuple[object, ...]:
        kind, is_fixed = row.first.kind, row.first.change is Change.FIXED
        return (
            is_fixed,
            kind.urgency,
            -touched[kind],
            kind,
            -round(row.importance, 3),
            row.first.url,
        )

    return sorted(rows, key=place)


def open_rows(rows: Iterable[Row]) -> dict[FindingKind, list[Row]]:
    """Those that have not been fixed, by kind."""
    by_kind = defaultdict(list)
    for row in rows:
        if row.first.change is not Change.FIXED:
            by_kind[row.first.kind].append(row)
    return dict(by_kind)
