"""The index's fields. Each is declared once, as an attribute of `Document`.

Every attribute but `precut` is stored. Its annotation says what else the index does with it:

    a `Zone`     its text is searched, and counts as standing in that zone
    `EXACT`      conditions and facets can use its whole value
    `FILTER`     as `EXACT`, and `SearchEngine.search` takes it as an argument

A property can be annotated in the same way. An index that was built with other declarations is
outdated, so a change here rebuilds it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from enum import Enum, IntEnum, StrEnum, auto
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin
from urllib.parse import unquote

from seospider.core.audience import Audience
from seospider.core.genre import Genre, category_of
from seospider.core.page import PageType
from seospider.core.personal_data import RUN
from seospider.core.site_config import domains_of, indexed_keys_of
from seospider.core.text import fingerprint, fold
from seospider.core.titles import NUMBERING, unnumbered
from seospider.core.urls import site_of
from seospider.index.definitions import DEFINITION, definitions_in


class TermField(StrEnum):
    """The two ways in which a document's text is cut into terms."""

    CHARS = "chars"  # every token with its position, so that any quoted run is found
    WORDS = "words"  # the words of the title and the content, less the stop words


class Zone(IntEnum):
    """Where on or around a page a term stands."""

    TITLE = 0
    CONTENT = 1
    HEADINGS = 2
    EMPHASIS = 3
    KEYWORDS = 4
    ANCHORS = 5
    ASIDE = 6
    FIELDS = 7
    ADDRESS = 8


class Line(StrEnum):
    """What a line of the text is, as a letter of `Document.outline`."""

    PARAGRAPH = "p"
    HEADING = "h"
    FIRST_ROW = "f"  # of a table, unless that is its header
    HEADER = "t"
    ROW = "r"
    MORE_OF_ROW = "m"


class Use(Enum):
    EXACT = auto()
    FILTER = auto()


EXACT, FILTER = Use
SEPARATOR = " \u241f "  # between texts in one zone: a token that no query has
Pairs = tuple[tuple[str, str], ...]  # names and values
_lender_keys = lru_cache(maxsize=1000)(indexed_keys_of)  # a home page or a list lends to many


@dataclass(frozen=True, slots=True)
class Document:
    """What the index is given for one page. Every text is as the page wrote it."""

    id: Annotated[int, EXACT]
    url: Annotated[str, EXACT]
    title: Annotated[str, Zone.TITLE] = ""
    text: Annotated[str, Zone.CONTENT] = ""
    headings: Annotated[str, Zone.HEADINGS] = ""
    emphasis: Annotated[str, Zone.EMPHASIS] = ""
    keywords: Annotated[str, Zone.KEYWORDS] = ""
    description: Annotated[str, Zone.KEYWORDS] = ""
    anchors: Annotated[str, Zone.ANCHORS] = ""
    aside: Annotated[str, Zone.ASIDE] = ""
    site_name: Annotated[str, FILTER] = ""
    column: Annotated[str, FILTER] = ""
    fields: Annotated[Pairs, Zone.FIELDS, FILTER] = ()
    lists: tuple[str, ...] = ()  # the names in `fields` that have a list of values
    published: Annotated[datetime | None, EXACT] = None
    filetype: Annotated[str, EXACT] = "html"
    page_type: Annotated[str, EXACT] = PageType.CONTENT.value
    genre: Annotated[str, EXACT] = Genre.OTHER.value
    address_only: Annotated[bool, EXACT] = False  # unread, and known only by the links to it
    forbidden: Annotated[bool, EXACT] = False  # unread because robots.txt says so
    audience: Annotated[int, EXACT] = int(Audience.PUBLIC)
    shortened: Annotated[bool, EXACT] = False  # by a back end that could not take all of it
    outline: str = ""  # a `Line` for each line of `text`, but for the paragraphs at its end
    cells: tuple[tuple[int, ...], ...] = ()  # for each line of a table, the words in each cell
    navigation: tuple[int, ...] = ()  # the lines of `aside` that are a trail, a menu or a pager
    archivable: bool = True
    has_personal_data: bool = False  # an ID or a card number stands in one of its `texts`
    labelled: Pairs = ()  # the digits and the kind of each number that its label makes personal
    lenders: tuple[str, ...] = ()  # URLs of the pages that its audience or text derives from
    images: Pairs = ()  # URL and label
    words: tuple[str, ...] | None = None  # a user's own word list for `text`, in place of jieba's
    precut: str | None = None  # jieba's words for `text`, if known. A shortcut, and never stored.

    @property
    def address(self) -> Annotated[str, Zone.ADDRESS]:
        return unquote(self.url)

    @property
    def bare_title(self) -> Annotated[str, EXACT]:
        """What the editions of a yearly notice share."""
        return unnumbered(fold(self.title))

    @property
    def category(self) -> Annotated[str, FILTER]:
        return category_of(self.genre)

    @property
    def site(self) -> Annotated[str, EXACT]:
        return site_of(self.url)

    @property
    def domains(self) -> Annotated[tuple[str, ...], EXACT]:
        """Every value by which `site:` finds the page: its site, host and parent domains."""
        return domains_of(self.url)

    @property
    def own_keys(self) -> Annotated[tuple[str, ...], EXACT]:
        """The keys by which `sites.toml` can name the page."""
        return indexed_keys_of(self.url)

    @property
    def lender_keys(self) -> Annotated[tuple[str, ...], EXACT]:
        """The `sites.toml` keys that cover any of `lenders`."""
        return tuple(dict.fromkeys(key for url in self.lenders for key in _lender_keys(url)))

    @property
    def common_lender_keys(self) -> Annotated[tuple[str, ...], EXACT]:
        """The `sites.toml` keys that cover all of `lenders`."""
        keys = [set(_lender_keys(url)) for url in self.lenders]
        return tuple(sorted(set.intersection(*keys))) if keys else ()

    @property
    def defines(self) -> Annotated[tuple[str, ...], EXACT]:
        """The short forms whose long forms its text gives."""
        return tuple(dict(definitions_in(self.text)))

    @property
    def has_images(self) -> Annotated[bool, EXACT]:
        return bool(self.images)

    @property
    def has_fields(self) -> Annotated[bool, EXACT]:
        return bool(self.fields)

    @property
    def size(self) -> Annotated[int, EXACT]:
        """Roughly how many characters there are to index."""
        return len(self.url) + len(self.title) + len(self.text) + len(self.aside)

    @property
    def local_time(self) -> datetime:
        """When it was published by its site's clock, or the earliest time there is."""
        return (self.published or datetime.min).replace(tzinfo=None)

    @property
    def side_text(self) -> str:
        """What a snippet may show of `aside`."""
        if not self.navigation:
            return self.aside
        left_out = set(self.navigation)
        return "\n".join(line for n, line in enumerate(self.aside.split("\n")) if n not in left_out)

    @property
    def has_snapshot(self) -> bool:
        return self.archivable and not self.address_only

    def texts(self) -> Iterator[str]:
        """All the page's text, which leaves out its URL and those of its pictures."""
        yield from (getattr(self, name) for name in _TEXTS)
        yield from (text for pair in self.fields for text in pair)
        yield from (label for _, label in self.images)

    def rewritten(self, rewrite: Callable[[str], str]) -> "Document":
        """A copy with each of `texts` passed through `rewrite`."""
        texts: dict[str, Any] = {name: rewrite(getattr(self, name)) for name in _TEXTS}
        return replace(
            self,
            **texts,
            fields=tuple((rewrite(name), rewrite(value)) for name, value in self.fields),
            lists=tuple(map(rewrite, self.lists)),
            images=tuple((url, rewrite(label)) for url, label in self.images),
            precut=None,
        )

    def stored(self) -> dict[str, Any]:
        """Plain data, from which the document can be indexed again."""
        return {name: getattr(self, name) for name in STORED} | {
            "page_type": str(self.page_type),
            "genre": str(self.genre),
        }

    def digests(self) -> tuple[int, int]:
        """Numbers that change with the document: one with its `METADATA`, and one with the rest."""
        metadata, rest = (
            fingerprint(*(str(getattr(self, name)) for name in names))
            for names in (METADATA, _ANALYSED)
        )
        return metadata, rest


