"""What a search returns."""

from dataclasses import dataclass, field
from datetime import datetime

from seospider.core.page import Fields
from seospider.search.marking import Span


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
    duplicates: tuple[str, ...]  # the URLs of the pages that are collapsed into this hit
    has_snapshot: bool
    site_name: str
    category: str  # service, notice, news, policy, person or other
    column: str  # the section of its site
    fields: Fields  # further names and values, such as 文号
    fields_html: dict[str, str]  # the first few, shortened, escaped and marked
    pinned: bool  # `pins.txt` put it first
    missing: tuple[str, ...]  # the query's words that the page lacks

    def repeats_fields(self) -> bool:
        """Whether its snippet is taken from its fields, and `fields_html` has all of those."""
        shown = self.fields_html
        is_whole = len(shown) == len(self.fields) and all(v[-1:] != "…" for v in shown.values())
        return is_whole and self.snippet.startswith(tuple(f"{name}：" for name in self.fields))


@dataclass(frozen=True, slots=True)
class Passage:
    """Part of a page, in its own words, that makes sense alone."""

    text: str
    heading: str  # of the section that it is in, if that has one
    url: str
    title: str
    published: datetime | None
    score: float  # from 0 to 1: how likely it is to answer the query
    site_name: str
    column: str
    category: str
    fields: Fields
    text_html: str  # escaped, with <mark> around the matches


@dataclass(frozen=True, slots=True)
class Picture:
    url: str
    label: str  # its alt text or caption
    page_url: str


@dataclass(frozen=True, slots=True)
class Block:
    """Hits of one kind, to show with the first page of results."""

    kind: str  # site, documents, news or pictures
    hits: list[Hit]
    pictures: list[Picture] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Facets:
    """The total that choosing each value of a filter gives, the highest first."""

    sites: dict[str, int]
    filetypes: dict[str, int]
    site_names: dict[str, int]
    columns: dict[str, int]
    fields: dict[str, dict[str, int]]  # by name, the values that the best hits have
    categories: dict[str, int] = field(default_factory=dict)
    any_category: int = 0  # the total without a `category`
    files: int = 0  # the total with `category="file"`


@dataclass(frozen=True, slots=True)
class Card:
    """The owner's own answer."""

    title: str
    text: str
    links: dict[str, str]  # addresses by their labels


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    total: int
    page: int
    per_page: int
    hits: list[Hit]
    blocks: list[Block] = field(default_factory=list)
    suggestion: str | None = None  # a corrected query
    corrected: bool = False  # the query found little, so the hits are the suggestion's
    full_matches: int = 0  # how many of the hits have all the query's words
    unfiltered: int = 0  # the total without the filters
    synonyms: tuple[str, ...] = ()  # what was also searched for, and found
    facets: Facets | None = None  # if they were asked for
    answer: Passage | None = None  # if the query asks something, and a passage surely answers it
    withheld: bool = False  # the query has an ID or a card number, which the public cannot look up
    cards: list[Card] = field(default_factory=list)  # on the first page
    related: list[str] = field(default_factory=list)  # other searches, if they were asked for

    def repeats(self, block: Block) -> bool:
        """Whether the block has only what the first hits show anyway."""
        urls = [hit.url for hit in block.hits]
        return not block.pictures and urls == [hit.url for hit in self.hits[: len(urls)]]


@dataclass(frozen=True, slots=True)
class TextSnapshot:
    url: str
    title: str
    text: str  # the main content, one block a line
    published: datetime | None
    title_html: str = ""  # these two are escaped, with <mark> around a query's matches
    text_html: str = ""
    fields: Fields = field(default_factory=dict)
