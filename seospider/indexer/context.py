"""What a page takes from those around it: its site's name, its column, and a title or a date.

It is worked out when the page is indexed or exported, so the order of a crawl cannot matter.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from seospider.core.page import LinkKind, Page, PageType, Source
from seospider.core.site_config import SiteConfigs, SiteTable
from seospider.core.titles import is_parent_body, letters, without_greeting
from seospider.core.urls import readable, site_of
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

LONGEST_TITLE = 80  # characters; a longer link holds a summary too
_LISTS = (PageType.LIST, PageType.TOPIC)
_NAMES = "site names"  # a note: the names in `sites.toml`, as the index has them
_SAYS_NOTHING = re.compile(
    r"(?:点击|这里|此处|附件|下载|查看|详[情细]|阅读|全文|更多|链接|[首尾末]页|[上下]一?[页篇条]"
    r"|download|click|here|read|more|[\W\d])*",
    re.IGNORECASE,
)
_DATE = r"[\[(（]?(?:\d{4}[-/.])?\d\d[-/.]\d\d[\])）]?"
_BESIDE_A_TITLE = re.compile(rf"^(?:\W*[上下]一[篇条]\W*|[·•\s]+|{_DATE}\s)|\s*{_DATE}$")


def follow_names(store: Store, configs: SiteConfigs) -> None:
    """Have the pages of each site whose `name` has changed indexed again."""
    names, before = dict(configs.given("name")), _noted_names(store)
    if changed := {key for key, _ in names.items() ^ before.items()}:
        keys = _as_configs(dict.fromkeys(changed, ""))
        with store.transaction():
            for site in store.sites.names():
                if any(keys.given("name", site)):
                    store.queue_site(site)
            store.write_note(_NAMES, json.dumps(names))
        store.revise_queued_sites()


def _noted_names(store: Store) -> dict[str, str]:
    names: dict[str, str] = json.loads(store.note(_NAMES) or "{}")
    return names


def _as_configs(names: dict[str, str]) -> SiteConfigs:
    return SiteConfigs({key: SiteTable({"name": name}) for key, name in names.items()})


def title_from_links(url: str, anchors: Sequence[str]) -> str:
    """For a page with no title: the fullest thing that a link calls it, or else its file name."""
    file_name = readable(url).rpartition("/")[2]
    return _fullest(_telling(anchors)) or ("" if file_name.isascii() else file_name)


def _telling(anchors: Sequence[str]) -> list[str]:
    texts = (_BESIDE_A_TITLE.sub("", anchor) for anchor in anchors)
    return [text for text in texts if not _SAYS_NOTHING.fullmatch(text)]


def _fullest(titles: list[str]) -> str:
    def fullness(title: str) -> tuple[bool, int, bool]:
        uncut = title.rstrip(".…")
        return len(title) <= LONGEST_TITLE, len(uncut), uncut == title

    return max(titles, key=fullness, default="")


def _with(page: Page, name: str, value: Any, source: Source) -> Page:
    """What the user's own code has set stays."""
    if not value or name in page.overridden:
        return page
    return replace(page, **{name: value}, sources=page.sources._replace(**{name: source}))


class Context:
    def __init__(self, store: Store, pages: OwnPages) -> None:
        self._store, self._pages = store, pages
        self._names = _as_configs(_noted_names(store))

    def added_to(self, url: Url, page: Page, anchors: Sequence[str]) -> Page:
        is_imported = url.reason is Reason.IMPORTED
        page = self._with_site_name(url, page, is_imported=is_imported)
        if page.filetype != "html":
            page = self._with_notice(url, page)
        elif not (page.column or is_imported) and page.page_type is PageType.CONTENT:
            page = _with(page, "column", self._column_of_list(url.id), Source.LIST)
        if not page.title:
            return _with(page, "title", title_from_links(url.url, anchors), Source.LINKS)
        if is_imported:
            return page
        page = self._with_own_title(url, page, anchors)
        if page.page_type in _LISTS and not (page.column or self._names_its_site(url, page.title)):
            return _with(page, "column", page.title, page.sources.title)
        return page

    def _with_site_name(self, url: Url, page: Page, *, is_imported: bool) -> Page:
        if name := self._names.for_url(url.url).name:
            return _with(page, "site_name", name, Source.RULE)
        if page.site_name and (is_imported or page.sources.site_name is Source.META):
            return page
        unnamed = page if "site_name" in page.overridden else replace(page, site_name="")
        return _with(unnamed, "site_name", self._pages.of_site(site_of(url.url)).name, Source.SITE)

    def _holders(self, id_: int) -> list[tuple[int, Page, LinkKind]]:
        holders = self._store.links.holders(id_)
        return [(n, page, kind) for n, kind in holders if (page := self._store.pages.get(n))]

    def _with_notice(self, url: Url, file: Page) -> Page:
        """A file that is shown inside a notice is its body, and so goes by the notice's title.

        Of several notices, the earliest is the one that published it.
        """
        holders = self._holders(url.id)
        notices = [each for each in holders if each[1].page_type is PageType.CONTENT]
        for id_, page, _ in [each for each in notices if each[2] is LinkKind.EMBEDDED][:1]:
            notice = self._store.urls.by_id(id_)
            titled = self._with_own_title(notice, page, self._store.links.anchors(id_))
            file = _with(file, "title", titled.title, Source.NOTICE)
        dates = (page.published for _, page, _ in notices if page.published)
        if not file.published:
            file = _with(file, "published", min(dates, default=None), Source.NOTICE)
        if not file.column:
            columns = (page.column or self._column_of_list(id_) for id_, page, _ in notices)
            file = _with(file, "column", next(filter(None, columns), ""), Source.NOTICE)
        return (
            file
            if file.column
            else _with(file, "column", self._column_of_list(url.id), Source.LIST)
        )

    def _column_of_list(self, id_: int) -> str:
        """That of a list on the same site which has the page among its rows."""
        store = self._store
        site = site_of(store.urls.by_id(id_).url)
        for source in store.links.listing(id_):
            page, url = store.pages.get(source), store.urls.by_id(source)
            if page and page.page_type in _LISTS and site_of(url.url) == site:
                anchors = store.links.anchors(source)
                column = page.column or self._with_own_title(url, page, anchors).title
                if column and not self._names_its_site(url, column):
                    return column
        return ""

    def _names_its_site(self, url: Url, title: str) -> bool:
        """With or without the name of its parent body."""
        name = letters(without_greeting(self._pages.of_site(site_of(url.url)).name))
        said = letters(without_greeting(title))
        rest = said.replace(name, "", 1)
        return bool(name) and name in said and (not rest or is_parent_body(rest))

    def _with_own_title(self, url: Url, page: Page, anchors: Sequence[str]) -> Page:
        """A title that is only its site's or its column's gives way, unless links confirm it."""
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
