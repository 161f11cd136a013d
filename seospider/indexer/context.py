"""What a page takes from those around it: its site's name, its column, and a title or a date.

It is worked out when the page is indexed or exported, so the order of a crawl cannot matter.
A page takes only from pages that all its own audience may see.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from seospider.core.audience import Audience, Ruling
from seospider.core.file_titles import LONGEST_TITLE, agreed_title
from seospider.core.page import Page, PageType, Source
from seospider.core.titles import is_name_of_a_body, is_parent_body, letters, without_greeting
from seospider.core.urls import readable, site_of
from seospider.core.vocabulary import pattern
from seospider.indexer.audiences import URLS_CACHED, Audiences
from seospider.indexer.lenders import Anchors, Lenders
from seospider.indexer.owners_labels import noted_labels
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

PAGES_CACHED = 50
_LISTS = (PageType.LIST, PageType.TOPIC)
_StandIn = Callable[[list[str]], Page]
_SAYS_NOTHING = pattern("empty_anchor", re.IGNORECASE)
_DATE = r"[\[(（]?(?:\d{4}[-/.])?\d\d[-/.]\d\d[\])）]?"
_BESIDE_A_TITLE = re.compile(rf"^(?:\W*[上下]一[篇条]\W*|[·•\s]+|{_DATE}\s)|\s*{_DATE}$")


def title_from_links(url: str, anchors: Iterable[str]) -> str:
    """For a page with no title: the fullest thing that a link calls it, or else its file name."""
    return _fullest(_telling(anchors)) or ("" if _file_name(url).isascii() else _file_name(url))


def _file_name(url: str) -> str:
    return readable(url).rpartition("/")[2]


def _telling(anchors: Iterable[str]) -> list[str]:
    texts = (_BESIDE_A_TITLE.sub("", anchor) for anchor in anchors)
    return [text for text in texts if not _SAYS_NOTHING.fullmatch(text)]


def _fullest(titles: list[str]) -> str:
    def fullness(title: str) -> tuple[bool, int, bool]:
        uncut = title.rstrip(".…")
        return len(title) <= LONGEST_TITLE, len(uncut), uncut == title

    return max(titles, key=fullness, default="")


def _with(page: Page, name: str, value: Any, source: Source) -> Page:
    """The page with one attribute set, unless the user's own code has set it."""
    if not value or name in page.overridden:
        return page
    return replace(page, **{name: value}, sources=page.sources._replace(**{name: source}))


class InContext(NamedTuple):
    page: Page  # with what it takes from others
    ruling: Ruling
    anchors: list[str]
    lenders: tuple[str, ...]  # URLs of the pages that gave it its audience, or words that it lacks


class Context:
    def __init__(self, store: Store, pages: OwnPages, audiences: Audiences | None = None) -> None:
        self.store, self.pages, self.audiences = store, pages, audiences or Audiences(store)
        self.labels = noted_labels(store)
        # The pages that link to one page mostly link to its neighbours too.
        self.type_of = lru_cache(URLS_CACHED)(store.pages.type_of)
        self.stored = lru_cache(PAGES_CACHED)(store.pages.get)

    def of(self, url: Url, page: Page | None, stand_in: _StandIn = lambda _: Page()) -> InContext:
        """`stand_in` makes a page from the links to one that was not read."""
        ruling = self.audiences.of(url, page)
        borrower = _Borrower(self, ruling.audience)
        anchors = borrower.anchors(url)
        own = page or stand_in([*anchors])
        completed = borrower.completed(url, own, anchors)
        if page and (overlay := self.store.records.overlay(url.id)):
            # The page may have been opened to more people since its record was imported.
            completed = (
                _overlaid(completed, overlay.page)
                if ruling.audience <= overlay.audience
                else completed
            )
        lenders = {ruling.linker}
        if borrower.loans:
            said = "\n".join([own.html_title, own.title, *(block.text for block in own.blocks)])
            lenders.update(lender.url for text, lender in borrower.loans if not _says(said, text))
        return InContext(completed, ruling, [*anchors], tuple(sorted(filter(None, lenders))))


def _overlaid(page: Page, record: Page) -> Page:
    for name in ("title", "published", "column", "site_name"):
        page = _with(page, name, getattr(record, name), Source.USER)
    own = (pair for pair in page.fields if pair[0] not in dict(record.fields))
    return replace(
        page,
        keywords=record.keywords or page.keywords,
        description=record.description or page.description,
        category=record.category,
        fields=(*record.fields, *own),
        lists=record.lists,
    )


def _says(whole: str, text: str) -> bool:
    return text in whole or _BESIDE_A_TITLE.sub("", text).rstrip(".…") in whole


