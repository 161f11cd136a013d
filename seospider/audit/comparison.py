"""Comparing an audit with an earlier one. A finding is known by its kind and its URL."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from seospider.audit.findings import Change, Fact, Finding, FindingKind
from seospider.core.errors import InputError
from seospider.core.text_files import read_lines


class _Saved(msgspec.Struct):
    kind: str
    url: str
    related: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    change: str = ""


class Earlier(msgspec.Struct, dict=True):
    """What `audit --json` wrote, in this version or an older one."""

    sites: list[str]
    findings: list[_Saved]
    agent: str | None = None
    audited_at: str | None = None
    links: dict[str, int] = msgspec.field(default_factory=dict)

    @cached_property
    def dead_links(self) -> set[str]:
        return {one.url for one in self.findings if one.kind == FindingKind.DEAD_LINK}


@dataclass(frozen=True, slots=True)
class Comparison:
    audited_at: str | None  # of the earlier audit
    undecided: int  # its findings that this one was in no position to look for


def read_earlier(path: Path) -> Earlier:
    try:
        return msgspec.json.decode("\n".join(read_lines(path)), type=Earlier)
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} is not what `seospider audit --json` writes: {error}.") from None


def compare(
    findings: list[Finding], earlier: Earlier, can_tell: Callable[[Finding], bool]
) -> tuple[list[Finding], Comparison]:
    before = {(one.kind, one.url): one for one in _findings_of(earlier)}
    marked = [
        replace(one, change=Change.SAME if (one.kind, one.url) in before else Change.NEW)
        for one in findings
    ]
    for one in findings:
        before.pop((one.kind, one.url), None)
    fixed = [*filter(can_tell, before.values())]
    return marked + fixed, Comparison(earlier.audited_at, len(before) - len(fixed))


def _findings_of(earlier: Earlier) -> Iterable[Finding]:
    kinds = set(FindingKind)
    for saved in earlier.findings:
        addresses = (saved.url, *saved.related, *saved.pages)
        if saved.kind in kinds and saved.change != Change.FIXED and all(map(_is_url, addresses)):
            pages = saved.pages or saved.related * (saved.kind == FindingKind.DEAD_LINK)
            linked_from = () if pages == (saved.url,) else pages
            finding = Finding(FindingKind(saved.kind), saved.url, saved.facts, saved.related)
            yield replace(_sayable(finding), linked_from=linked_from, change=Change.FIXED)


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://")) and text.count("/") > 2


def _sayable(finding: Finding) -> Finding:
    """Another version may have had other phrases."""
    try:
        finding.evidence()
    except (LookupError, ValueError):
        return replace(finding, facts=())
    return finding
