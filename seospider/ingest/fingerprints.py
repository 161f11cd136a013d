"""Cutting a page into the pieces that `novelty.py` looks for among those that its site has shown.

This needs no store, so a reading process does it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from urllib.parse import unquote

from seospider.core.fetching import Fingerprints
from seospider.core.page import MAX_LABEL, Image, Page, Role
from seospider.core.text import fingerprint
from seospider.core.urls import path_of, site_of
from seospider.core.volatile import without_tokens

OPENING = 24  # phrases; nearly every page is new within these, so the rest are left until needed

_WORD = re.compile("[A-Za-z0-9]+")
_PHRASE = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){0,3}|[^\W\d_]+")


def fingerprints_of(url: str, page: Page) -> Fingerprints:
    """`url` is the page's key."""
    site, echoes = site_of(url), _echoes(url)
    aside = (
        (_cached_phrases if len(block.text) <= MAX_LABEL else _phrases)(site, echoes, block.text)
        for block in page.blocks
        if block.role is Role.ASIDE
    )
    return Fingerprints(
        basis=_basis(url, page),
        pictures=tuple(fingerprint(site, _picture_name(image)) for image in page.images),
        content=fingerprint(site, "\n".join(content_lines(page))),
        opening=tuple(islice(content_phrases(url, page), OPENING)),
        aside=tuple(chain.from_iterable(aside)),
    )


def are_current(prints: Fingerprints, url: str, page: Page) -> bool:
    """Whether `fingerprints_of` would give them again."""
    return prints.basis == _basis(url, page)


def content_phrases(url: str, page: Page) -> Iterator[int]:
    site, echoes = site_of(url), _echoes(url)
    return chain.from_iterable(_phrases(site, echoes, line) for line in content_lines(page))


def content_lines(page: Page) -> list[str]:
    return [page.title, *(block.text for block in page.blocks if block.role is not Role.ASIDE)]


def _basis(url: str, page: Page) -> int:
    return fingerprint(url, page.title, page.text, page.aside, *(each.url for each in page.images))


def _echoes(url: str) -> frozenset[str]:
    """The words in its path, which a script may only be repeating."""
    return frozenset(word for word in _WORD.findall(unquote(path_of(url))) if word.isalpha())


def _picture_name(image: Image) -> str:
    """Without the timestamp or the token that makes a counter or a captcha new each time."""
    path, _, query = image.url.partition("?")
    return path + re.sub(r"\d{9,}", "", without_tokens(query))


def _phrases(site: str, echoes: frozenset[str], line: str) -> tuple[int, ...]:
    """Of its runs of words, leaving out the `echoes`."""
    line = without_tokens(line)
    if any(word in line for word in echoes):
        line = _WORD.sub(lambda word: " " if word[0] in echoes else word[0], line)
    return tuple(fingerprint(site, phrase) for phrase in _PHRASE.findall(line))


_cached_phrases = lru_cache(maxsize=10_000)(_phrases)  # a site repeats its menus and its footer
