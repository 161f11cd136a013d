"""Findings that follow from what a page says."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from seospider.audit.findings import MOST_RELATED, Finding, FindingKind
from seospider.audit.survey import Survey
from seospider.core.page import Page, PageType
from seospider.core.text import fold, tokens
from seospider.core.urls import site_of
from seospider.index.analysis.words import cut, without_stop_words
from seospider.indexer.duplicates import defers
from seospider.indexer.likeness import overlap, place_of
from seospider.indexer.templates import OwnPages
from seospider.store.states import Reason
from seospider.store.urls import Url

WIDEST_TITLE = 60  # columns: the 30 Chinese characters that Baidu shows
THIN = 80  # Chinese characters: two or three sentences
WORD_WORTH = 1.7  # Chinese characters to an English word, as translators reckon
# (times, share of the words) from which one word is stuffing.
STUFFED_TEXT, STUFFED_LABEL = (15, 0.15), (6, 0.3)
STUFFED_PART = 0.1  # of the page
SAME_CONTENT = 0.6  # overlap with its canonical page, which may have been fetched an edit later
_NOT_CANONICAL = (Reason.GONE, Reason.FAILED, Reason.REDIRECT, Reason.NOINDEX, Reason.ROBOTS)


def page_findings(survey: Survey, types: Counter[str]) -> Iterator[Finding]:
    """Also counts the pages of each type into `types`, since reading them twice is slow."""
    pages = OwnPages(survey.store)
    titles: defaultdict[tuple[str, str], list[Url]] = defaultdict(list)
    for url in survey.having(Reason.INDEXED):
        page = pages.get(url)
        if page is None:
            continue
        types[page.page_type if page.filetype == "html" else "file"] += 1
        if survey.is_in_a_trap(url):
            continue
        yield from _canonical_conflict(survey, pages, url, page)
        original = survey.all[survey.store.duplicates.head_of(url.id)]
        if original is not url:  # its other faults are reported for the original
            if not defers(url, page) and place_of(url.url) != place_of(original.url):
                yield Finding(
                    FindingKind.DUPLICATE_CONTENT, url.url, "", (original.url,), url.rank or 0
                )
        elif page.filetype == "html":
            yield from (
                Finding(kind, url.url, value, (), url.rank or 0) for kind, value in _flaws(page)
            )
            titles[site_of(url.url), page.html_title].append(url)
    for (_, title), urls in titles.items():
        for url in urls if title and urls[1:] else ():
            others = tuple(other.url for other in urls[: MOST_RELATED + 1] if other is not url)
            yield Finding(FindingKind.DUPLICATE_TITLE, url.url, title, others, len(urls))


def _flaws(page: Page) -> Iterator[tuple[FindingKind, str]]:
    if not page.html_title:
        yield FindingKind.MISSING_TITLE, ""
    if display_width(page.html_title) > WIDEST_TITLE:
        yield FindingKind.LONG_TITLE, page.html_title
    if not page.description:
        yield FindingKind.MISSING_DESCRIPTION, ""
    if page.hidden_text:
        yield FindingKind.HIDDEN_TEXT, page.hidden_text
    if page.rendered:
        yield FindingKind.JAVASCRIPT_ONLY, ""
    if (
        page.page_type is PageType.CONTENT
        and not page.images
        and (size := substance(page.text)) < THIN
    ):
        yield FindingKind.THIN_CONTENT, str(size)
    if stuffed := _stuffed(page):
        yield FindingKind.KEYWORD_STUFFING, stuffed


def display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def substance(text: str) -> int:
    found = [token for token in tokens(fold(text[: 50 * THIN])) if token.isalnum()]
    return round(sum(WORD_WORTH if token[1:] else 1 for token in found))


def _stuffed(page: Page) -> str | None:
    """Block by block, since a table or a list rightly repeats a word down a column."""
    texts = [(label, STUFFED_LABEL) for label in (page.html_title, page.keywords, page.description)]
    # One long enumeration, as of Arabic in every country, does not make a long page stuffed.
    content = page.text
    sizeable = STUFFED_PART * len(content)
    texts += [(block.text, STUFFED_TEXT) for block in page.blocks if len(block.text) > sizeable]
    if len(set(lines := content.split("\n"))) <= len(lines) / 2:  # the same lines over and over
        texts.append((content, STUFFED_TEXT))
    for text, (least, share) in texts:
        # Only text that keeps to few characters is worth cutting into words.
        if len(text) >= 2 * least and max(Counter(text.replace(" ", "")).values()) >= max(
            least, len(text) / 20
        ):
            words = without_stop_words(cut(fold(text)))
            counts = Counter(
                word
                for word in words
                if len(word) > (2 if word.isascii() else 1) and word.isalpha()
            )
            for word, count in counts.most_common(1):
                if count >= least and count >= share * len(words):
                    return f"{word} × {count}"
    return None


def _canonical_conflict(survey: Survey, pages: OwnPages, url: Url, page: Page) -> Iterator[Finding]:
    target = survey.get(page.canonical) if page.canonical else None
    if target is None or target is url:
        return
    theirs = pages.get(target)
    if target.reason in _NOT_CANONICAL:
        problem = str(target.reason)
    elif theirs and defers(target, theirs):
        problem = "not canonical itself"
    elif theirs and overlap(page, theirs) < SAME_CONTENT:
        problem = "different content"
    else:
        return
    yield Finding(FindingKind.CANONICAL_CONFLICT, url.url, problem, (target.url,), url.rank or 0)
