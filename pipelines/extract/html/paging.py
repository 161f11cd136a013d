"""The size that a list states, and whether scripts are needed to see the rest of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from seospider.core.page import NO_PAGING, Link, LinkKind, Paging, Region, Scripted
from seospider.core.urls import without_route
from seospider.core.vocabulary import choices, pattern
from seospider.pipelines.extract.html.article import Article
from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.layout import Layout
from seospider.pipelines.extract.html.links import anchor_text, kind_by_anchor
from seospider.pipelines.extract.html.page_types import is_entry, is_home
from seospider.pipelines.extract.html.parsing import Element, Tree
from seospider.pipelines.extract.html.parts import (
    PART_TAGS,
    names_a_body,
    part_named,
)
from seospider.pipelines.extract.html.scripts import WAITING, click_handlers, code_of, scripts_of
from seospider.pipelines.extract.profiles import PROFILES

ARTICLE = 600  # bytes of prose above which even a page with no byline needs no rendering
BARE = (150, 400)  # bytes of prose, and of all unlinked text: a breadcrumb and a column's name
FEW_ROWS = 3
_ROW = 24  # bytes of a title, at least
PAGER_LINE = 160  # characters

_ITEMS, _PAGES = choices("stated_items"), choices("stated_pages")
_PAGER_WORDS = pattern("pager_cue")
_NO_ROWS = pattern("no_rows")
_DATED = re.compile(r"\d\d[-/.月]\d\d?\W*$|^\W*\d{4}[-/.年]\d\d?[-/.月]\d")
_NEXT_PAGE = pattern("next_page", re.IGNORECASE)
_MORE = pattern("load_more")
_PAGE_OPTION = pattern("page_option")
_CALL = re.compile(r"(?<!void)(?<!void )\(")
_TURNS = re.compile(r"(?<!home)pag|more|PostBack|\b(?:go|goto|turn|jump)\(\W?\d", re.IGNORECASE)
_PAGER_CALL = re.compile(
    r"(?:create|show|write|make|render|set|init|build)_?pag(?:e|er|ing)(?:html|bar|nav)?\s*\(|laypage"
    r"|\bpag(?:ination|inator|ing|er)\s*\(",
    re.IGNORECASE,
)
# Each pattern starts with a literal, which `re` finds far faster than an alternation.
_FETCHING = [
    re.compile(pattern)
    for pattern in (
        r"""\.(?:ajax\(|getJSON\(|load\(["']|(?<=\$\.)(?:get|post)\()""",
        r"fetch(?<!\wfetch)\(",
        r"url(?<!\wurl)\s*:",
        "axios",
        "XMLHttp",
    )
]
_FILLABLE = "div ul ol tbody table section main iframe".split()
_QUOTED_NAME = re.compile(r"""["']#?([^\s"'#]++)(?=["'])""")
_FOR_ROWS = re.compile(r"list(?!column)|news|rows|article|content|detail|main|^app$", re.I)
_FOR_PAGER = re.compile(r"pag(?:e[rs]?\b|in|e[_-]?(?:bar|box|div|nav))|fenye|\bfy\b", re.IGNORECASE)


def read_paging(
    tree: Tree, article: Article, links: Sequence[Link], url: str, *, has_pictures: bool
) -> Paging:
    layout, content, is_list = article.layout, article.content, article.is_list
    if article.prose > (BARE[0] if article.is_signed else ARTICLE) and not is_list:
        return NO_PAGING
    code = code_of(tree)
    rows = len({link.url for link in links if link.region is Region.CONTENT and not link.kind})
    items, pages = _stated_size(layout, code, is_list=is_list or rows >= FEW_ROWS)
    if _has_scripted_rows(layout, links, rows) or (
        rows < FEW_ROWS and _loads(tree, PROFILES.lists.loaders)
    ):
        scripted = Scripted.CONTENT
    elif any(
        link.kind in (LinkKind.PAGER, LinkKind.GUESS) and _leads_on(link, url) for link in links
    ):
        scripted = Scripted.NOTHING
    elif pages > 1 or (not pages and items > 2 * rows):
        scripted = Scripted.PAGER
    elif pages or items:
        scripted = Scripted.NOTHING
    elif _is_filled_by(tree, code):
        scripted = Scripted.PERHAPS if is_home(url) or has_pictures else Scripted.CONTENT
    elif rows < FEW_ROWS and scripts_of(tree) and _has_dead_rows(layout, content):
        scripted = Scripted.PERHAPS
    elif (is_list and rows) or rows >= FEW_ROWS:
        scripted = _scripted_pager(tree, layout, code)
    elif has_pictures:
        scripted = Scripted.NOTHING
    else:
        scripted = _scripted_content(tree, layout, content, links, code)
    if scripted is Scripted.PERHAPS and _loads(tree, PROFILES.lists.static) and not _fetches(code):
        scripted = Scripted.NOTHING
    return Paging(items, pages, scripted=scripted)


def _fetches(code: str) -> bool:
    return any(pattern.search(code) for pattern in _FETCHING)


def _leads_on(link: Link, url: str) -> bool:
    return link.kind is LinkKind.GUESS or link.url not in (url, without_route(url))


def _stated_size(layout: Layout, code: str, *, is_list: bool) -> tuple[int, int]:
    """The numbers of items and pages. Only a list, or a page with a pager, is believed."""
    text = "\n".join(
        line.text
        for line in layout.lines
        if len(line.text) < PAGER_LINE and "。" not in line.text
        if not is_entry(line) or _PAGER_WORDS.search(line.text)
    )
    if not (is_list or _PAGER_WORDS.search(text)):
        return 0, 0
    counts = (int(call["count"]) for pager in PROFILES.pagers for call in pager.calls(code))
    return (
        _number(_ITEMS, text) or _number(PROFILES.lists.items, code),
        _number(_PAGES, text) or max(counts, default=_number(PROFILES.lists.pages, code)),
    )


def _number(patterns: Iterable[str], text: str) -> int:
    found = next(filter(None, (re.search(one, text, re.IGNORECASE) for one in patterns)), None)
    return int(found[1]) if found else 0


def _loads(tree: Tree, scripts: list[str]) -> bool:
    sources = (script.get("src", "") for script in tree.all("script"))
    return any(script in source for source in sources for script in scripts)


def _has_scripted_rows(layout: Layout, links: Sequence[Link], linked_rows: int) -> bool:
    """Whether rows open through a function, so that only a click tells where they lead.

    Undated ones must be all that the page has: a question that unfolds its answer looks the same.
    """
    linked = {link.anchor for link in links}
    handled = [element for element, code in click_handlers(layout) if _CALL.search(code)]
    if linked_rows < FEW_ROWS:  # among real links, a link to nowhere is only a dead link
        handled += (a.element for a in layout.anchors if a.href[:11] in ("javascript:", "#"))
    texts = {anchor_text(element) for element in handled if not _holds_a_link(element)}
    rows = [text for text in texts if len(text.encode()) > _ROW and text not in linked]
    if len(rows) < FEW_ROWS:
        return False
    dated = sum(bool(_DATED.search(line.text)) for line in layout.lines) >= FEW_ROWS
    return dated or not (layout.hidden or any(line.text.endswith("。") for line in layout.lines))


def _has_dead_rows(layout: Layout, content: Content) -> bool:
    """Whether the page has dated titles that are not links, which a script may make clickable."""
    rows = (line for line in layout.lines if line.box.tag in ("li", "tr") and not line.linked)
    titles = (line for line in rows if line.size > _ROW and not content.parts[line.box])
    return (
        sum(bool(_DATED.search(line.text)) and "。" not in line.text for line in titles) >= FEW_ROWS
    )


def _is_filled_by(tree: Tree, code: str) -> bool:
    """Whether a script that fetches, or that points a frame, names an empty box for rows."""
    if not (_fetches(code) or re.search(r"""\.(?:src\s*=|attr\(["']src)""", code)):
        return False
    holders = (
        box for box in _empty(tree) if box.tag != "div" or "list" in box.get("id", "").lower()
    )
    ids = {id_ for box in holders if (id_ := box.get("id")) and not part_named(id_)}
    return bool(ids) and not ids.isdisjoint(_QUOTED_NAME.findall(code))


def _holds_a_link(element: Element) -> bool:
    return any(_is_address(anchor.get("href", "")) for anchor in element.iter("a"))


def _is_address(href: str) -> bool:
    return bool(href) and not href.startswith(("#", "javascript:"))


def _scripted_pager(tree: Tree, layout: Layout, code: str) -> Scripted:
    """Whether a script pages a list that has no link to another page and no stated size."""
    for element, handler in click_handlers(layout):
        text = anchor_text(element) or element.get("value", "")
        # A slide show has numbers and arrows too.
        telling = _PAGER_WORDS.search(text) or _TURNS.search(handler)
        if (
            telling
            and _CALL.search(handler)
            and (not text or kind_by_anchor(text) is LinkKind.PAGER)
        ):
            return Scripted.PAGER
    options = (option.text or "" for menu in tree.all("select") for option in menu.iter("option"))
    if sum(bool(_PAGE_OPTION.fullmatch(text)) for text in options) > 1:
        return Scripted.PAGER
    if not scripts_of(tree):
        return Scripted.NOTHING
    scrolls = "scroll" in code.lower() and re.search(r"page\w*\s*\+\+|\+\+page", code, re.I)
    if scrolls or any(_MORE.fullmatch(line.text) for line in layout.lines if line.size < 30):
        return Scripted.PAGER
    unlinked = (a.element for a in layout.anchors if not _is_address(a.href))
    controls = (e for e in (*unlinked, *tree.root.iter("button")) if not _holds_a_link(e))
    if any(_NEXT_PAGE.fullmatch(anchor_text(e)) and not _is_disabled(e) for e in controls):
        return Scripted.PERHAPS
    if _PAGER_CALL.search(code):
        return Scripted.PAGER if _empty_boxes(tree, _FOR_PAGER) else Scripted.PERHAPS
    may_scroll = "scroll" in code.lower() and _fetches(code)
    return Scripted.PERHAPS if may_scroll or _empty_boxes(tree, _FOR_PAGER) else Scripted.NOTHING


def _is_disabled(control: Element) -> bool:
    marks = (str(each.attrib) for each in (control, control.getparent()) if each is not None)
    return any("disabled" in mark.lower() for mark in marks)


def _scripted_content(
    tree: Tree, layout: Layout, content: Content, links: Sequence[Link], code: str
) -> Scripted:
    own = [line for line in layout.lines if not content.parts[line.box]]
    sizes = sum(line.prose for line in own), sum(line.size - line.linked for line in own)
    text = "\n".join(line.text for line in own)
    if (
        any(size > most for size, most in zip(sizes, BARE, strict=True))
        or sum(map(is_entry, own)) >= FEW_ROWS
        or any(link.kind is LinkKind.EMBEDDED for link in links)
        or not scripts_of(tree)
        or tree.root.find(".//video") is not None
    ):
        return Scripted.NOTHING
    if "{{" in text or WAITING.search(text):
        return Scripted.CONTENT
    boxes, fetches = _empty_boxes(tree, _FOR_ROWS), _fetches(code)
    if _NO_ROWS.search(text) or _PAGER_WORDS.search(text):  # the server has written the list
        return Scripted.PERHAPS if fetches else Scripted.NOTHING
    # Scripts find their box by its id. One with only a class is more often just empty.
    boxes = [box for box in boxes if not _is_aside(box) and (fetches or not _is_in_a_cms_body(box))]
    if any(fetches or len(box) or _FOR_ROWS.search(box.get("id", "")) for box in boxes):
        return Scripted.CONTENT
    return Scripted.PERHAPS if boxes or fetches else Scripted.NOTHING


def _is_aside(box: Element) -> bool:
    """Whether a box lies in a sidebar or the like, as a table of contents that a script fills."""
    return next(box.iterancestors(*PART_TAGS), None) is not None


def _is_in_a_cms_body(box: Element) -> bool:
    """Whether a box is in a CMS's content box. The server fills those, so empty means empty."""
    around = (box, *islice(box.iterancestors(), 3))
    return any(names_a_body(one.get(name, "")) for one in around for name in ("id", "class"))


def _empty_boxes(tree: Tree, name: re.Pattern[str]) -> list[Element]:
    return [
        box for box in _empty(tree) if any(name.search(box.get(a, "")) for a in ("id", "class"))
    ]


def _empty(tree: Tree) -> Iterator[Element]:
    """The boxes that hold nothing but scripts, and the frames with no address."""
    for box in tree.root.iter(*_FILLABLE):
        if (len(box) and box[0].tag != "script") or (box.text or "").strip() or box.get("src"):
            continue
        if all(child.tag == "script" and not (child.tail or "").strip() for child in box):
            yield box
