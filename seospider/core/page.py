"""What was read from a page."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import NamedTuple

from seospider.core.text import tidy

READERS = 3  # raise it to have the next crawl read all snapshots again
MAX_TEXT = 2_000_000  # characters read from one page or file
MAX_LINKS = 10_000  # links read from one page
MAX_LABEL = 300  # characters of a title, an anchor, keywords or a description
MAX_IMAGES = 10  # images kept from one page
MAX_COLUMNS = 100  # of a table
MAX_SCANS = 50  # pictures of one notice that are read by OCR
Fields = dict[str, str | list[str]]


class PageType(StrEnum):
    HOME = "home"
    LIST = "list"
    TOPIC = "topic"
    CONTENT = "content"


class Role(IntEnum):
    CONTENT = 0
    HEADING = 1  # part of the content
    ASIDE = 2  # on the page, outside the content


class Label(IntEnum):
    """What a line is. Those after `CREDIT` are boilerplate. Stored pages hold these numbers."""

    CONTENT = 0
    HEADING = 1
    ROW = 2  # of a table
    CREDIT = 3  # reads as a byline, yet may be the point of the page, as 作者：张三 may
    BYLINE = 4
    COUNTER = 5  # a count of views, alone or in a byline
    BREADCRUMB = 6
    PAGER = 7
    NEIGHBOUR = 8  # the way to the previous or the next article
    RELATED = 9  # the heading over links to other articles
    MENU = 10
    CONTROL = 11  # a button, a separator or an end mark
    LEGAL = 12  # a disclaimer, or a line of the footer
    TEASER = 13  # the opening words of another page, under a link to it


class Origin(IntEnum):
    """Where a block's text came from."""

    SNAPSHOT = 0
    USER = 1  # a pipeline or a spider of the user's
    LATER_PAGE = 2  # one that a browser turned to, at the same address
    OCR = 3
    WITH_HIDDEN = 4  # the file again with its hidden parts, which the audit adds and never stores


class Region(IntEnum):
    """Where a link stands."""

    CONTENT = 0
    ASIDE = 1
    NAVIGATION = 2  # a header, a menu or a footer


class LinkKind(IntEnum):
    """What a link is for."""

    PLAIN = 0
    PAGER = 1  # to another page of the same list
    GUESS = 2  # the same, but taken from a script and shown to no visitor, so it may not exist
    EMBEDDED = 3  # to what is shown inside the page


class Obstacle(StrEnum):
    """What was served in place of the page."""

    LOGIN = "login"
    CAPTCHA = "captcha"
    JAVASCRIPT = "needs JavaScript"
    GONE = "gone"  # a soft 404: status 200, but the text says that the page is gone


class Shape(IntEnum):
    PARAGRAPH = 0
    HEADING = 1
    ITEM = 2
    MORE_OF_ITEM = 3  # a further paragraph of the item above
    CODE = 4
    ROW = 5
    MORE_OF_ROW = 6  # a further line in the cells of the row above


class Form(NamedTuple):
    """What a block is in the structure of its document."""

    shape: Shape
    level: int = 0  # of a heading or an item, from 1
    number: int | None = None  # an item's number, or an id for a row's table or a block of code
    cells: tuple[str, ...] = ()
    lead: str = ""  # an item's label that is not its `number`, such as b.
    verbatim: str = ""  # a line of code with its own spacing, if its text has lost that

    @classmethod
    def row(cls, texts: Mapping[int, str], table: int, *, continued: bool = False) -> "Form":
        """A row, from its cells' texts by column. Cells past `MAX_COLUMNS` join the last."""
        cells = [""] * min(max(texts, default=0) + 1, MAX_COLUMNS)
        for column, text in texts.items():
            place = min(column, MAX_COLUMNS - 1)
            cells[place] = f"{cells[place]} {text}" if cells[place] else text
        return cls(Shape.MORE_OF_ROW if continued else Shape.ROW, 0, table, tuple(cells))


class TextBlock(NamedTuple):
    """A paragraph, a heading, a list item or a table row: one line of text."""

    text: str
    role: Role = Role.CONTENT
    emphasis: tuple[str, ...] = ()  # the runs in bold, italic, larger or coloured type
    words: str | None = None  # filled in by the segment stage
    origin: Origin = Origin.SNAPSHOT
    form: Form | None = None  # None for a paragraph
    place: str = ""  # the class or id of the nearest element around it that has one
    label: Label | None = None  # None until `core.labels.labelled` has seen it


class Link(NamedTuple):
    url: str
    anchor: str = ""
    region: Region = Region.CONTENT
    nofollow: bool = False
    kind: LinkKind = LinkKind.PLAIN


class Image(NamedTuple):
    url: str
    label: str  # its alt text, or else its caption, if it has either


