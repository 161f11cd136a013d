"""Comparing an audit with an earlier one.

A check says of a URL that it has a fault, or that it is `Well`, or nothing if it could not look. An
earlier finding is fixed only if its own check has said `Well`, under the same settings and of a
copy that was fetched later. One that is neither found again nor fixed is unchecked.
"""

import time
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import msgspec

from seospider.audit.findings import Change, Fact, Finding, FindingKind, Severity, Well
from seospider.audit.survey import Survey
from seospider.core.domains import domain_of
from seospider.core.errors import InputError
from seospider.core.text_files import read_lines
from seospider.core.urls import site_of
from seospider.store.states import Reason

CARRIED_FOR = 90 * 86400  # seconds for which an unchecked finding is handed on to later audits


class _Saved(msgspec.Struct):
    kind: str
    url: str
    severity: Severity | None = None
    subject: str = ""
    related: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    change: str = ""
    checked_at: datetime | None = None


class Earlier(msgspec.Struct):
    """What `audit --json` wrote, in this version or an older one."""

    sites: list[str]
    findings: list[_Saved]
    unchecked: list[_Saved] = []
    agent: str | None = None
    audited_at: datetime | None = None
    terms: dict[str, str] = {}


@dataclass(frozen=True, slots=True)
class Comparison:
    audited_at: str | None  # of the earlier audit
    undecided: int  # its findings that this one was in no position to look for


def read_earlier(path: Path) -> Earlier:
    try:
        return msgspec.json.decode("\n".join(read_lines(path)), type=Earlier)
    except msgspec.MsgspecError as error:
        raise InputError(
            f"{path} is not what `seospider audit --json` writes: {error}. Give --compare an"
            " intact report, or delete this one from a --per-site folder to start afresh."
        ) from None


class Comparer:
    def __init__(self, survey: Survey, earlier: Earlier, terms: Mapping[FindingKind, str]) -> None:
        """`terms` has the settings that each kind's check depends on, unless they are the usual."""
        self._survey, self._earlier = survey, earlier
        self.before = [one for one in _findings_of(earlier) if any(map(survey.covers, one.pages))]
        old_terms = {FindingKind.BLOCKED: earlier.agent or ""} | earlier.terms
        self._unlike = {kind for kind, now in terms.items() if now != old_terms.get(kind, "")}
        self._wells: dict[tuple[FindingKind, str], list[Well]] = {
            (one.kind, url): [] for one in self.before for url in (one.url, self._end_of(one.url))
        }

    def _end_of(self, address: str) -> str:
        url = self._survey.get(address)
        return self._survey.store.urls.hops(url)[-1].url if url else address

    def leave_out(self, subjects: Container[str]) -> None:
        self.before = [one for one in self.before if one.subject not in subjects]

    def note(self, well: Well) -> None:
        self._wells.get((well.kind, well.url), []).append(well)

    def compare(self, findings: list[Finding], down: set[str]) -> tuple[list[Finding], Comparison]:
        """Nothing is fixed on the sites that are `down`."""
        known, found = ({one.identity for one in each} for each in (self.before, findings))
        now = [replace(f, change=self._change_of(f, f.identity in known)) for f in findings]
        for one in (one for one in self.before if one.identity not in found):
            is_up = down.isdisjoint(map(site_of, (one.url, *one.pages)))
            is_fixed = is_up and one.kind not in self._unlike and self._is_well(one)
            now.append(replace(one, change=Change.FIXED if is_fixed else Change.UNCHECKED))
        when = self._earlier.audited_at
        unchecked = sum(one.change is Change.UNCHECKED for one in now)
        return now, Comparison(when.isoformat() if when else None, unchecked)

    def _change_of(self, finding: Finding, is_known: bool) -> Change:
        is_outdated = finding.kind.is_of_a_page and finding.url in self._survey.outdated
        return Change.NEW if not is_known else Change.UNCHECKED if is_outdated else Change.SAME

    def _is_well(self, finding: Finding) -> bool:
        """A page's faults go with it, or move to where it redirects."""
        survey, end = self._survey, self._end_of(finding.url)
        wells, since = [*self._wells[finding.kind, finding.url]], (finding.checked_at or 0) + 0.001
        if finding.kind.is_of_a_page and (url := survey.get(end)) and survey.read_at(finding.url):
            if survey.says_little(url) and not survey.is_watched_since(url, since):
                return False
            gone = url.reason is Reason.GONE
            wells += [Well(finding.kind, end)] if gone else self._wells[finding.kind, end]
        return any(
            (well.at or survey.read_at(well.url) or 0) > since and not well.doubts(finding)
            for well in wells
        )


def _findings_of(earlier: Earlier) -> Iterator[Finding]:
    kinds, oldest = set(FindingKind), time.time() - CARRIED_FOR
    carried = (s for s in earlier.unchecked if s.checked_at and s.checked_at.timestamp() > oldest)
    for saved in (*earlier.findings, *carried):
        addresses = (saved.url, *saved.related, *saved.pages)
        if saved.kind in kinds and saved.change != Change.FIXED and all(map(_is_url, addresses)):
            pages = saved.pages or saved.related * (saved.kind == FindingKind.DEAD_LINK)
            when = saved.checked_at or earlier.audited_at
            finding = Finding(
                FindingKind(saved.kind),
                saved.url,
                saved.facts,
                saved.related,
                linked_from=() if pages == (saved.url,) else pages,
                subject=saved.subject or next(_destinations(saved.facts), ""),
                grade=saved.severity,
                checked_at=when.timestamp() if when else None,
            )
            yield _sayable(finding)


def _destinations(facts: Iterable[Fact]) -> Iterator[str]:
    """An older version gave a hidden link no subject."""
    return (domain_of(site_of(f[-1])) for f in facts if f[:1] == ("link",) and _is_url(f[-1]))


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://")) and text.count("/") > 2


def _sayable(finding: Finding) -> Finding:
    """Another version may have had other phrases."""
    try:
        finding.evidence()
    except (LookupError, ValueError):
        return replace(finding, facts=())
    return finding
