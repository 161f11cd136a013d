"""What a page says outside its main text: a deadline under the headline, a box, an attachment.

Most of what surrounds a text depends on the column that shows it: menus, breadcrumbs, lists of
other articles. That is left out, so that one article under two columns still has one digest.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from seospider.core.labels import folded, is_boilerplate, labelled
from seospider.core.page import MAX_LABEL, Label, Link, Page, Region, Role
from seospider.core.urls import path_of
from seospider.core.vocabulary import pattern
from seospider.core.volatile import with_counts_zeroed
from seospider.indexer.digests import CORRECTION
from seospider.store.templates import Template

# Many pages share 有效性：有效 or 已取消, which makes it template, but it is still about each one.
_STATUS = re.compile(rf"\w ?[:：] ?\w|{CORRECTION.pattern}")
_LETTER = re.compile(r"[^\W\d年月日]")
# What a list sets beside a link: its number, its date and bullets.
_BESIDE_A_LINK = re.compile(r"^\d\d?\b(?![-/])|(?:\d{4}[-/.年])?\d\d?[-/.月]\d\d?日?|\W")
_FILE, _POINTER = (pattern(name, re.IGNORECASE) for name in ("file", "pointer"))


def side_text(page: Page, links: Sequence[Link], template: Template) -> Iterator[str]:
    """The folded lines around the content that are not template, boilerplate or links."""
    anchors = {link.anchor for link in links} | {page.title, page.column, page.site_name}
    names = set(map(_name, anchors))
    page = labelled(page)
    header, follows_text = _header_length(page), False
    for number, block in enumerate(page.blocks):
        if block.role is not Role.ASIDE:
            follows_text = True
        elif not _LETTER.search(block.text):
            if follows_text and number >= header:  # a bare number belongs to the line before it
                yield folded(block.text)
        elif block.text in anchors:
            follows_text = False
        else:
            text = with_counts_zeroed(block.text)
            follows_text = not (is_boilerplate(block.label) or _is_links(text, names))
            is_shared = number < header or text in template.aside
            if follows_text and (not is_shared or _STATUS.search(text)):
                yield folded(text)


def attachments(links: Sequence[Link], template: Template) -> set[str]:
    """The paths of the files that a page links to or embeds, but for those in its site's menus."""
    return {
        path_of(link.url)
        for link in links
        if (link.region is Region.CONTENT and _POINTER.search(f"{link.url} {link.anchor}"))
        or (
            (link.region is Region.CONTENT or link.anchor not in template.aside)
            and _FILE.search(f"{link.url} {link.anchor}")
        )
    }


def _header_length(page: Page) -> int:
    """The number of blocks above its breadcrumb, where a column has its name and its menu."""
    above = takewhile(lambda block: block.role is Role.ASIDE, page.blocks)
    return next((n for n, block in enumerate(above) if block.label is Label.BREADCRUMB), 0)


@lru_cache(maxsize=10_000)  # a site repeats its menus
def _name(text: str) -> str:
    return _BESIDE_A_LINK.sub("", text)


def _is_links(line: str, names: Collection[str]) -> bool:
    """Whether the line is nothing but these names, one after another."""
    if len(line) > MAX_LABEL:
        return False
    rest = _name(line)
    while length := next((n for n in range(len(rest), 0, -1) if rest[:n] in names), 0):
        rest = rest[length:]
    return not rest
