"""Spider traps, told by the one thing that they share: they stop giving new content.

A page is *barren* if its site has already shown all that it says, dates and counters aside. A
link is *suspect* if it stands on a barren page, or if the site has used the same words for
another address of the same shape, as it does when it adds a session id. Suspect links are
grouped into families by the shape of their address, and a family is closed when its pages
keep coming out barren. A link that is not suspect is always followed.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from urllib.parse import unquote

from seospider.frontier.order import levels
from seospider.index.text import fingerprint
from seospider.pipelines.page import Page, Role
from seospider.pipelines.urls import path_of, site_of
from seospider.pipelines.volatile import without_volatile
from seospider.store.novelty import Novelty, Streak

BARREN_RUN = 50  # pages in a row that close a family: four years of an empty calendar
# Once a site has wasted this many fetches, a family that has never paid gets only a short try.
WARY_AFTER, WARY_RUN = 80, 2
OPENING, MOST_PIECES = 24, 1_000  # phrases looked at first, and remembered from one page at most
NEW_NUMBERS = 3  # a table of figures is news; one changed figure under a trap's address is not
LONG_CHAIN = 60  # clicks; no real site is this deep without lists that lead there sooner

_CALENDAR = re.compile(r"cal(?:endar|\b)|rili|(?:date|day|week|month|year)[=/]|&.*&", re.IGNORECASE)
_WORD = re.compile("[A-Za-z0-9]+")
_PIECE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,3}")
_NUMBER = re.compile(r"\d{3,}|3[2-9]|[4-9]\d")  # too large to be a day of the month


def _phrases(url: str, texts: Iterable[str]) -> Iterator[int]:
    """Fingerprints of runs of words. Digits drop out, and so do echoes of the address."""
    site, echoes = site_of(url), set(_WORD.findall(unquote(path_of(url))))
    for text in texts:
        if any(not word.isdigit() and word in text for word in echoes):
            text = _WORD.sub(lambda word: " " if word[0] in echoes else word[0], text)
        yield from (fingerprint(site, piece) for piece in _PIECE.findall(text))


def _numbers(url: str, page: Page) -> Iterator[int]:
    text = without_volatile("\n".join([page.title, *(block.text for block in page.blocks)]))
    tokens = (
        word for word in _WORD.findall(text) if not (word[6:] and word in url)
    )  # a session id
    return (fingerprint(site_of(url), n) for token in tokens for n in _NUMBER.findall(token))


def says_something_new(novelty: Novelty, url: str, depth: int, page: Page) -> bool:
    """It looks no further than it must: nearly every page is new from its first lines."""

    def count_new(fingerprints: Iterable[int]) -> int:
        unseen = sorted(novelty.unseen(fingerprints))
        novelty.see(unseen[:MOST_PIECES])
        return len(unseen)

    content = [page.title, *(block.text for block in page.blocks if block.role is not Role.ASIDE)]
    fresh = count_new([fingerprint(site_of(url), *content)])
    if fresh and count_new(islice(_phrases(url, content), OPENING)):
        return True
    aside = (block.text for block in page.blocks if block.role is Role.ASIDE)
    if count_new(_phrases(url, chain(content if fresh else (), aside))):
        return True
    endless = levels(depth) > LONG_CHAIN or _CALENDAR.search(path_of(url))
    return count_new(_numbers(url, page)) >= (NEW_NUMBERS if endless else 1)


def _blurred(part: str) -> str:
    return "*" if len(part) > 15 or re.search(r"[\d%]", part) else part


def shape(url: str) -> str:
    """`/show.php?action=view&id=*` for `/show.php?id=7&action=view`."""
    path, _, query = path_of(url).partition("?")
    parameters = {"=".join(map(_blurred, pair.split("="))) for pair in query.split("&")}
    return "/".join(map(_blurred, path.split("/"))) + (
        f"?{'&'.join(sorted(parameters))}" if query else ""
    )


def outline(url: str) -> str:
    """Only the start of the shape, since filters and loops make new shapes without end."""
    path, mark, _ = shape(url).partition("?")
    return "/".join(path.split("/")[:3]) + mark + "…"


def is_closed(family: Streak, wasted_on_site: int) -> bool:
    wary = wasted_on_site >= WARY_AFTER and not family.paid
    return family.barren >= (WARY_RUN if wary else BARREN_RUN)
