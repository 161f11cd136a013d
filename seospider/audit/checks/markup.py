"""What one page's tags lack or get wrong."""

import unicodedata
from collections.abc import Iterator

from seospider.audit.findings import Fact, fact
from seospider.audit.tags import Tags
from seospider.core.page import Page

WIDEST_TITLE = 60  # columns: the 30 Chinese characters that Baidu shows


def missing_title(page: Page) -> Iterator[Fact]:
    if not page.html_title:
        yield fact("none")


def long_title(page: Page) -> Iterator[Fact]:
    if _width(page.html_title) > WIDEST_TITLE:
        yield fact("cut", page.html_title)
        if page.title and page.title in page.html_title and _width(page.title) <= WIDEST_TITLE:
            yield fact("added", page.html_title.replace(page.title, "…", 1))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def missing_description(page: Page) -> Iterator[Fact]:
    if not page.description:
        yield fact("none")


def javascript_only(page: Page) -> Iterator[Fact]:
    if page.rendered:
        yield fact("empty")


def missing_h1(tags: Tags) -> Iterator[Fact]:
    if tags.h1s != 1:
        yield fact("several" if tags.h1s else "none")


def missing_viewport(tags: Tags) -> Iterator[Fact]:
    if not tags.has_viewport:
        yield fact("none")


def missing_alt(tags: Tags) -> Iterator[Fact]:
    return _counted(tags.without_alt)


def mixed_content(url: str, tags: Tags) -> Iterator[Fact]:
    is_secure = url.startswith("https:") and not tags.upgrades_requests
    return _counted([one for one in tags.resources if is_secure and one.startswith("http:")])


def _counted(addresses: list[str]) -> Iterator[Fact]:
    if addresses:
        yield fact("count", len(addresses))
        yield fact("first", addresses[0])


def structured_data(tags: Tags) -> Iterator[Fact]:
    for missing in tags.json_ld_faults:
        yield fact("lacks", missing) if missing else fact("syntax")
