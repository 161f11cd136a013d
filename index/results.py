"""What a search returns."""

from dataclasses import dataclass
from datetime import datetime

from seospider.index.snippets import Span


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float
    published: datetime | None
    filetype: str
    highlights: tuple[Span, ...]  # (start, end) in `snippet`
    title_highlights: tuple[Span, ...]
    snippet_html: str  # escaped, with <mark> around the matches
    title_html: str
    parts: dict[str, float]  # they add up to `score`
    address_only: bool  # the spider could not read the page
    duplicates: tuple[str, ...]  # the addresses of the copies that are folded into this hit


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    total: int
    page: int
    per_page: int
    hits: list[Hit]
    suggestion: str | None = None
