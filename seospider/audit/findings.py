"""A finding, and the words for each kind."""

import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

Language = Literal["en", "zh"]
MOST_RELATED = 10


class FindingKind(StrEnum):
    """The most urgent first."""

    SITE_DOWN = "site-down"
    SITE_BLOCKED = "site-blocked"
    INCOMPLETE_LIST = "incomplete-list"
    EMPTY_COLUMN = "empty-column"
    DEAD_LINK = "dead-link"
    TRAP = "trap"
    JAVASCRIPT_ONLY = "javascript-only"
    HIDDEN_TEXT = "hidden-text"
    KEYWORD_STUFFING = "keyword-stuffing"
    CANONICAL_CONFLICT = "canonical-conflict"
    REDIRECT_CHAIN = "redirect-chain"
    ORPHAN = "orphan"
    MISSING_TITLE = "missing-title"
    DUPLICATE_CONTENT = "duplicate-content"
    DUPLICATE_TITLE = "duplicate-title"
    SLOW_PAGE = "slow-page"
    BLOCKED = "blocked"
    NOINDEX = "noindex"
    THIN_CONTENT = "thin-content"
    DEEP_PAGE = "deep-page"
    LONG_TITLE = "long-title"
    MISSING_DESCRIPTION = "missing-description"

    @property
    def severity(self) -> str:
        return str(_table()[self]["severity"])

    def wording(self, language: Language = "en") -> "Wording":
        return Wording(**_table()[self][language])


class Wording(NamedTuple):
    name: str
    evidence: str
    advice: str


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("kinds.toml").read_text("utf-8"))


@dataclass(frozen=True, slots=True)
class Finding:
    kind: FindingKind
    url: str  # the page at fault
    value: str = ""  # what was measured or seen
    related: tuple[str, ...] = ()  # the linking pages, the hops, or the pages that it repeats
    importance: float = 0.0  # orders the findings of one kind

    def evidence(self, language: Language = "en") -> str:
        return self.kind.wording(language).evidence.format(self.value)

    def as_dict(self, language: Language = "en") -> dict[str, Any]:
        return {
            "kind": self.kind,
            "severity": self.kind.severity,
            "url": self.url,
            "evidence": self.evidence(language),
            "related": self.related,
            "advice": self.kind.wording(language).advice,
        }
