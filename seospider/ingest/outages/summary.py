"""A summary of a response, by which to compare it with the site's other responses.

A site in trouble gives the same response at every address: one error, one redirect, or one
notice. Request ids, clocks and echoes of the address make no difference to that.
"""

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from seospider.core.fetching import FetchResult
from seospider.core.labels import is_boilerplate
from seospider.core.page import Page, Region
from seospider.core.vocabulary import pattern
from seospider.store.states import READ, Reason

OPENING = 1_000  # characters compared; one notice is told from another well before that
POINTERS = 20  # images and links compared, of a page that has no text
# Share of phrases, by length, that alike responses have in common; the parts of a notice that vary
# by request are far less than the rest.
ALIKE = 0.6
NOTICE = 300  # characters; a longer text that mentions maintenance is probably an article

# An id is a long number, or eight or more letters and digits together.
_ID = re.compile(r"\b(?=[a-z-]{0,40}\d)[a-z\d-]{8,}\b|\d{5,}", re.IGNORECASE | re.ASCII)
_PHRASE = re.compile(r"\w{2,}")
_OUTAGE_WORDS = pattern("outage", re.IGNORECASE)


class Kind(Enum):
    PAGE = auto()
    REDIRECT = auto()
    NOT_FOUND = auto()
    REFUSED = auto()  # a 401 or a 403, a login wall, or a file that we cannot read
    FAILED = auto()  # no response, a 5xx or a captcha, which say nothing about the page


class Summary(NamedTuple):
    kind: Kind
    phrases: frozenset[str]
    description: str  # for people
    sounds_like_outage: bool = False

    @property
    def is_error(self) -> bool:
        return self.kind not in (Kind.PAGE, Kind.REDIRECT)

    def is_like(self, other: "Summary") -> bool:
        if self.kind is not other.kind or self.phrases.isdisjoint(other.phrases):
            return self.kind is other.kind and not (self.phrases or other.phrases)
        return overlap(self.phrases, other.phrases) >= ALIKE


def phrases_of(text: str) -> frozenset[str]:
    return frozenset(_PHRASE.findall(_ID.sub(" ", text)))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The shared phrases as a fraction of the larger set, by length."""
    larger = max(_length(one), _length(other))
    return _length(one & other) / larger if larger else 1.0


def _length(phrases: Collection[str]) -> int:
    return sum(map(len, phrases))


def summary_of_page(address: str, page: Page) -> Summary:
    text = "\n".join([block.text for block in page.content if not is_boilerplate(block.label)])
    echo = unquote(address)
    # A title alone says nothing: a template whose database is down may still have that.
    said = text[:OPENING].replace(page.title, "", 1).strip() or _pointers(page)
    phrases = frozenset(phrase for phrase in phrases_of(said) if phrase not in echo)
    alarming = len(text) < NOTICE and bool(_OUTAGE_WORDS.search(f"{page.title} {text}"))
    description = f"the page “{page.title or text[:30]}”" if said else "an empty page"
    return Summary(Kind.PAGE, phrases, description, alarming)


def _pointers(page: Page) -> str:
    pointers = [image.url for image in page.images]
    pointers += (link.url for link in page.links if link.region is Region.CONTENT)
    return " ".join(re.sub(r"\W", "_", _without_tokens(url)) for url in pointers[:POINTERS])


def summary_of(result: FetchResult, page: Page | None, reason: Reason, detail: str) -> Summary:
    """`page` is the result's page without its site's template."""
    status = result.response.status
    if page and reason in READ:
        return summary_of_page(result.task.address, page)
    if reason in (Reason.REDIRECT, Reason.FEED):
        return summary_of_redirect(detail or result.task.address)
    if reason is Reason.GONE:
        kind = Kind.NOT_FOUND
    elif reason in (Reason.LOGIN, Reason.UNREADABLE, Reason.NOT_A_DOCUMENT, Reason.FILTERED):
        kind = Kind.REFUSED
    else:
        refusal = reason is Reason.FAILED and status in (400, 403, 405, 451)
        kind = Kind.REFUSED if refusal else Kind.FAILED
    return Summary(kind, frozenset([str(status)]), detail or reason)


def summary_of_redirect(target: str) -> Summary:
    target = target.partition("?")[0]
    return Summary(Kind.REDIRECT, frozenset([_without_tokens(target)]), f"a redirect to {target}")


def _without_tokens(address: str) -> str:
    """Strip session tokens. Numbers stay: they may be all that tells two articles apart."""
    return re.sub(r"(?i)\b(?=\d*[a-z])(?=[a-z]*\d)[a-z\d]{16,}\b", "", address)
