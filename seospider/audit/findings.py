"""What a check says: a finding, with its kind, its evidence and the pages to edit, or all well."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from seospider.audit.wording import Language, fill, table

MOST_RELATED = 10


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Wording(NamedTuple):
    name: str
    advice: str


class FindingKind(StrEnum):
    SITE_DOWN = "site-down"
    SITE_BLOCKED = "site-blocked"
    PERSONAL_DATA = "personal-data"
    HIDDEN_TEXT = "hidden-text"
    WATCHWORD = "watchword"
    INCOMPLETE_LIST = "incomplete-list"
    EMPTY_COLUMN = "empty-column"
    DEAD_LINK = "dead-link"
    TRAP = "trap"
    JAVASCRIPT_ONLY = "javascript-only"
    KEYWORD_STUFFING = "keyword-stuffing"
    CANONICAL_CONFLICT = "canonical-conflict"
    STALE_HOME = "stale-home"
    STALE_COLUMN = "stale-column"
    MIXED_CONTENT = "mixed-content"
    TWIN = "twin"
    REDIRECT_CHAIN = "redirect-chain"
    ORPHAN = "orphan"
    MISSING_TITLE = "missing-title"
    MISSING_VIEWPORT = "missing-viewport"
    DUPLICATE_CONTENT = "duplicate-content"
    DUPLICATE_TITLE = "duplicate-title"
    STRUCTURED_DATA = "structured-data"
    HREFLANG = "hreflang"
    SLOW_PAGE = "slow-page"
    BLOCKED = "blocked"
    NOINDEX = "noindex"
    REDIRECTED_LINK = "redirected-link"
    DEAD_FRAGMENT = "dead-fragment"
    THIN_CONTENT = "thin-content"
    PAGE_CUT = "page-cut"
    DEEP_PAGE = "deep-page"
    LONG_TITLE = "long-title"
    MISSING_H1 = "missing-h1"
    MISSING_ALT = "missing-alt"
    MISSING_DESCRIPTION = "missing-description"
    DUPLICATE_DESCRIPTION = "duplicate-description"

    @property
    def severity(self) -> Severity:
        return Severity(table("kinds")[self]["severity"])

    @property
    def is_of_a_page(self) -> bool:
        """Rather than of a link or a site."""
        return not table("kinds")[self].get("of_an_address")

    @property
    def phrases(self) -> dict[str, dict[str, Any]]:
        phrases: dict[str, dict[str, Any]] = table("kinds")[self]["evidence"]
        return phrases

    def wording(self, language: Language = "en") -> Wording:
        return Wording(*(table("kinds")[self][part][language] for part in Wording._fields))


class Group(NamedTuple):
    """The findings that share a heading and its advice."""

    kind: FindingKind
    severity: Severity

    @property
    def urgency(self) -> tuple[int, int]:
        """The most urgent is the lowest."""
        return list(Severity).index(self.severity), -table("kinds")[self.kind].get("precedence", 0)

    def wording(self, language: Language = "en") -> Wording:
        own = table("kinds")[self.kind].get(self.severity, {})
        return self.kind.wording(language)._replace(**{k: v[language] for k, v in own.items()})


class Change(StrEnum):
    """Since an earlier audit."""

    NEW = "new"
    SAME = "same"
    FIXED = "fixed"
    UNCHECKED = "unchecked"


# One sentence of evidence: the name of a phrase of the kind's, then the values for its braces.
Fact = tuple[str, ...]


def fact(phrase: str, *values: object) -> Fact:
    return phrase, *(f"{value:,}" if isinstance(value, int) else str(value) for value in values)


@dataclass(frozen=True, slots=True)
class Finding:
    kind: FindingKind
    url: str  # what is at fault
    facts: tuple[Fact, ...] = ()
    related: tuple[str, ...] = ()  # a few linking pages, the hops, or the pages that it repeats
    linked_from: tuple[str, ...] = ()  # every one, where it is the links that need mending
    importance: float = 0.0  # the number of its `pages`, plus their PageRank
    change: Change | None = None
    subject: str = ""  # what tells it from others of its kind on one page
    grade: Severity | None = None  # if its evidence gives it another severity than its kind's
    checked_at: float | None = None  # when that evidence was fetched

    @property
    def identity(self) -> tuple[FindingKind, str, str]:
        return self.kind, self.url, self.subject

    @property
    def severity(self) -> Severity:
        return self.grade or self.kind.severity

    @property
    def group(self) -> Group:
        return Group(self.kind, self.severity)

    @property
    def is_open(self) -> bool:
        """Whether this audit has found it."""
        return self.change not in (Change.FIXED, Change.UNCHECKED)

    @property
    def pages(self) -> tuple[str, ...]:
        """All the pages to edit."""
        return self.linked_from or (self.url,)

    @property
    def cause(self) -> tuple[Fact, ...]:
        """What it has in common with the findings that the same template gives on other pages."""
        return tuple(one for one in self.facts if self.kind.phrases[one[0]].get("shared"))

    def evidence(self, language: Language = "en") -> str:
        phrases = self.kind.phrases
        sentences = (fill(phrases[name][language], language, *rest) for name, *rest in self.facts)
        return " ".join(sentences).replace("。 ", "。")

    def as_dict(self, language: Language = "en") -> dict[str, Any]:
        return {
            "kind": self.kind,
            "severity": self.severity,
            "url": self.url,
            "evidence": self.evidence(language),
            "related": self.related,
            "advice": self.group.wording(language).advice,
            "page_count": len(self.pages),
            "pages": self.pages,
            **({"change": self.change} if self.change else {}),
            **({"subject": self.subject} if self.subject else {}),
            "checked_at": self.checked_at
            and datetime.fromtimestamp(self.checked_at).astimezone().isoformat(),
            "facts": self.facts,
        }


class Well(NamedTuple):
    """A check has looked at a URL for one kind of fault."""

    kind: FindingKind
    url: str
    doubts: Callable[[Finding], object] = lambda _: (
        False
    )  # whether this one may only be out of sight
    at: float | None = None  # when what it looked at was fetched, if that is not the URL's page


Verdict = Finding | Well


def verdict(kind: FindingKind, url: str, facts: Iterable[Fact]) -> Verdict:
    return Finding(kind, url, found) if (found := tuple(facts)) else Well(kind, url)
