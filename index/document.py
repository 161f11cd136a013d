"""What the index is given for a page, and the terms that it makes of it."""

from dataclasses import dataclass, fields
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any
from urllib.parse import unquote, urlsplit

from seospider.core.page import PageType
from seospider.core.text import fingerprint, fold, tokens
from seospider.index.analysis.words import STANDARD, Segmenter, without_stop_words


class Field(StrEnum):
    """The indexed Whoosh fields. Each keeps pages, frequencies and positions."""

    CHARS = "chars"  # every token, so that any quoted run is found
    FACETS = "facets"  # site:… and filetype:…
    WORDS = "words"  # jieba's words, less the stop words


class Zone(IntEnum):
    """Where on or around a page a term stands. A position carries it in its high bits."""

    TITLE = 0
    CONTENT = 1
    HEADINGS = 2
    EMPHASIS = 3
    KEYWORDS = 4
    ANCHORS = 5
    ASIDE = 6
    ADDRESS = 7


ZONE_SHIFT = 24  # leaves room for 16 million tokens in a zone


@dataclass(frozen=True, slots=True)
class Document:
    """One page. Every text is as the page wrote it."""

    id: int
    url: str
    title: str = ""
    text: str = ""
    headings: str = ""
    emphasis: str = ""
    keywords: str = ""
    description: str = ""
    anchors: str = ""
    aside: str = ""
    published: datetime | None = None
    filetype: str = "html"
    page_type: str = PageType.CONTENT.value
    address_only: bool = False  # unread, and known by its address and the links to it
    forbidden: bool = False  # unread because robots.txt says so
    archivable: bool = True
    images: tuple[tuple[str, str], ...] = ()  # address and label
    words: str | None = None  # the words of `text`, if a pipeline has cut them already

    @property
    def has_snapshot(self) -> bool:
        return self.archivable and not self.address_only

    def stored(self) -> dict[str, Any]:
        """The Whoosh stored fields, as plain data. The document can be indexed again from them."""
        return {name: getattr(self, name) for name in STORED} | {"page_type": str(self.page_type)}

    def digest(self) -> int:
        """A number that changes with the document, but not with its id."""
        return fingerprint(*(str(getattr(self, name)) for name in STORED if name != "id"))

    def size(self) -> int:
        return len(self.url) + len(self.title) + len(self.text) + len(self.aside)

    def terms(self, segmenter: Segmenter = STANDARD) -> dict[Field, dict[Zone, list[str]]]:
        zones = {
            Zone.TITLE: self.title,
            Zone.CONTENT: self.text,
            Zone.HEADINGS: self.headings,
            Zone.EMPHASIS: self.emphasis,
            Zone.KEYWORDS: " | ".join(filter(None, (self.keywords, self.description))),
            Zone.ANCHORS: self.anchors,
            Zone.ASIDE: self.aside,
            Zone.ADDRESS: unquote(self.url),
        }
        folded = {zone: fold(text) for zone, text in zones.items() if text}
        if self.words is None:
            words = without_stop_words(segmenter.cut(folded.get(Zone.CONTENT, "")))
        else:
            words = self.words.split()
        return {
            Field.CHARS: {zone: tokens(text) for zone, text in folded.items()},
            Field.FACETS: {Zone.TITLE: self._facets()},
            Field.WORDS: {
                Zone.TITLE: without_stop_words(segmenter.cut(folded.get(Zone.TITLE, ""))),
                Zone.CONTENT: words,
            },
        }

    def _facets(self) -> list[str]:
        address = urlsplit(self.url)
        labels = (address.hostname or "").split(".")
        sites = {".".join(labels[start:]) for start in range(len(labels))} | {address.netloc}
        return [f"filetype:{self.filetype}", *(f"site:{site}" for site in sorted(sites))]


STORED = tuple(field.name for field in fields(Document) if field.name != "words")