class Field(NamedTuple):
    """One annotated attribute of `Document`."""

    name: str
    type: Any
    uses: tuple[Zone | Use, ...]

    def text(self, document: Document) -> str:
        """The text that is searched. For a field of names and values, only the values."""
        value = getattr(document, self.name)
        return apart(*(text for _, text in value)) if self.type == Pairs else str(value)

    def values(self, document: Document) -> list[tuple[str, str]]:
        """The values of a field that has many, each with the name that a condition calls it."""
        held = getattr(document, self.name)
        if self.type == Pairs:
            return [(self.member(name), value) for name, value in held]
        return [(self.name, value) for value in held]

    def member(self, name: str) -> str:
        """Each name in a field of names and values acts as a field of its own: `fields.文号`."""
        return f"{self.name}.{name}"


def apart(*texts: str) -> str:
    """The texts, joined so that no phrase runs from one into the next."""
    return SEPARATOR.join(filter(None, texts))


def seconds_of(moment: datetime) -> int:
    """Seconds since 1970. A page states its own local time, so the time zone is ignored."""
    return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) // timedelta(seconds=1)


def _declared() -> Iterator[Field]:
    annotations = Document.__annotations__ | {
        name: member.fget.__annotations__["return"]
        for name, member in vars(Document).items()
        if isinstance(member, property)
    }
    for name, annotation in annotations.items():
        if hasattr(annotation, "__metadata__"):  # it is `Annotated`
            type_, *uses = get_args(annotation)
            yield Field(name, type_, tuple(uses))


FIELDS = tuple(_declared())
STORED = tuple(field.name for field in fields(Document) if field.name != "precut")
_TEXTS = [
    name for name, type_, uses in FIELDS if type_ is str and name in STORED and EXACT not in uses
]
ZONES = {zone: [field for field in FIELDS if zone in field.uses] for zone in Zone}
# The fields that other pages and the owner's rules decide, and that no term depends on. They can
# change without the page being analysed again.
METADATA = tuple(
    name
    for name in ("audience", "lenders", "site_name", "column", "genre", "published")
    if not any(field.name == name for searched in ZONES.values() for field in searched)
)
_ANALYSED = tuple(name for name in STORED if name not in METADATA)
FILTERS = {field.name: field for field in FIELDS if FILTER in field.uses}
EXACT_FIELDS = [field for field in FIELDS if EXACT in field.uses or FILTER in field.uses]
MANY_VALUED = [field for field in EXACT_FIELDS if get_origin(field.type) is tuple]
SINGLE_VALUED = [field for field in EXACT_FIELDS if field not in MANY_VALUED]
FIELDS_FINGERPRINT = fingerprint(
    SEPARATOR,
    NUMBERING.pattern,
    DEFINITION.pattern,
    RUN.pattern,
    *STORED,
    *(f"{name} {type_} {uses}" for name, type_, uses in FIELDS),
)