class Source(StrEnum):
    """Where a page's title, date, text, column or site's name came from."""

    NONE = ""
    RULE = "sites.toml"
    USER = "your own code, or import"
    META = "a meta tag"
    DATA = "structured data"
    TITLE_TAG = "<title>"
    HEADLINE = "the headline"
    BYLINE = "a line near the headline or the text"
    ADDRESS = "the URL"
    CMS = "the content box of its CMS"
    PROSE = "the box with the most prose"
    ROWS = "the rows of its list"
    FILE = "the file"
    FILE_NAME = "the file's name"
    BREADCRUMB = "the breadcrumb"
    LINKS = "the text of the links to it"
    LIST = "the list that links to it"
    NOTICE = "the notice that it is attached to"
    SITE = "its site's home page, titles and links"


class Sources(NamedTuple):
    title: Source = Source.NONE
    published: Source = Source.NONE
    text: Source = Source.NONE
    column: Source = Source.NONE
    site_name: Source = Source.NONE


class Match(NamedTuple):
    """Whether one of the selectors in `sites.toml` found anything."""

    setting: str
    selector: str
    found: bool


class Scripted(StrEnum):
    """What a page that has some text of its own leaves to its scripts."""

    NOTHING = ""
    PERHAPS = "perhaps"  # it is bare, and only a browser can tell whether it stays so
    CONTENT = "content"  # its rows, their links or its text
    PAGER = "pager"


class Paging(NamedTuple):
    """What a list says of its size, and how much of it was seen at this address."""

    items: int = 0  # as stated; 0 if it does not say
    pages: int = 0
    pages_read: int = 1
    scripted: Scripted = Scripted.NOTHING  # what scripts hold that has not been seen
    trouble: str = ""  # why a browser did not see that
    partial: bool = False  # the links that it had before are still on its later pages


NO_PAGING, NO_SOURCES = Paging(), Sources()
_ASIDE = Role.ASIDE  # reading a member of an enum costs as much as a call


@dataclass(frozen=True, slots=True)
class Page:
    title: str = ""  # the headline
    blocks: tuple[TextBlock, ...] = ()
    keywords: str = ""
    description: str = ""
    published: datetime | None = None
    source: str = ""  # whom its 来源 line credits
    canonical: str | None = None
    page_type: PageType = PageType.CONTENT
    filetype: str = "html"
    links: tuple[Link, ...] = ()  # in the order in which they stand
    paging: Paging = NO_PAGING
    feeds: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()  # where its forms lead
    redirect: str | None = None  # where it sends a browser, having no content of its own
    obstacle: Obstacle | None = None
    rendered: bool = False  # it came as an empty shell, and was read from a browser
    edition: int = 0  # the version of the dictionary that its words were cut with
    robots: frozenset[str] = frozenset()  # noindex, nofollow, noarchive
    html_title: str = ""  # the whole <title>
    file_name: str = ""  # the name in its Content-Disposition header
    images: tuple[Image, ...] = ()  # the first in the content, those with a label first
    scans: tuple[str, ...] = ()  # addresses of what only OCR can read: its pictures, or itself
    encoding: str = "utf-8"  # the encoding that its bytes were decoded with
    site_name: str = ""  # what its site is called
    column: str = ""  # the section of its site that it stands in
    fields: tuple[tuple[str, str], ...] = ()  # further names and values, such as 文号
    lists: tuple[str, ...] = ()  # the names in `fields` that have a list of values
    category: str = ""  # if its record gives one
    heading: str = ""  # a fallback title, in case `title` proves to be the site's name
    sources: Sources = NO_SOURCES
    rules: int = 0  # a fingerprint of the selectors that it was read with
    matches: tuple[Match, ...] = ()
    words: tuple[str, ...] | None = None  # to index in place of jieba's, if a pipeline gave others
    cut: str = ""  # what a limit kept us from reading, in words; empty if it is whole
    readers: int = 0  # the `READERS` that it was read by
    overridden: frozenset[str] = frozenset()  # the attributes that a user's component has set

    @property
    def content(self) -> list[TextBlock]:
        """The blocks of the main content."""
        return [block for block in self.blocks if block.role is not _ASIDE]

    @property
    def text(self) -> str:
        """The main content, one block a line, without the headline."""
        return "\n".join([block.text for block in self.blocks if block.role is not _ASIDE])

    @property
    def aside(self) -> str:
        """The text around the main content, one block a line."""
        return "\n".join([block.text for block in self.blocks if block.role is _ASIDE])

    @property
    def cut_words(self) -> list[str]:
        """The words of the main content, as the segment stage has cut them."""
        return " ".join(block.words for block in self.blocks if block.words).split()


def label(text: str) -> str:
    return tidy(text)[:MAX_LABEL]


def fields_from(given: Mapping[object, object]) -> tuple[tuple[str, str], ...]:
    """Fields as pairs of strings. A list is joined with spaces, and an empty value is dropped."""
    texts = {
        name: " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in given.items()
        if value is not None
    }
    pairs = ((label(str(name)), label(text)) for name, text in texts.items())
    return tuple(pair for pair in pairs if all(pair))


def fields_by_name(fields: Iterable[tuple[str, str]], lists: Collection[str]) -> Fields:
    named = defaultdict[str, list[str]](list)
    for name, value in fields:
        named[name].append(value)
    return {name: each if each[1:] or name in lists else each[0] for name, each in named.items()}


def joined(values: str | list[str]) -> str:
    return values if isinstance(values, str) else "、".join(values)
