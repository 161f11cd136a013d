"""Putting findings in order, and making one row of those that one template causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from seospider.audit.findings import Change, Finding, Group
from seospider.audit.wording import Language
from seospider.core.urls import site_of

EXAMPLES = 3  # rows of each kind in a summary


@dataclass(frozen=True, slots=True)
class Row:
    findings: tuple[
        Finding, ...
    ]  # of one group and change, with one cause; the most important first

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def is_shared(self) -> bool:
        return len(self.findings) > 1

    @property
    def subject(self) -> str:
        """What it is about: a URL, a site's template, or where hidden links lead."""
        return self.first.subject or (site_of(self.first.url) if self.is_shared else self.first.url)

    @property
    def pages(self) -> tuple[str, ...]:
        return tuple(one.url for one in self.findings) if self.is_shared else self.first.pages

    @property
    def importance(self) -> float:
        return sum(one.importance for one in self.findings)

    def evidence(self, language: Language) -> str:
        first = self.first
        is_cut = self.is_shared and not first.subject
        return (replace(first, facts=first.cause) if is_cut else first).evidence(language)


def in_rows(findings: Iterable[Finding]) -> list[Row]:
    """The most urgent kinds first. Among equals, what touches the most pages and PageRank."""
    groups, gravest = defaultdict(list), lambda one: (one.group.urgency, -one.importance, one.url)
    for one in sorted(findings, key=gravest):
        cause = one.subject or (site_of(one.url), one.severity, one.cause or one.url)
        groups[one.kind, one.change, cause].append(one)
    rows, touched = [Row(tuple(group)) for group in groups.values()], Counter[Group]()
    for row in rows:
        touched[row.first.group] += round(row.importance) * row.first.is_open

    def place(row: Row) -> tuple[object, ...]:
        first, group = row.first, row.first.group
        state = not first.is_open, first.change is Change.UNCHECKED
        return state, group.urgency, -touched[group], group, -round(row.importance, 3), first.url

    return sorted(rows, key=place)


def open_rows(rows: Iterable[Row]) -> dict[Group, list[Row]]:
    """Those that this audit has found."""
    grouped = defaultdict(list)
    for row in rows:
        if row.first.is_open:
            grouped[row.first.group].append(row)
    return dict(grouped)


def count_in(rows: Iterable[Row]) -> int:
    return sum(len(row.findings) for row in rows)