class _Borrower:
    """Completes one page, and records each text that it takes from another page."""

    def __init__(self, context: Context, audience: Audience) -> None:
        self._pages, self._labels = context.pages, context.labels
        self._audiences, self._audience = context.audiences, audience
        self._type_of, self._stored = context.type_of, context.stored
        self._lenders = Lenders(context.store, context.audiences, audience)
        self.loans: list[tuple[str, Url]] = []

    def anchors(self, url: Url) -> Anchors:
        anchors = self._lenders.anchors(url.id)
        self.loans += anchors.items()
        return anchors

    def completed(self, url: Url, page: Page, anchors: Anchors) -> Page:
        is_imported = url.reason is Reason.IMPORTED
        page = self._with_site_name(url, page, is_imported=is_imported)
        if page.filetype != "html":
            if page.blocks and not is_imported:
                link, name = _fullest(_telling(anchors)), page.file_name or _file_name(url.url)
                page = _with(page, "title", *agreed_title(page, link, name))
            page = self._with_notice(url, page)
        elif not (page.column or is_imported) and page.page_type is PageType.CONTENT:
            page = _with(page, "column", self._column_of_list(url), Source.LIST)
        if not page.title:
            return _with(page, "title", title_from_links(url.url, anchors), Source.LINKS)
        if is_imported:
            return page
        page = self._with_own_title(url, page, anchors)
        if page.page_type in _LISTS and not (page.column or self._names_its_site(url, page.title)):
            return _with(page, "column", page.title, page.sources.title)
        return page

    def _with_site_name(self, url: Url, page: Page, *, is_imported: bool) -> Page:
        if name := self._labels.for_url(url.url).name:
            return _with(page, "site_name", name, Source.RULE)
        if page.site_name and (is_imported or page.sources.site_name is Source.META):
            return page
        unnamed = page if "site_name" in page.overridden else replace(page, site_name="")
        template = self._pages.of_site(site_of(url.url))
        if template.namer is None or not (found := self._audiences.known(template.namer)):
            return unnamed
        if min(found[1], template.name_audience) < self._audience:
            return unnamed
        self.loans.append((template.name, found[0]))
        return _with(unnamed, "site_name", template.name, Source.SITE)

    def _with_notice(self, url: Url, file: Page) -> Page:
        """A file that is shown inside a notice is its body, and so goes by the notice's title.

        Of several notices, the earliest is the one that published it.
        """
        notices = [
            (notice, page, embeds)
            for notice, embeds in self._lenders.holders(url.id)
            if self._type_of(notice.id) is PageType.CONTENT and (page := self._stored(notice.id))
        ]
        for notice, page, _ in [each for each in notices if each[2]][:1]:
            title = self._with_own_title(notice, page, self.anchors(notice)).title
            self.loans.append((title, notice))
            file = _with(file, "title", title, Source.NOTICE)
        dates = (page.published for _, page, _ in notices if page.published)
        if not file.published:
            file = _with(file, "published", min(dates, default=None), Source.NOTICE)
        for notice, page, _ in notices:
            if not file.column and (column := page.column or self._column_of_list(notice)):
                self.loans.append((column, notice))
                file = _with(file, "column", column, Source.NOTICE)
        return (
            file if file.column else _with(file, "column", self._column_of_list(url), Source.LIST)
        )

    def _column_of_list(self, url: Url) -> str:
        """The column of a list page on the same site that has this page among its rows."""
        site = site_of(url.url)
        for source in self._lenders.listing(url.id):
            is_listed = site_of(source.url) == site and self._type_of(source.id) in _LISTS
            if is_listed and (page := self._stored(source.id)):
                column = page.column or self._title_of_list(source, page)
                if column and not self._names_its_site(source, column):
                    self.loans.append((column, source))
                    return column
        return ""

    def _title_of_list(self, url: Url, page: Page) -> str:
        """The list's title, or "" if that comes from links to it and is not in its own text."""
        titled = self._with_own_title(url, page, self._lenders.anchors(url.id))
        is_lent = titled.sources.title is Source.LINKS
        return (
            "" if is_lent and not any(titled.title in b.text for b in page.blocks) else titled.title
        )

    def _names_its_site(self, url: Url, title: str) -> bool:
        """Whether the title is the site's name, with or without its parent organisation's, or
        another organisation's name that many of the site's pages have as their title."""
        template = self._pages.of_site(site_of(url.url))
        if title in template.titles and is_name_of_a_body(title):
            return True
        name = letters(without_greeting(template.name))
        said = letters(without_greeting(title))
        rest = said.replace(name, "", 1)
        return bool(name) and name in said and (not rest or is_parent_body(rest))

    def _with_own_title(self, url: Url, page: Page, anchors: Anchors) -> Page:
        """Replace a title that only names the site or the column, unless links confirm it."""
        if (
            page.page_type is PageType.HOME
            or page.sources.title is Source.RULE
            or page.filetype != "html"
        ):
            return page
        is_article = page.page_type is PageType.CONTENT
        of_site = self._names_its_site(url, page.title) or (
            is_article and page.title in self._pages.of_site(site_of(url.url)).titles
        )
        if not (of_site or (is_article and page.title == page.column)):
            return page
        called = _telling(anchors)
        if letters(page.title) in map(letters, called):
            return page
        if not is_article and page.column:
            return _with(page, "title", page.column, page.sources.column)
        heading = letters(page.heading)
        confirmed = any(letters(text)[:10] in heading for text in called)
        if heading and (confirmed or (of_site and not called)):
            return _with(page, "title", page.heading, Source.HEADLINE)
        return _with(page, "title", _fullest(called), Source.LINKS)
